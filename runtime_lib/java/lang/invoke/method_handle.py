"""`invoke` and `invokeExact` as reflection reaches them. Calls in bytecode are linked in `vm/invoke/polymorphic.py`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/invoke/MethodHandle")


@natives.method("invoke([Ljava/lang/Object;)Ljava/lang/Object;")
def refuse_invoke(vm: Machine, this: JavaObject, arguments: JavaObject) -> None:
    raise vm.exceptions.new(
        "java/lang/UnsupportedOperationException", "MethodHandle.invoke cannot be invoked reflectively"
    )


@natives.method("invokeExact([Ljava/lang/Object;)Ljava/lang/Object;")
def refuse_invoke_exact(vm: Machine, this: JavaObject, arguments: JavaObject) -> None:
    raise vm.exceptions.new(
        "java/lang/UnsupportedOperationException", "MethodHandle.invokeExact cannot be invoked reflectively"
    )
