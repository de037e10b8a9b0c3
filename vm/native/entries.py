"""Where each native method leads (JVMS 5.6): to the C function that was registered for it, or that has its name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method

_ESCAPES = {"/": "_", "_": "_1", ";": "_2", "[": "_3"}
_AMBIGUOUS = re.compile("(^|/)[0-3]")  # it would look like an escape. Java source cannot have such a name.
_LOADER = "java/lang/ClassLoader"
_FIND = "findNative(Ljava/lang/ClassLoader;Ljava/lang/String;)J"
_FIND_AND_CHECK = "findNative(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J"


class Entry:
    """`address` is 0 until it is looked up or registered."""

    __slots__ = ("address", "method")

    def __init__(self, method: Method) -> None:
        self.method, self.address = method, 0

    def link(self) -> int:
        method = self.method
        self.address = self.address or next(filter(None, map(self._find, _symbols_for(method))), 0)
        if not self.address:
            raise method.owner.vm.exceptions.new(
                "java/lang/UnsatisfiedLinkError",
                f"'{method.source_signature}'",
                unbound=method.owner,
                symbols=list(_symbols_for(method)),
            )
        return self.address

    def _find(self, symbol: str) -> Any:
        """The class library knows each loader's libraries, and warns of a module that has no native access."""
        owner, vm = self.method.owner, self.method.owner.vm
        if owner.module is vm.classes.java_base:  # its C code, which other libraries bring along, needs HotSpot
            return 0
        loader, name = owner.loader.object, vm.strings.new(symbol)
        if vm.release.native_lookup_checks_access:
            return vm.calls.static(
                _LOADER, _FIND_AND_CHECK, loader, owner.mirror, name, vm.strings.new(self.method.name)
            )
        return vm.calls.static(_LOADER, _FIND, loader, name)


def entry_of(method: Method) -> Entry:
    owner = method.owner
    with owner.vm.classes.lock:
        entries = owner.native_entries = owner.native_entries or {}
        return entries.setdefault(method, Entry(method))  # type: ignore[no-any-return]


def _symbols_for(method: Method) -> Iterator[str]:
    """The short name and then the long one, as chapter 2 of the JNI specification has them."""
    parameters = method.descriptor[1 : method.descriptor.index(")")]
    for name in dict.fromkeys((method.name, method.owner.vm.execution.unprefixed(method.name))):
        if not _AMBIGUOUS.search(qualified := f"{method.owner.name}/{name}"):
            yield f"Java_{_mangled(qualified)}"
            if not _AMBIGUOUS.search(parameters):
                yield f"Java_{_mangled(qualified)}__{_mangled(parameters)}"


def _mangled(text: str) -> str:
    return re.sub("[^A-Za-z0-9]", lambda match: _ESCAPES.get(match[0]) or _as_units(match[0]), text)


def _as_units(character: str) -> str:
    return "_0" + character.encode("utf-16-be", "surrogatepass").hex(" ", 2).replace(" ", "_0")
