"""java.lang.Throwable."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.exceptions.backtrace import fill_in
from pyjava.vm.execution.machine_forms import AsRoutine

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject

natives = NativeClass("java/lang/Throwable")


@natives.leaf("fillInStackTrace(I)Ljava/lang/Throwable;", compiled=AsRoutine("native_fill_in_stack_trace"))
def fill_in_stack_trace(this: JavaObject, _: int) -> JavaObject:
    vm = this.vm_class.vm
    if pending := vm.threads.current().pending:
        pending.land_instead_of(this)
    fill_in(vm, this)
    return this
