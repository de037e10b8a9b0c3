"""Dumping the heap to a file, with HotSpot's messages."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Any

from pyjava.vm.host.collector import instances_of
from pyjava.vm.host.frames import AllStacks
from pyjava.vm.memory.census import instantiated_classes
from pyjava.vm.memory.graph import BYTES_TO_SEARCH, heap_graph, spare_bytes_per_object
from pyjava.vm.memory.roots import OPERAND, Root, declared_roots, machine_words
from pyjava.vm.threads.frames import walk_stack
from pyjava.vm.tools.hprof import HprofWriter
from pyjava.vm.tools.snapshot import Snapshot, settled_heap

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_BUFFER = 1 << 20  # each write lets every thread that computes have a turn


class DumpFailed(Exception):
    def __init__(self, context: str, reason: str) -> None:
        super().__init__(f"{context}: {reason}")
        self.reason = reason


def dump_and_tell(
    vm: Machine, say: Callable[[str], object], path: str, live: bool, gzip_level: int = 0, overwrite: bool = False
) -> None:
    say(f"Dumping heap to {path} ...\n")
    started = time.monotonic()
    try:
        size = dump_heap(vm, path, live, gzip_level, overwrite)
    except DumpFailed as failure:
        say(f"{failure}\n")
    else:
        say(f"Heap dump file created [{size} bytes in {time.monotonic() - started:.3f} secs]\n")


def dump_heap(vm: Machine, path: str, live: bool, gzip_level: int = 0, overwrite: bool = False) -> int:
    """Gives the size of the file, which only its owner may read."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | (os.O_TRUNC if overwrite else os.O_EXCL), 0o600)
    except (OSError, ValueError) as error:
        raise DumpFailed(f"Unable to create {path}", getattr(error, "strerror", None) or str(error)) from None
    try:
        with open(descriptor, "wb", _BUFFER) as file, settled_heap(vm, live):
            with _compressing(file, gzip_level) if gzip_level else nullcontext(file) as output:
                _write_heap(vm, output.write)
            file.flush()
            return os.fstat(descriptor).st_size
    except OSError as error:
        raise DumpFailed("Dump file is incomplete", error.strerror or str(error)) from None
    except MemoryError:
        raise DumpFailed("Dump file is incomplete", "Cannot allocate memory") from None


def _compressing(file: Any, level: int) -> Any:
    from gzip import GzipFile
    from io import BufferedWriter

    return BufferedWriter(GzipFile("", "wb", level, file), _BUFFER)


def _write_heap(vm: Machine, write: Callable[[Any], object]) -> None:
    operands = _operand_roots(vm)  # this takes long, so the other roots are read afterwards
    roots = declared_roots(vm) + operands
    threads = dict.fromkeys(root.thread for root in roots if root.thread and root.target is root.thread.object)
    with AllStacks() as tops:
        stacks = {each: [frame for frame, _ in walk_stack(tops.get(each.ident), each.ident)] for each in threads}
    del tops
    HprofWriter(write, Snapshot(vm, with_values=True)).write_all(stacks, roots)


def _operand_roots(vm: Machine) -> list[Root]:
    """Only a search of the heap finds them. With no memory for that, each address in machine code's frames counts."""
    if spare_bytes_per_object(vm) > BYTES_TO_SEARCH:
        with suppress(MemoryError), heap_graph(vm) as graph:
            return [root for root in graph.roots if root.kind == OPERAND]
    places = machine_words(vm)
    found = instances_of({klass.python_type for klass in instantiated_classes(vm)}) if places else []
    return [Root(each, OPERAND, None, *places[id(each)]) for each in found if id(each) in places]
