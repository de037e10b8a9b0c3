"""The intrinsics that Integer and Long share."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AS_BYTECODE, AsInstructions

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine

_LONGEST_NUMBER = 20


def integer_intrinsics(class_name: str, letter: str, width: int) -> NativeClass:
    natives = NativeClass(class_name)
    mask, sign = (1 << width) - 1, 1 << width - 1

    natives.leaf(f"bitCount({letter})I", compiled=AsInstructions("count_ones"))(
        lambda value: (value & mask).bit_count()
    )
    natives.leaf(f"numberOfLeadingZeros({letter})I", compiled=AsInstructions("leading_zeros"))(
        lambda value: width - (value & mask).bit_length()
    )
    natives.leaf(f"numberOfTrailingZeros({letter})I", compiled=AsInstructions("trailing_zeros"))(
        lambda value: (value & -value).bit_length() - 1 if value else width
    )

    @natives.leaf(f"reverseBytes({letter}){letter}", compiled=AsInstructions("reverse_bytes"))
    def reverse_bytes(value: int) -> int:
        return int.from_bytes(value.to_bytes(width // 8, signed=True), "little", signed=True)

    @natives.intrinsic(f"toString({letter})Ljava/lang/String;", compiled=AS_BYTECODE)
    def to_decimal(vm: Machine, original: Function) -> Function:
        return lambda value: vm.strings.latin1(array("b", b"%d" % value))

    @natives.intrinsic(f"toHexString({letter})Ljava/lang/String;")
    def to_hexadecimal(vm: Machine, original: Function) -> Function:
        return lambda value: vm.strings.latin1(array("b", b"%x" % (value & mask)))

    @natives.intrinsic(f"parse{'Int' if letter == 'I' else 'Long'}(Ljava/lang/String;I){letter}", compiled=AS_BYTECODE)
    def parse(vm: Machine, original: Function) -> Function:
        def run(text: Any, radix: int) -> Any:
            if text is not None and radix == 10 and not text.coder and len(text.value.data) <= _LONGEST_NUMBER:
                written = text.value.data.tobytes()
                if written.removeprefix(b"-").isdigit() and -sign <= (value := int(written)) < sign:
                    return value
            return original(text, radix)

        return run

    return natives
