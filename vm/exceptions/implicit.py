"""The exceptions that instructions throw by themselves.

Translated code has no null, bounds or stack checks. It lets Python fail, and the Python error becomes a Java
throwable only when something catches it; its traceback still tells where it happened.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classfile.opcodes import OPCODES
from pyjava.vm.exceptions.backtrace import fill_in
from pyjava.vm.execution.binding import missing_interface
from pyjava.vm.execution.bodies import JavaFrame
from pyjava.vm.execution.instructions import field_operand, method_operand
from pyjava.vm.heap.objects import JavaObject, Thrown, VmFault
from pyjava.vm.host.descriptor_limit import is_shortage
from pyjava.vm.host.frames import PythonFrame, module_of, unwound_by
from pyjava.vm.host.raw_memory import is_or_wraps
from pyjava.vm.host.variables import variables_of
from pyjava.vm.threads.frames import describe_frame, java_frame_at, stack_when_raised
from pyjava.vm.tier1 import arithmetic

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_NULL_POINTER = "java/lang/NullPointerException"


def throwable_for(vm: Machine, error: BaseException) -> JavaObject:
    if isinstance(error, Thrown):
        return error.throwable
    if isinstance(error, vm.options.interruptions):
        from pyjava.vm.exceptions.interruptions import throwable_for_interruption  # the launcher has none

        return throwable_for_interruption(vm, error)
    try:
        if isinstance(error, MemoryError):
            vm.memory.run_out()
        return _with_stack_trace(vm, error)
    except MemoryError:
        vm.memory.run_out()
        return vm.memory.prepared_error


def _with_stack_trace(vm: Machine, error: BaseException) -> JavaObject:
    with vm.stack.extended():
        unwound = unwound_by(error)
        frames = stack_when_raised(unwound)
        try:
            # Nothing was unwound if machine code could not even start the function that it called.
            thrown = _interpret(vm, error, frames[0], *unwound[0]) if frames and unwound else _exhaustion(vm, error)
        except Thrown as linkage_error:
            thrown = linkage_error
        if thrown is None:
            raise VmFault(f"{type(error).__name__}: {error}", [describe_frame(each) for each in frames]) from error
        fill_in(vm, thrown.throwable, frames)
        return thrown.throwable


def _exhaustion(vm: Machine, error: BaseException) -> Thrown | None:
    if is_or_wraps(error, RecursionError):
        return vm.exceptions.new("java/lang/StackOverflowError")
    if is_or_wraps(error, MemoryError):
        return vm.memory.exhausted("Java heap space")
    if is_shortage(error):
        # Not by its constructor: translating that may need a descriptor too, and so fail in the same way for ever.
        return Thrown(vm.exceptions.unconstructed("java/lang/InternalError", "Too many open files"))
    return None


def _interpret(vm: Machine, error: BaseException, top: JavaFrame, raiser: PythonFrame, line: int) -> Thrown | None:
    body, offset = top
    code = body.java_code if body.offsets else None
    is_in_java = java_frame_at(raiser, line) is not None
    if isinstance(error, AttributeError):
        if code and is_in_java:
            index = int.from_bytes(code.bytecode[offset + 1 : offset + 3])
            link_before_null_check(top)
            if error.obj is not None:
                if OPCODES[code.bytecode[offset]].name != "invokeinterface":
                    return None
                return missing_interface(body.pool.class_at(body.pool.entries[index][1]), error.obj)  # type: ignore[arg-type]
        if str(error).startswith("'NoneType' object"):
            return vm.exceptions.new(_NULL_POINTER)
    if isinstance(error, IndexError) and is_in_java and offset in body.array_operands:
        array, at = body.array_operands[offset]
        variables = variables_of(raiser)
        return vm.exceptions.index_error(variables[at] if isinstance(at, str) else at, len(variables[array].data))
    if isinstance(error, ZeroDivisionError) and module_of(raiser) == arithmetic.__name__:
        return vm.exceptions.new("java/lang/ArithmeticException", "/ by zero")
    return _exhaustion(vm, error)


def link_before_null_check(frame: JavaFrame) -> None:
    """A reference is resolved before its receiver is looked at, so a linkage error comes before a null."""
    body, offset = frame
    code = body.java_code
    assert code is not None
    instruction, index = OPCODES[code.bytecode[offset]].name, int.from_bytes(code.bytecode[offset + 1 : offset + 3])
    if instruction in ("getfield", "putfield"):
        field_operand(body.pool, index, False, body.method.name if instruction == "putfield" else None)
    elif instruction in ("invokevirtual", "invokespecial", "invokeinterface"):
        method_operand(body.pool, index, instruction.removeprefix("invoke"))
