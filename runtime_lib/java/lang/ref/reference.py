from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AsRoutine
from pyjava.vm.heap.references import clear_referent, referent_of

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/ref/Reference")
natives.keep("get()Ljava/lang/Object;")


@natives.leaf("get()Ljava/lang/Object;", "get0()Ljava/lang/Object;", compiled=AsRoutine("native_reference_get"))
def get(this: JavaObject) -> Any:
    """This must replace the bytecode, which would find null during a collection."""
    return this.referent or referent_of(this)


@natives.leaf("refersTo0(Ljava/lang/Object;)Z", compiled=AsRoutine("native_refers_to"))
def refers_to(this: JavaObject, candidate: JavaObject | None) -> bool:
    return (this.referent or referent_of(this)) is candidate


@natives.leaf("clear0()V")
def clear(this: JavaObject) -> None:
    clear_referent(this)


@natives.method("getAndClearReferencePendingList()Ljava/lang/ref/Reference;")
def take_pending(vm: Machine) -> JavaObject | None:
    return vm.heap.pending.take()


@natives.method("hasReferencePendingList()Z")
def has_pending(vm: Machine) -> bool:
    return bool(vm.heap.pending)


@natives.method("waitForReferencePendingList()V")
def wait_for_pending(vm: Machine) -> None:
    vm.heap.pending.wait()
