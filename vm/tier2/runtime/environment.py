"""One VM's copy of the run-time routines, with the memory and the Python objects that they use."""

from __future__ import annotations

import _thread
import ctypes
import mmap
from array import array
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pyjava.vm.execution.allocators import python_type_of
from pyjava.vm.heap.objects import JavaArray, JavaObject, Thrown
from pyjava.vm.host.layout import WORD, slot_offset
from pyjava.vm.host.raw_memory import POINTERS
from pyjava.vm.tier2.runtime import backend
from pyjava.vm.tier2.runtime.convention import LOCK_NOTES, SPARE_ROOM
from pyjava.vm.tier2.runtime.links import CODE, Link
from pyjava.vm.tier2.runtime.loading import CodeLoader
from pyjava.vm.tier2.runtime.offsets import named_offsets
from pyjava.vm.tier2.runtime.polling import LONGEST_TICK, TICK, pausing
from pyjava.vm.tier2.runtime.routines import Routines

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.machine import Machine

# The words of a callout's record (see calls.ll), and of an entry of the table (see objects.ll).
_CALLOUT = ("next", "previous", "thread", "frame")
_ENTRY = ("type", "key", "value", "spare")
_CELLS = ("callouts", "last_callout", "poll_request", "standing_request", "table_count", "last_thread", "last_ident")

_POLL_REQUEST = 1 << 40  # it exceeds any room, so one comparison checks both
_FIRST_REQUEST = _POLL_REQUEST + 1  # stands until the ticker runs, which needs the interpreter lock to get that far

_TABLE_BITS = 16
_TABLE_LIMIT = 1 << _TABLE_BITS - 1
_TABLE_BYTES = ((1 << _TABLE_BITS) + _TABLE_LIMIT) * len(_ENTRY) * WORD

_NUMBERS = {
    **{f"callout_{name}": index for index, name in enumerate((*_CALLOUT, "words"))},
    **{f"entry_{name}": index for index, name in enumerate((*_ENTRY, "words"))},
    "table_shift": 64 - _TABLE_BITS,
    "table_limit": _TABLE_LIMIT,
    "table_bytes": _TABLE_BYTES,
    "spare_room": SPARE_ROOM,
    "lock_note_bytes": LOCK_NOTES * WORD,
    "request": _POLL_REQUEST,
    "first_request": _FIRST_REQUEST,
    "tick": TICK,
    "longest_tick": LONGEST_TICK,
}


class Runtime:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.hot_links: list[Link] = []  # those whose countdown has run out
        self.borrowers: set[int] = set()  # the threads that a trap has lent stack to
        self._known: list[Any] = []
        self._table = mmap.mmap(-1, _TABLE_BYTES, mmap.MAP_PRIVATE)
        self._cells = array("q", [0] * len(_CELLS))
        self._cells[0] = self._cells[1] = self._cells.buffer_info()[0]  # an empty ring
        self.routines = Routines(named_offsets(vm) | _NUMBERS)
        self.links = {name: Link.to(0, *parts) for name, parts in self._services().items()}
        self._objects = self._named_objects()
        self.addresses = {
            **{name: id(named) for name, named in self._objects.items()},
            **{f"{name}_link": link.address for name, link in self.links.items()},
            **{name: self._cells.buffer_info()[0] + WORD * index for index, name in enumerate(_CELLS)},
            "table": ctypes.addressof(ctypes.c_char.from_buffer(self._table)),
            "allowance": id(vm.heap) + slot_offset(type(vm.heap), "allowance"),
        }
        defined = [name for name, routine in self.routines.all.items() if routine.definition]
        self.loader = CodeLoader(vm.cache.store, self.addresses)
        self._library = self.loader.load(*self.routines.library(), {}, defined, backend.THOROUGH)
        self.addresses |= {name: self._library[name] for name in defined}
        for link in self.links.values():
            link[CODE] = self.addresses["call_python"]
        word, item = ctypes.c_int64, ctypes.py_object
        self.recall = ctypes.PYFUNCTYPE(word, item, word)(self.addresses["recall"])
        self.remember = ctypes.PYFUNCTYPE(None, item, word, word, item)(self.addresses["remember"])
        self._forget = ctypes.PYFUNCTYPE(None)(self.addresses["forget"])
        self._list_sites = ctypes.PYFUNCTYPE(None, word, item, item)(self.addresses["list_sites"])
        self.start_ticking()

    def _services(self) -> dict[str, tuple[str, str, Function]]:
        """What machine code leaves to Python: the kinds of the arguments and of the result, and the function."""
        vm = self.vm

        def thrower(class_name: str, message: str | None = None) -> Function:
            def throw() -> None:
                raise vm.exceptions.new(class_name, message)

            return throw

        def fail_index(index: int, length: int) -> None:
            raise vm.exceptions.index_error(index, length)

        def fail_store(stored: JavaObject) -> None:
            raise vm.exceptions.new("java/lang/ArrayStoreException", stored.vm_class.java_name)

        def fail_allocation() -> None:
            raise MemoryError

        return {
            "pause": ("", "V", pausing(vm.threads, self._request_poll)),
            "overflow": ("", "V", thrower("java/lang/StackOverflowError")),
            "memory": ("", "V", fail_allocation),
            "null": ("", "V", thrower("java/lang/NullPointerException")),
            "zero": ("", "V", thrower("java/lang/ArithmeticException", "/ by zero")),
            "index": ("II", "V", fail_index),
            "store": ("A", "V", fail_store),
            "cast": ("AA", "V", vm.exceptions.fail_cast),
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
            "throwable_for": vm.exceptions.throwable_for,
            "exception_class": vm.exceptions.catchable,
            "thrown_class": Thrown,
            "memory_error_class": MemoryError,
            "prepared_error": vm.memory.prepared_error,
            "list_type": list,
            "array_type": JavaArray,
            "object_array_type": python_type_of(vm.classes.boot_class("[Ljava/lang/Object;")),
            **{f"{name}_name": f"vm_{name}" for name in ("class", "component", "supertypes")},
            **{f"{name}_name": name for name in ("mirror", "object", "places")},
        }

    def start_ticking(self) -> None:
        """The thread runs no Python, so it cannot fail once it has started. Its argument keeps its code alive."""
        self._stand_request(_FIRST_REQUEST)
        _thread.start_new_thread(ctypes.CFUNCTYPE(None, ctypes.py_object)(self.addresses["tick"]), (self,))

    def _stand_request(self, request: int) -> None:
        """With no ticker the request to poll must stand, or a loop would keep the interpreter lock for ever."""
        self._cells[_CELLS.index("standing_request")] = self._cells[_CELLS.index("poll_request")] = request

    def _request_poll(self) -> None:
        self._cells[_CELLS.index("poll_request")] = _POLL_REQUEST

    def forget_lost_threads(self) -> None:
        """In a forked child, take their records out of the ring of callouts. New threads will reuse their stacks."""
        own = _thread.get_ident()
        self.borrowers &= {own}
        following, previous, thread = (_CALLOUT.index(name) for name in ("next", "previous", "thread"))
        record = ring = self.addresses["callouts"] // WORD
        while (record := POINTERS[record + following] // WORD) != ring:
            if POINTERS[record + thread] != own:
                after, before = POINTERS[record + following], POINTERS[record + previous]
                POINTERS[before // WORD + following], POINTERS[after // WORD + previous] = after, before

    def close(self) -> None:
        self._stand_request(_POLL_REQUEST)  # which ends the ticker
        self.loader.save()
        self.forget_types()

    def link_to(self, function: Function | None, kinds: Iterable[str], result: str, subject: Any = None) -> Link:
        return Link.to(self.addresses["call_python"], kinds, result, function, subject)

    def forget_types(self) -> None:
        """Empty the table, so that it keeps no class from being unloaded."""
        count = len(self._known)  # what another thread adds from here on may be in the table afterwards
        self._forget()
        del self._known[:count]

    def sites_of(self, ident: int) -> list[tuple[JavaFrame, ...] | None]:
        sites: list[tuple[JavaFrame, ...] | None] = []
        self._list_sites(ident, sites, None)
        return sites

    def locks_of(self, ident: int) -> list[tuple[tuple[JavaFrame, ...], list[int]]]:
        sites: list[tuple[JavaFrame, ...] | None] = []
        notes: list[bytes] = []
        self._list_sites(ident, sites, notes)
        frames = [site for site in sites if site is not None]
        return [(site, array("Q", words).tolist()[::-1]) for site, words in zip(frames, notes, strict=True)]
