"""From a module's text to loaded machine code, through the cache."""

from __future__ import annotations

import ctypes
from _blake2 import blake2b  # hashlib would load OpenSSL, and log a traceback if it could not
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pyjava.vm.tier2.runtime import backend

if TYPE_CHECKING:
    from pyjava.vm.cache.store import Store

_UNSAVED_LIMIT = 100  # modules


class CodeLoader:
    def __init__(self, store: Store, addresses: dict[str, int]) -> None:
        """`addresses` has what every module may import, besides the functions of CPython and the C library."""
        self.store = store
        self.addresses = addresses
        self._unsaved: dict[str, bytes] = {}
        self._version = backend.version()

    def load(self, text: str, imports: list[str], own: dict[str, int], exports: list[str], effort: int) -> Any:
        """Machine code for a module. The text has no address in it, so the code is cached by that text."""
        key = "machine:" + blake2b(f"{self._version} {effort} {text}".encode(), digest_size=20).hexdigest()
        addresses = {name: own.get(name) or self._address_of(name) for name in imports}
        if code := self._unsaved.get(key) or self.store.get(key):
            with suppress(RuntimeError):  # it is damaged, and so is made again
                return backend.load(code, addresses, exports)
        code = backend.object_code(text, effort)
        library = backend.load(code, addresses, exports)
        self._unsaved[key] = code
        if len(self._unsaved) > _UNSAVED_LIMIT:
            self.save()
        return library

    def _address_of(self, name: str) -> int:
        if name not in self.addresses:
            holder = ctypes.pythonapi if "Py" in name else ctypes.CDLL("libm.so.6")  # which depends on libc
            self.addresses[name] = ctypes.cast(holder[name], ctypes.c_void_p).value or 0
        return self.addresses[name]

    def save(self) -> None:
        unsaved, self._unsaved = self._unsaved, {}
        self.store.put_many(dict(unsaved))
