"""The exceptions that instructions throw by themselves.

Translated code has no null, bounds or stack checks. It lets Python fail, and the Python error becomes a Java
throwable only when something catches it; its traceback still tells where it happened.
"""

from __future__ import annotations

from types import TracebackType
from typing import TYPE_CHECKING

from pyjava.vm.classfile.opcodes import OPCODES
from pyjava.vm.exceptions.backtrace import fill_in
from pyjava.vm.execution.binding import missing_interface
from pyjava.vm.execution.instructions import field_operand, method_operand
from pyjava.vm.heap.objects import JavaObject, Thrown, VmFault
from pyjava.vm.threads.frames import JavaFrame, describe_frame, java_frame_at, unwound_frames
from pyjava.vm.tier1 import arithmetic

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_NULL_POINTER = "java/lang/NullPointerException"


def index_error(vm: Machine, index: int, length: int) -> Thrown:
    return vm.error("java/lang/ArrayIndexOutOfBoundsException", f"Index {index} out of bounds for length {length}")


def throwable_for(vm: Machine, error: BaseException) -> JavaObject:
    """What Java sees of a Python error that was just caught. An error that Java has no part in is a `VmFault`."""
    if isinstance(error, Thrown):
        return error.throwable
    if isinstance(error, vm.options.interruptions):
        from pyjava.vm.exceptions.interruptions import throwable_for_interruption  # the launcher has none

        return throwable_for_interruption(vm, error)
    with vm.stack.extended():
        frames = unwound_frames(error.__traceback__)
        try:
            thrown = _interpret(vm, error, frames[0]) if frames else _exhaustion(vm, error)
        except Thrown as linkage_error:
            thrown = linkage_error
        if thrown is None:
            raise VmFault(f"{type(error).__name__}: {error}", [describe_frame(each) for each in frames]) from error
        fill_in(vm, thrown.throwable, frames)
        return thrown.throwable


def _exhaustion(vm: Machine, error: BaseException) -> Thrown | None:
    if isinstance(error, RecursionError):
        return vm.error("java/lang/StackOverflowError")
    if isinstance(error, MemoryError):
        return vm.error("java/lang/OutOfMemoryError", "Java heap space")
    return None


def _interpret(vm: Machine, error: BaseException, top: JavaFrame) -> Thrown | None:
    if error.__traceback__ is None:  # machine code could not even start the function that it called
        return _exhaustion(vm, error)
    last = _last(error.__traceback__)
    body, offset = top
    code = body.java_code if body.offsets else None
    is_in_java = java_frame_at(last.tb_frame, last.tb_lineno) is not None
    if isinstance(error, AttributeError):
        if code and is_in_java:
            index = int.from_bytes(code.bytecode[offset + 1 : offset + 3])
            _link_first(top, OPCODES[code.bytecode[offset]].name, index)
            if error.obj is not None:
                if OPCODES[code.bytecode[offset]].name != "invokeinterface":
                    return None
                return missing_interface(body.pool.class_at(body.pool.entries[index][1]), error.obj)  # type: ignore[arg-type]
        if str(error).startswith("'NoneType' object"):
            return vm.error(_NULL_POINTER)
    if isinstance(error, IndexError) and is_in_java and offset in body.array_operands:
        array, index = body.array_operands[offset]
        variables = last.tb_frame.f_locals
        return index_error(vm, variables[index] if isinstance(index, str) else index, len(variables[array].data))
    if isinstance(error, ZeroDivisionError) and last.tb_frame.f_globals is vars(arithmetic):
        return vm.error("java/lang/ArithmeticException", "/ by zero")
    return _exhaustion(vm, error)


def _link_first(frame: JavaFrame, instruction: str, index: int) -> None:
    """A reference is resolved before its receiver is looked at, so a linkage error comes before a null."""
    body = frame[0]
    if instruction in ("getfield", "putfield"):
        field_operand(body.pool, index, False, body.method.name if instruction == "putfield" else None)
    elif instruction in ("invokevirtual", "invokespecial", "invokeinterface"):
        method_operand(body.pool, index, instruction.removeprefix("invoke"))


def _last(traceback: TracebackType | None) -> TracebackType:
    assert traceback is not None
    while traceback.tb_next:
        traceback = traceback.tb_next
    return traceback
