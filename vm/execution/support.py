"""Everything that translated code refers to by a fixed name."""

from __future__ import annotations

import sys
from math import nan
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.descriptions import cast_failure
from pyjava.vm.exceptions.implicit import index_error, throwable_for
from pyjava.vm.heap.arrays import new_multi_array
from pyjava.vm.heap.objects import JavaArray, JavaObject, Thrown
from pyjava.vm.tier1 import arithmetic

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.machine import Machine

_ARITHMETIC = (
    arithmetic.wrap_int, arithmetic.wrap_long, arithmetic.divide, arithmetic.remainder, arithmetic.compare,
    arithmetic.to_float, arithmetic.long_to_float, arithmetic.to_int, arithmetic.to_long, arithmetic.divide_by_zero,
    arithmetic.float_remainder,
)  # fmt: skip


def support_functions(vm: Machine) -> dict[str, Any]:
    def caught(error: Exception) -> JavaObject:
        try:
            return error.args[0] if type(error) is Thrown else throwable_for(vm, error)
        finally:
            vm.stack.settle_catch()

    def fail_cast(value: JavaObject, target: JavaClass) -> None:
        raise vm.error(
            "java/lang/ClassCastException", cast_failure(value.vm_class, target), actual=value.vm_class, expected=target
        )

    def fail_store(array: JavaArray, index: int, value: JavaObject) -> None:
        if not 0 <= index < len(array.data):
            raise index_error(vm, index, len(array.data))
        raise vm.error("java/lang/ArrayStoreException", value.vm_class.java_name)

    def loop_entry(offset: int) -> Any:
        with vm.stack.extended():
            return vm.jit and vm.jit.loop_entry(sys._getframe(1), offset)

    functions: tuple[Any, ...] = (*_ARITHMETIC, loop_entry, caught, fail_cast, fail_store, new_multi_array, len, Thrown)
    return {
        **{function.__name__: function for function in functions},
        "NaN": nan,
        "take": list.pop,
        "monitorenter": vm.monitors.enter,
        "monitorexit": vm.monitors.exit,
    }
