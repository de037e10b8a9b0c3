"""One VM's copy of the run-time routines, with the memory and the Python objects that they use."""

from __future__ import annotations

import _thread
import ctypes
import mmap
import sys
from array import array
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Any

from pyjava.vm.execution.allocators import python_type_of
from pyjava.vm.heap.objects import Header, JavaArray, Thrown
from pyjava.vm.host.layout import WORD, slot_offset
from pyjava.vm.host.raw_memory import POINTERS
from pyjava.vm.tier2.runtime.convention import LOCK_NOTES
from pyjava.vm.tier2.runtime.huge_pages import use_huge_pages
from pyjava.vm.tier2.runtime.images import Image
from pyjava.vm.tier2.runtime.links import CODE, Link
from pyjava.vm.tier2.runtime.loading import Addresses, routine_library
from pyjava.vm.tier2.runtime.offsets import CALLOUT, FIRST_REQUEST, POLL_REQUEST, TABLE_BYTES, named_numbers
from pyjava.vm.tier2.runtime.polling import pausing
from pyjava.vm.tier2.runtime.services import services

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine
    from pyjava.vm.tier2.runtime.records import Site
    from pyjava.vm.tier2.runtime.routines import Routines

_CELLS = (
    "callouts", "last_callout", "poll_request", "standing_request", "table_count", "last_thread", "last_ident",
    "entry_count",
)  # fmt: skip
# What routines read by name, the first with the prefix `vm_`.
_OWN_ATTRIBUTES = ("class", "component", "supertypes", "selections", "peer")
_ATTRIBUTES = ("mirror", "object", "places", "copy", "referent", "superclass", "is_interface", "backtrace", "depth")
_ALL = 1 << 40
_FEW_FRAMES = 12  # as many as most walks of the stack look at


class Runtime:
    def __init__(self, vm: Machine, on_poll: Callable[[int], int]) -> None:
        """`on_poll` is told whether machine code was running when the poll was asked for, and gives its result."""
        self.vm = vm
        self.hot_links: list[Link] = []  # those whose countdown has run out
        self.borrowers: set[int] = set()  # the threads that a trap has lent stack to
        self.backtraces: dict[bytes | None, Any] = {}  # by the key of a stack (see backtraces.ll)
        self._known: list[Any] = []
        self._table = mmap.mmap(-1, TABLE_BYTES, mmap.MAP_PRIVATE)
        with suppress(OSError):  # from a kernel without them
            self._table.madvise(mmap.MADV_HUGEPAGE)
        self._cells = array("q", [0] * len(_CELLS))
        self._cells[0] = self._cells[1] = self._cells.buffer_info()[0]  # an empty ring
        self.numbers = named_numbers(python_type_of(vm.classes.boot_class("java/lang/Class")))
        self._routines: Routines | None = None
        self.links = {name: Link.to(0, *parts) for name, parts in services(self).items()}
        self.links["pause"] = Link.to(0, "J", "J", pausing(vm.threads, self._request_poll, on_poll))
        self._objects = self._named_objects()
        self.addresses = Addresses(
            **{name: id(named) for name, named in self._objects.items()},
            **{f"{name}_link": link.address for name, link in self.links.items()},
            **{name: self._cells.buffer_info()[0] + WORD * index for index, name in enumerate(_CELLS)},
            table=ctypes.addressof(ctypes.c_char.from_buffer(self._table)),
            **{name: id(vm.heap) + slot_offset(type(vm.heap), name) for name in ("allowance", "hash_state")},
        )
        linked = routine_library(vm.cache, self.numbers, lambda: self.routines.library())
        self._image = Image(linked, self.addresses.__getitem__)
        self.addresses.update({name: self._image.address + offset for name, offset in linked[3].items()})
        if vm.options.owns_process:
            use_huge_pages(self.addresses["allocate_arena"], self._image)
        for link in self.links.values():
            link[CODE] = self.addresses["call_python"]
        word, item = ctypes.c_int64, ctypes.py_object
        self.recall = ctypes.PYFUNCTYPE(word, item, word)(self.addresses["recall"])
        self.remember = ctypes.PYFUNCTYPE(None, item, word, word, item)(self.addresses["remember"])
        self._forget = ctypes.PYFUNCTYPE(None)(self.addresses["forget"])
        self._list_sites = ctypes.PYFUNCTYPE(None, word, item, word, item)(self.addresses["list_sites"])
        self.key_of_stack = self.builtin_for(self.addresses["key_of_stack"], "JJ", "A", None)
        self.start_ticking()

    @property
    def routines(self) -> Routines:
        """As text, which only compiling needs."""
        if self._routines is None:
            from pyjava.vm.tier2.runtime.routines import Routines

            self._routines = Routines(self.numbers)
        return self._routines

    def _named_objects(self) -> dict[str, object]:
        vm = self.vm
        return {
            "none": None,
            "hot_links": self.hot_links,
            "known": self._known,
            "backtraces": self.backtraces,
            "running_threads": vm.threads.running,
            "last_asked": vm.threads.last_asked,
            "throwable_for": vm.exceptions.throwable_for,
            "exception_class": vm.exceptions.catchable,
            "thrown_class": Thrown,
            "memory_error_class": MemoryError,
            "prepared_error": vm.memory.prepared_error,
            "list_type": list,
            "array_type": JavaArray,
            "object_array_type": python_type_of(vm.classes.boot_class("[Ljava/lang/Object;")),
            "header_type": Header,
            "int_zero": 0,
            "truth": True,
            "all_supertypes_name": "supertypes",
            **{f"{name}_name": sys.intern(f"vm_{name}") for name in _OWN_ATTRIBUTES},
            **{f"{name}_name": name for name in _ATTRIBUTES},
        }

    def start_ticking(self) -> None:
        """The thread runs no Python, so it cannot fail once it has started. Its argument keeps its code alive."""
        self._stand_request(FIRST_REQUEST)
        _thread.start_new_thread(ctypes.CFUNCTYPE(None, ctypes.py_object)(self.addresses["tick"]), (self,))

    def _stand_request(self, request: int) -> None:
        """With no ticker the request to poll must stand, or a loop would keep the interpreter lock for ever."""
        self._cells[_CELLS.index("standing_request")] = self._cells[_CELLS.index("poll_request")] = request

    def _request_poll(self) -> None:
        self._cells[_CELLS.index("poll_request")] = POLL_REQUEST

    def forget_lost_threads(self) -> None:
        """In a forked child, take their records out of the ring of callouts. New threads will reuse their stacks."""
        own = _thread.get_ident()
        self.borrowers &= {own}
        following, previous, thread = (CALLOUT.index(name) for name in ("next", "previous", "thread"))
        record = ring = self.addresses["callouts"] // WORD
        while (record := POINTERS[record + following] // WORD) != ring:
            if POINTERS[record + thread] != own:
                after, before = POINTERS[record + following], POINTERS[record + previous]
                POINTERS[before // WORD + following], POINTERS[after // WORD + previous] = after, before

    def close(self) -> None:
        self._stand_request(POLL_REQUEST)  # which ends the ticker
        self.forget_types()

    def link_to(self, function: Function | None, kinds: str, result: str, subject: Any = None) -> Link:
        return Link.to(self.addresses["call_python"], kinds, result, function, subject)

    def builtin_for(self, code: int, kinds: str, result: str, owner: object) -> Function:
        """A Python function that runs this code, and keeps its owner alive."""
        return Link.to(code, kinds, result, None, owner).as_builtin(self.addresses["enter"])

    def forget_types(self) -> None:
        """Empty the table, so that it keeps no class from being unloaded."""
        count = len(self._known)  # what another thread adds from here on may be in the table afterwards
        self._forget()
        self.backtraces.clear()
        del self._known[:count]

    def sites_of(self, ident: int, at_once: bool = False) -> Iterator[Site | None]:
        """Innermost first, with None after each run of frames. Another thread's are always taken at once."""
        if at_once or ident != _thread.get_ident():
            listed = iter(self.sites_and_keys(ident, _ALL))
            return (None if sites is None else sites[key] for sites, key in zip(listed, listed, strict=True))
        first = self.innermost_sites(ident, _FEW_FRAMES)
        return iter(first) if len(first) < _FEW_FRAMES else chain(first, self._further_sites(ident))

    def _further_sites(self, ident: int) -> Iterator[Site | None]:
        yield from self.innermost_sites(ident)[_FEW_FRAMES:]

    def innermost_sites(self, ident: int, limit: int = _ALL, memory: list[bytes] | None = None) -> list[Site | None]:
        listed = self.sites_and_keys(ident, limit, memory)
        return [None if sites is None else sites[key] for sites, key in zip(listed[::2], listed[1::2], strict=True)]

    def sites_and_keys(self, ident: int, limit: int, memory: list[bytes] | None = None) -> list[Any]:
        listed: list[Any] = []
        self._list_sites(ident, listed, 2 * limit, memory)
        return listed

    def locks_of(self, ident: int) -> list[tuple[Site, list[int]]]:
        memory: list[bytes] = []
        frames = zip(self.innermost_sites(ident, memory=memory), memory, strict=True)
        return [(site, array("Q", words)[::-1][:LOCK_NOTES].tolist()) for site, words in frames if site is not None]

    def words_of(self, ident: int) -> list[tuple[Site, bytes]]:
        """What lies between two frames goes with the outer one, whose registers the inner one may have saved there."""
        memory: list[bytes] = []
        sites = self.innermost_sites(ident, memory=memory)
        owners = [site or callee for site, callee in zip(sites, [None, *sites], strict=False)]
        return [(site, words) for site, words in zip(owners, memory, strict=True) if site]
