"""Boxing, unboxing and widening (JLS 5.1.2, 5.1.7 and 5.1.8), as the VM does them for reflection."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

WRAPPERS = {
    "Z": "java/lang/Boolean", "B": "java/lang/Byte", "C": "java/lang/Character", "S": "java/lang/Short",
    "I": "java/lang/Integer", "J": "java/lang/Long", "F": "java/lang/Float", "D": "java/lang/Double",
}  # fmt: skip
WRAPPED = {wrapper: descriptor for descriptor, wrapper in WRAPPERS.items()}
WIDER = {"Z": "Z", "B": "BSIJFD", "C": "CIJFD", "S": "SIJFD", "I": "IJFD", "J": "JFD", "F": "FD", "D": "D"}
_EXACT_DOUBLE_BITS = 53


def box(vm: Machine, value: Any, descriptor: str) -> JavaObject | None:
    """A new wrapper, never a cached one. A reference stays as it is, and void gives null."""
    wrapper = WRAPPERS.get(descriptor)
    if wrapper is None:
        return None if descriptor == "V" else value
    boxed = vm.objects.allocate(wrapper)
    boxed.value = value
    return boxed


def boxed_type(boxed: JavaObject | None) -> str | None:
    """The descriptor of the primitive in a wrapper, and None for anything else."""
    return WRAPPED.get(boxed.vm_class.name) if boxed else None


def unbox(vm: Machine, boxed: JavaObject | None, descriptor: str) -> Any:
    """The wrapped value, widened to `descriptor`, else IllegalArgumentException. A reference stays as it is."""
    if descriptor not in WRAPPERS:
        return boxed
    if boxed is None:
        raise vm.exceptions.new("java/lang/IllegalArgumentException")
    return widen(vm, boxed.value if (source := boxed_type(boxed)) else None, source, descriptor)


def widen(vm: Machine, value: Any, source: str | None, target: str) -> Any:
    if source is None or target not in WIDER.get(source, ""):
        raise vm.exceptions.new("java/lang/IllegalArgumentException", "argument type mismatch")
    if target == "F" and source != "F":
        return _nearest_float(value)
    return float(value) if target == "D" else value


def _nearest_float(value: int) -> float:
    """Bits that a double would round away are folded into one, so that the value is rounded only once."""
    magnitude = abs(value)
    excess = max(magnitude.bit_length() - _EXACT_DOUBLE_BITS, 0)
    folded = (magnitude >> excess | bool(magnitude & (1 << excess) - 1)) << excess
    return array("f", [folded if value >= 0 else -folded])[0]
