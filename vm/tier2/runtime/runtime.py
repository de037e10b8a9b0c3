"""One VM's copy of the run-time routines, with the memory and the Python objects that they use."""

from __future__ import annotations

import _thread
import ctypes
import mmap
from array import array
from collections.abc import Iterable
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

from pyjava.vm.exceptions.implicit import index_error, throwable_for
from pyjava.vm.execution.allocators import python_type_of
from pyjava.vm.heap.objects import Header, JavaArray, JavaObject, Thrown
from pyjava.vm.host.layout import slot_offset
from pyjava.vm.host.stack import counter_offset
from pyjava.vm.tier2.policy.sampler import pause
from pyjava.vm.tier2.runtime import backend
from pyjava.vm.tier2.runtime.links import CODE, LAYOUT, Link
from pyjava.vm.tier2.runtime.routines import Routines

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.frames import JavaFrame

SPARE_ROOM = 200  # frames that the VM's own work gets on top of what Java code has left
PLACES_KEY = "places"  # under which the table has the places of a type's fields

_TABLE_BITS, _ENTRY_BYTES = 16, 32
_TABLE_LIMIT = 1 << _TABLE_BITS - 1
_TABLE_BYTES = ((1 << _TABLE_BITS) + _TABLE_LIMIT) * _ENTRY_BYTES
_TICK, _LONGEST_TICK = 1000, 50_000  # microseconds between requests to poll
_CELLS = ("callouts", "last_callout", "poll_request", "is_closed", "table_count", "last_thread", "last_ident")
_UNSAVED_LIMIT = 100  # modules


class Runtime:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.hot_links: list[Link] = []  # those whose countdown has run out
        self.borrowers: set[int] = set()  # the threads that a trap has lent stack to
        self._known: list[Any] = []
        self._table = mmap.mmap(-1, _TABLE_BYTES, mmap.MAP_PRIVATE)
        self._cells = array("q", [0] * len(_CELLS))
        self._cells[0] = self._cells[1] = self._cells.buffer_info()[0]  # an empty ring
        self._unsaved: dict[str, bytes] = {}
        self._version = backend.version()
        self.routines = Routines(self._settings())
        self.links = {name: Link.to(0, *parts) for name, parts in self._services().items()}
        self._objects = self._named_objects()
        self.addresses = {
            **{name: id(named) for name, named in self._objects.items()},
            **{f"{name}_link": link.address for name, link in self.links.items()},
            **{name: self._cells.buffer_info()[0] + 8 * index for index, name in enumerate(_CELLS)},
            "table": ctypes.addressof(ctypes.c_char.from_buffer(self._table)),
            "allowance": id(vm.heap) + slot_offset(type(vm.heap), "allowance"),
        }
        defined = [name for name, routine in self.routines.all.items() if routine.definition]
        self._library = self.load(*self.routines.library(), {}, defined, backend.THOROUGH)
        self.addresses |= {name: self._library[name] for name in defined}
        for link in self.links.values():
            link[CODE] = self.addresses["call_python"]
        word, item = ctypes.c_int64, ctypes.py_object
        self.recall = ctypes.PYFUNCTYPE(word, item, word)(self.addresses["recall"])
        self.remember = ctypes.PYFUNCTYPE(None, item, word, word, item)(self.addresses["remember"])
        self._forget = ctypes.PYFUNCTYPE(None)(self.addresses["forget"])
        self._list_sites = ctypes.PYFUNCTYPE(None, word, item)(self.addresses["list_sites"])
        self.start_ticking()

    def _settings(self) -> dict[str, int]:
        return {
            **LAYOUT,
            **{f"header_{name}": slot_offset(Header, name) for name in Header.__slots__ if name[0] != "_"},
            "mirror_peer": slot_offset(python_type_of(self.vm.boot_class("java/lang/Class")), "vm_peer"),
            "room_offset": counter_offset(),
            "spare_room": SPARE_ROOM,
            "table_shift": 64 - _TABLE_BITS,
            "table_limit": _TABLE_LIMIT,
            "table_bytes": _TABLE_BYTES,
            "tick": _TICK,
            "longest_tick": _LONGEST_TICK,
        }

    def _services(self) -> dict[str, tuple[str, str, Function]]:
        """What machine code leaves to Python: the kinds of the arguments and of the result, and the function."""
        vm = self.vm

        def thrower(class_name: str, message: str | None = None) -> Function:
            def throw() -> None:
                raise vm.error(class_name, message)

            return throw

        def fail_index(index: int, length: int) -> None:
            raise index_error(vm, index, length)

        def fail_store(stored: JavaObject) -> None:
            raise vm.error("java/lang/ArrayStoreException", stored.vm_class.java_name)

        return {
            "pause": ("", "V", pause),
            "overflow": ("", "V", thrower("java/lang/StackOverflowError")),
            "null": ("", "V", thrower("java/lang/NullPointerException")),
            "zero": ("", "V", thrower("java/lang/ArithmeticException", "/ by zero")),
            "index": ("II", "V", fail_index),
            "store": ("A", "V", fail_store),
            "cast": ("AA", "V", vm.support["fail_cast"]),
            "enter": ("A", "V", vm.monitors.enter),
            "exit": ("A", "V", vm.monitors.exit),
        }

    def _named_objects(self) -> dict[str, object]:
        vm = self.vm
        return {
            "none": None,
            "hot_links": self.hot_links,
            "known": self._known,
            "running_threads": vm.threads.running,
            "throwable_for": lambda error: throwable_for(vm, error),
            "exception_class": vm.catchable,
            "thrown_class": Thrown,
            "list_type": list,
            "array_type": JavaArray,
            "object_array_type": python_type_of(vm.boot_class("[Ljava/lang/Object;")),
            **{f"{name}_name": f"vm_{name}" for name in ("class", "component", "supertypes")},
            **{f"{name}_name": name for name in ("mirror", "object", PLACES_KEY)},
        }

    def start_ticking(self) -> None:
        _thread.start_new_thread(self._tick, ())

    def _tick(self) -> None:
        ctypes.CFUNCTYPE(None)(self.addresses["tick"])()

    def close(self) -> None:
        self._cells[_CELLS.index("is_closed")] = 1
        self.save()
        self.forget_types()

    def link_to(self, function: Function | None, kinds: Iterable[str], result: str, subject: Any = None) -> Link:
        return Link.to(self.addresses["call_python"], kinds, result, function, subject)

    def load(self, text: str, imports: list[str], own: dict[str, int], exports: list[str], effort: int) -> Any:
        """Machine code for a module. The text has no address in it, so the code is cached by that text."""
        key = "machine:" + blake2b(f"{self._version} {effort} {text}".encode(), digest_size=20).hexdigest()
        code = self._unsaved.get(key) or self.vm.cache.store.get(key)
        if code is None:
            code = self._unsaved[key] = backend.object_code(text, effort)
            if len(self._unsaved) > _UNSAVED_LIMIT:
                self.save()
        return backend.load(code, {name: own.get(name) or self._address_of(name) for name in imports}, exports)

    def _address_of(self, name: str) -> int:
        if name not in self.addresses:
            holder = ctypes.pythonapi if "Py" in name else ctypes.CDLL("libm.so.6")  # which depends on libc
            self.addresses[name] = ctypes.cast(holder[name], ctypes.c_void_p).value or 0
        return self.addresses[name]

    def save(self) -> None:
        unsaved, self._unsaved = self._unsaved, {}
        self.vm.cache.store.put_many(dict(unsaved))

    def forget_types(self) -> None:
        """Empty the table, so that it keeps no class from being unloaded."""
        count = len(self._known)  # what another thread adds from here on may be in the table afterwards
        self._forget()
        del self._known[:count]

    def sites_of(self, ident: int) -> list[tuple[JavaFrame, ...] | None]:
        """The Java frames of each of a thread's frames of machine code, innermost first. None ends each stretch."""
        sites: list[tuple[JavaFrame, ...] | None] = []
        self._list_sites(ident, sites)
        return sites
