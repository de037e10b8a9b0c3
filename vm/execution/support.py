"""Everything that translated code refers to by a fixed name."""

from __future__ import annotations

from math import nan
from typing import TYPE_CHECKING, Any

from pyjava.vm.heap.arrays import new_multi_array
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.host.frames import calling_frame
from pyjava.vm.tier1 import arithmetic

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_ARITHMETIC = (
    arithmetic.wrap_int, arithmetic.wrap_long, arithmetic.divide, arithmetic.remainder, arithmetic.compare,
    arithmetic.to_float, arithmetic.long_to_float, arithmetic.to_int, arithmetic.to_long, arithmetic.divide_by_zero,
    arithmetic.float_remainder, arithmetic.nan_with_bits,
)  # fmt: skip


def support_functions(vm: Machine) -> dict[str, Any]:
    def loop_entry(offset: int) -> Any:
        with vm.stack.extended():
            if vm.threads.stop_if_due() or not vm.execution.compiler:
                return None
            return vm.execution.compiler.loop_entry(calling_frame(), offset)

    throwing = (vm.exceptions.caught, vm.exceptions.fail_cast, vm.exceptions.fail_store)
    functions: tuple[Any, ...] = (*_ARITHMETIC, *throwing, loop_entry, new_multi_array, len, Thrown)
    return {
        **{function.__name__: function for function in functions},
        "NaN": nan,
        "take": list.pop,
        "stop_if_due": vm.threads.stop_if_due,
        "monitorenter": vm.monitors.enter,
        "monitorexit": vm.monitors.exit,
    }
