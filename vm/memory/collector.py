"""One collection: Python's own, run while the references that Java calls weak really are."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.heap.objects import Header, JavaObject, JavaString
from pyjava.vm.heap.references import WeakReferent, restore, weaken
from pyjava.vm.host.collector import drop_unshared, instances_of, run_collector
from pyjava.vm.threads.temporaries import clear_dead_temporaries

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_SOFT, _WEAK, _PHANTOM = (f"java/lang/ref/{strength}Reference" for strength in ("Soft", "Weak", "Phantom"))


def collect_garbage(vm: Machine, clear_soft: bool) -> None:
    strengths = (_SOFT, _WEAK, _PHANTOM) if clear_soft else (_WEAK, _PHANTOM)
    clear_dead_temporaries(vm)
    if vm.execution.compiler:
        vm.execution.compiler.forget_types()
    weakened = weaken(_references(vm, strengths))
    try:
        _sweep_interned(vm, weakened)
        run_collector()
    finally:
        _strengthen(vm, strengths, weakened)
    vm.memory.metaspace.report_unloaded()


def _references(vm: Machine, strengths: tuple[str, ...], among: list[JavaObject] | None = None) -> list[JavaObject]:
    kinds = [klass for name in strengths if (klass := vm.classes.boot_loader.classes.get(name))]
    with vm.classes.lock:
        types = {klass.python_type for kind in kinds for klass in kind.instantiated_subtypes or ()}
    return instances_of(types, among)


def _strengthen(vm: Machine, strengths: tuple[str, ...], weakened: list[WeakReferent]) -> None:
    # Python clears the weak references to all that a finalizable object reaches, and then revives it. That is right
    # for Java's weak references, but too early for phantom ones and for the VM's records of classes.
    revived: dict[int, Header] = {}
    if vm.heap.pending.unreachable:
        found = instances_of({Header, JavaClass})
        vm.memory.metaspace.record_again(instances_of({JavaClass}, found))
        revived = {id(header): header for header in instances_of({Header}, found) if getattr(header, "anchor", None)}
    references = _references(vm, strengths)
    cleared = restore(_references(vm, (_PHANTOM,), references), revived) + restore(references, {})
    for header in [*revived.values(), *[weak() for weak in weakened]]:
        if header:
            header.anchor = None
    vm.heap.pending.add(cleared)


def _sweep_interned(vm: Machine, weakened: list[WeakReferent]) -> None:
    anchored = {id(header.anchor) for weak in weakened if (header := weak()) and isinstance(header.anchor, JavaString)}
    drop_unshared(vm.strings.interned, anchored)
