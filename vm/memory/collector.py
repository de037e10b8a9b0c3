"""One collection: Python's own, run while the references that Java calls weak really are."""

from __future__ import annotations

import gc
import sys
import time
from collections import deque
from itertools import compress
from operator import le
from typing import TYPE_CHECKING
from weakref import ref

from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.heap.objects import Header, JavaObject, JavaString
from pyjava.vm.heap.references import Link, restore, weaken
from pyjava.vm.memory.census import instances_of
from pyjava.vm.threads.temporaries import clear_dead_temporaries

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_SOFT, _WEAK, _PHANTOM = (f"java/lang/ref/{strength}Reference" for strength in ("Soft", "Weak", "Phantom"))
_TABLE_ONLY = 2  # the reference count of a string that only the table of interned ones holds, as `map` sees it


def collect_garbage(vm: Machine, clear_soft: bool) -> None:
    strengths = (_SOFT, _WEAK, _PHANTOM) if clear_soft else (_WEAK, _PHANTOM)
    clear_dead_temporaries(vm)
    if vm.jit:
        vm.jit.runtime.forget_types()
    links = weaken(_references(vm, strengths))
    try:
        _sweep_interned(vm, links)
        _run_python_collector()
    finally:
        _strengthen(vm, strengths, links)
    vm.heap.metaspace.report_unloaded()


def _references(vm: Machine, strengths: tuple[str, ...], among: list[JavaObject] | None = None) -> list[JavaObject]:
    kinds = [klass for name in strengths if (klass := vm.boot_loader.classes.get(name))]
    with vm.class_lock:
        types = {klass.python_type for kind in kinds for klass in kind.instantiated_subtypes or ()}
    return instances_of(types, among)


def _strengthen(vm: Machine, strengths: tuple[str, ...], links: list[Link]) -> None:
    # Python clears the weak references to all that a finalizable object reaches, and then revives it. That is right
    # for Java's weak references, but too early for phantom ones and for the VM's records of classes.
    revived: dict[int, Header] = {}
    if vm.heap.pending.unreachable:
        found = instances_of({Header, JavaClass})
        vm.heap.metaspace.record_again(instances_of({JavaClass}, found))
        revived = {id(header): header for header in instances_of({Header}, found) if getattr(header, "anchor", None)}
    references = _references(vm, strengths)
    cleared = restore(_references(vm, (_PHANTOM,), references), revived) + restore(references, {})
    for header in [*revived.values(), *[link() for link in links]]:
        if header:
            header.anchor = None
    vm.heap.pending.add(cleared)


def _sweep_interned(vm: Machine, links: list[Link]) -> None:
    table = vm.strings.interned
    anchored = {id(header.anchor) for link in links if (header := link()) and isinstance(header.anchor, JavaString)}
    texts = list(table)
    unused_counts = [_TABLE_ONLY + (id(table[text]) in anchored) for text in texts]
    # As no bytecode runs here, no thread can take a string between its count and its removal.
    counts = map(sys.getrefcount, map(table.get, texts))
    deque(map(table.pop, compress(texts, map(le, counts, unused_counts))), maxlen=0)


def _run_python_collector() -> None:
    """`gc.collect` does nothing while another thread is collecting, so a cycle of our own shows that it has run."""
    witness = Header()
    witness.anchor = witness
    alive = ref(witness)
    del witness
    gc.collect()
    while alive():
        time.sleep(0.001)
        gc.collect()
