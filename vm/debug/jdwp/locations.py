"""Places in code, and which frames still run the code that their method has now."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from pyjava.vm.classes.members import Method
from pyjava.vm.classfile import model
from pyjava.vm.classfile.bytecode import decode
from pyjava.vm.classfile.model import Code
from pyjava.vm.classfile.opcodes import POOL_FAMILIES

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.debug.activations import Activation
    from pyjava.vm.execution.bodies import Body

_MEMBERS = (model.FIELDREF, model.METHODREF, model.INTERFACE_METHODREF)


class Location(NamedTuple):
    method: Method | None  # None where the protocol allows no location
    offset: int = 0  # -1 in a native method
    is_obsolete: bool = False


def location_of(frame: Activation) -> Location:
    is_native = frame.method.flags & model.ACC_NATIVE
    return Location(frame.method, -1 if is_native else frame.offset, is_obsolete(frame.body))


def is_declared(method: Method) -> bool:
    """The VM makes a lambda's instances in a method that its class does not list, and that a debugger cannot name."""
    return not method.owner.is_hidden or method.signature in method.owner.methods


def is_obsolete(body: Body) -> bool:
    """A redefinition that only renumbers a method's constants or lines leaves it as it was."""
    method = body.method
    if body.pool is method.pool:
        return False
    return _meaning(body.java_code, body.pool) != _meaning(method.code, method.pool)


def _meaning(code: Code | None, pool: ConstantPool) -> list[Any]:
    instructions = decode(code.bytecode) if code else []
    return [
        (offset, opcode, _constant(pool, operand) if opcode.family in POOL_FAMILIES else operand)
        for offset, opcode, operand in instructions
    ]


def _constant(pool: ConstantPool, operand: int | tuple[int, ...]) -> object:
    """An entry, with what it refers to in place of the indices."""
    index, *more = operand if isinstance(operand, tuple) else (operand,)
    tag, *parts = pool.entries[index]
    if tag in _MEMBERS:
        parts[0] = _constant(pool, parts[0])
    elif tag == model.METHOD_HANDLE:
        parts[1] = _constant(pool, parts[1])
    elif tag in (model.DYNAMIC, model.INVOKE_DYNAMIC):
        handle, arguments = pool.file.attributes["BootstrapMethods"][parts[0]]
        # One level is enough for any compiler's output, and dynamic constants may refer to each other in a circle.
        parts[0] = [
            each if pool.entries[each][0] == model.DYNAMIC else _constant(pool, each) for each in (handle, *arguments)
        ]
    elif tag in (model.FLOAT, model.DOUBLE):
        parts[0] = repr(parts[0])  # NaN equals nothing, and 0.0 equals -0.0
    return tag, parts, more
