"""What each instruction needs and leaves (JVMS 4.10.1.9), for both kinds of verification.

`RULES[opcode](machine, pc)` applies one instruction. Each family of the opcode table has a function here that makes
the rule for one of its opcodes.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from itertools import pairwise

from pyjava.vm.classfile import model
from pyjava.vm.classfile.descriptors import descriptor_of
from pyjava.vm.classfile.opcodes import ARRAY_TYPES, OPCODES, Opcode
from pyjava.vm.verifier import member_rules
from pyjava.vm.verifier.errors import Fault, type_fault
from pyjava.vm.verifier.instructions import switch_operands_at
from pyjava.vm.verifier.type_machine import BAD_OPERAND, Rule, TypeMachine
from pyjava.vm.verifier.verification_types import (
    FLOAT,
    INT,
    NULL,
    OBJECT,
    PRIMITIVES,
    THROWABLE,
    Type,
    Types,
    component_of,
    describe,
    dimensions_of,
    is_array,
    slots_of,
)


def _slots(kinds: str) -> Types:
    return tuple(slot for kind in kinds for slot in ((OBJECT,) if kind == "A" else PRIMITIVES[kind]))


def _class_operand(machine: TypeMachine, pc: int) -> str:
    name: str = machine.constant(machine.bytecode[pc + 1] << 8 | machine.bytecode[pc + 2], model.CLASS)[1]
    return name


# Constants and computation.


def _plain(opcode: Opcode) -> Rule:
    operands, results = _slots(opcode.pops), (NULL,) if opcode.pushes == "A" else _slots(opcode.pushes)
    return lambda machine, pc: machine.replace(operands, results)


# JVMS table 4.4-C
_CONSTANT_TYPES: dict[int, Types] = {
    model.INTEGER: (INT,),
    model.FLOAT: (FLOAT,),
    model.LONG: PRIMITIVES["J"],
    model.DOUBLE: PRIMITIVES["D"],
    model.STRING: ("java/lang/String",),
    model.CLASS: ("java/lang/Class",),
    model.METHOD_HANDLE: ("java/lang/invoke/MethodHandle",),
    model.METHOD_TYPE: ("java/lang/invoke/MethodType",),
}


def _ldc(opcode: Opcode) -> Rule:
    size, end = 2 if opcode.name == "ldc2_w" else 1, 2 if opcode.name == "ldc" else 3
    tags = [tag for tag, types in _CONSTANT_TYPES.items() if len(types) == size]

    def rule(machine: TypeMachine, pc: int) -> None:
        index = int.from_bytes(machine.bytecode[pc + 1 : pc + end])
        entry = machine.constant(index, *tags, model.DYNAMIC)
        types = _CONSTANT_TYPES.get(entry[0]) or slots_of(entry[3])
        if len(types) != size or (entry[0] == model.CLASS and machine.class_file.major_version < 49):
            raise machine.bad_constant(index)
        machine.replace((), types)

    return rule


# How many slots each group takes, the top one first, and the groups that are pushed back.
_SHUFFLES = {
    "pop": ((1,), ()),
    "pop2": ((2,), ()),
    "dup": ((1,), (0, 0)),
    "dup_x1": ((1, 1), (0, 1, 0)),
    "dup_x2": ((1, 2), (0, 1, 0)),
    "dup2": ((2,), (0, 0)),
    "dup2_x1": ((2, 1), (0, 1, 0)),
    "dup2_x2": ((2, 2), (0, 1, 0)),
    "swap": ((1, 1), (0, 1)),
}


def _shuffle(opcode: Opcode) -> Rule:
    sizes, order = _SHUFFLES[opcode.name]

    def rule(machine: TypeMachine, pc: int) -> None:
        groups = [*map(machine.pop_slots, sizes)]
        for group in order:
            machine.stack += groups[group]

    return rule


# Local variables.


def _variable_rule(opcode: Opcode) -> Callable[[TypeMachine, int], None]:
    """What the instruction does, given the index of its variable."""
    types = _slots(opcode.pushes + opcode.pops)

    def load(machine: TypeMachine, index: int) -> None:
        machine.load(index, types)
        machine.stack += types

    def store(machine: TypeMachine, index: int) -> None:
        machine.replace(types, ())
        machine.store(index, types)

    def ret(machine: TypeMachine, index: int) -> None:
        machine.leave_subroutine(index)
        machine.falls_through = False

    if opcode.pushes == "A":
        return lambda machine, index: machine.stack.append(machine.load_reference(index))
    if opcode.pops == "A":
        return lambda machine, index: machine.store_reference(index)
    if opcode.family == "iinc":
        return lambda machine, index: machine.load(index, (INT,))
    return {"load": load, "store": store, "ret": ret}[opcode.family]


def _variable(opcode: Opcode) -> Rule:
    apply, implied = _variable_rule(opcode), opcode.implied
    if isinstance(implied, int):
        if opcode.pushes == "A":  # the commonest instructions of all are worth a call less
            return lambda machine, pc: machine.stack.append(machine.load_reference(implied))
        return lambda machine, pc: apply(machine, implied)
    return lambda machine, pc: apply(machine, machine.bytecode[pc + 1])


def _wide(machine: TypeMachine, pc: int) -> None:
    widened, index = struct.unpack_from(">BH", machine.bytecode, pc + 1)
    _variable_rule(OPCODES[widened])(machine, index)


# Arrays. The keys are the prefixes of the mnemonics.

_ARRAYS = {"i": ("[I",), "l": ("[J",), "f": ("[F",), "d": ("[D",), "c": ("[C",), "s": ("[S",), "b": ("[B", "[Z")}
_ELEMENTS = {"i": "ints", "l": "longs", "f": "floats", "d": "doubles", "c": "chars", "s": "shorts"}
_ELEMENTS |= {"b": "bytes or Booleans", "a": "objects or arrays"}


def _pop_array(machine: TypeMachine, opcode: Opcode) -> Type:
    """Pop the array that an instruction works on, and return the type of its elements if they are references."""
    prefix = str(opcode.implied)
    inferred = f"Expecting to find array of {_ELEMENTS[prefix]} on stack"
    array = machine.pop_reference(inferred)
    if array == NULL or array in _ARRAYS.get(prefix, ()):
        return NULL
    if prefix == "a" and isinstance(array, str) and is_array(array) and (component := component_of(array)):
        return component
    expected = "reference type" if prefix == "a" else None if prefix == "b" else describe(_ARRAYS[prefix][0])
    raise type_fault(f"{BAD_OPERAND} in {opcode.name}", machine.popped(array), expected, inferred=inferred)


def _array_access(opcode: Opcode) -> Rule:
    operands, results = _slots(opcode.pops[1:]), _slots(opcode.pushes)

    def rule(machine: TypeMachine, pc: int) -> None:
        machine.replace(operands, ())
        component = _pop_array(machine, opcode)
        machine.stack += (component,) if opcode.pushes == "A" else results

    return rule


def _arraylength(machine: TypeMachine, pc: int) -> None:
    inferred = "Expecting to find array on stack"
    array = machine.pop_reference(inferred)
    if array != NULL and not is_array(array):
        raise type_fault(f"{BAD_OPERAND} in arraylength", machine.popped(array), inferred=inferred)
    machine.stack.append(INT)


def _newarray(machine: TypeMachine, pc: int) -> None:
    element = ARRAY_TYPES.get(machine.bytecode[pc + 1])
    if element is None:
        raise Fault("Illegal newarray instruction", inferred="Bad type passed to newarray")
    machine.replace((INT,), (f"[{element}",))


def _anewarray(machine: TypeMachine, pc: int) -> None:
    component = _class_operand(machine, pc)
    if dimensions_of(component) >= model.MAX_DIMENSIONS:
        problem = f"Illegal anewarray instruction, array has more than {model.MAX_DIMENSIONS} dimensions"
        raise Fault(problem, inferred="Array with too many dimensions")
    machine.replace((INT,), (f"[{descriptor_of(component)}",))


def _multianewarray(machine: TypeMachine, pc: int) -> None:
    array, dimensions = _class_operand(machine, pc), machine.bytecode[pc + 3]
    inferred = "Illegal dimension argument"
    if not is_array(array):
        problem = "Illegal constant pool index in multianewarray instruction"
        raise type_fault(problem, machine.from_pool(array, pc), inferred=inferred)
    if not 0 < dimensions <= dimensions_of(array):
        raise Fault(f"Illegal dimension in multianewarray instruction: {dimensions}", inferred=inferred)
    machine.replace((INT,) * dimensions, (array,))


# Objects. Fields and calls are in `member_rules`.


def _new(machine: TypeMachine, pc: int) -> None:
    name = _class_operand(machine, pc)
    if is_array(name):
        origin = machine.from_pool(name, pc)
        raise type_fault("Illegal new instruction", origin, inferred="Illegal creation of multi-dimensional array")
    machine.create()


def _checkcast(machine: TypeMachine, pc: int) -> None:
    machine.replace((OBJECT,), (_class_operand(machine, pc),))


def _instanceof(machine: TypeMachine, pc: int) -> None:
    _class_operand(machine, pc)
    machine.replace((OBJECT,), (INT,))


def _pop_identity(machine: TypeMachine, pc: int) -> None:
    """Only type checking lets an object under construction be locked, or compared with another."""
    if machine.infers:
        machine.pop(OBJECT)
    else:
        machine.pop_reference()


# Control flow.


def _jump_target(machine: TypeMachine, pc: int) -> int:
    return pc + int.from_bytes(machine.bytecode[pc + 1 : machine.offsets[pc]], signed=True)


def _branch(opcode: Opcode) -> Rule:
    operands = _slots(opcode.pops)

    def rule(machine: TypeMachine, pc: int) -> None:
        if opcode.pops == "A":
            machine.pop_reference()
        elif opcode.pops == "AA":
            _pop_identity(machine, pc)
            _pop_identity(machine, pc)
        else:
            machine.replace(operands, ())
        machine.jump(_jump_target(machine, pc))

    return rule


def _goto(machine: TypeMachine, pc: int) -> None:
    machine.jump(_jump_target(machine, pc))
    machine.falls_through = False


def _jsr(machine: TypeMachine, pc: int) -> None:
    machine.call_subroutine(_jump_target(machine, pc))
    machine.falls_through = False


def _switch(machine: TypeMachine, pc: int) -> None:
    bytecode, start = machine.bytecode, switch_operands_at(pc)
    if machine.class_file.major_version < 51 and any(bytecode[pc + 1 : start]):
        problem = "Nonzero padding byte in lookupswitch or tableswitch"
        raise Fault(problem, inferred="Non zero padding bytes in switch")
    machine.pop(INT)
    default, *numbers = struct.unpack_from(f">{(machine.offsets[pc] - start) // 4}i", bytecode, start)
    if machine.mnemonic(pc) == "tableswitch":
        jumps = numbers[2:]
    else:
        jumps = numbers[2::2]
        if any(key >= following for key, following in pairwise(numbers[1::2])):
            raise Fault("Bad lookupswitch instruction", inferred="Unsorted lookup switch")
    for jump in dict.fromkeys([default, *jumps]):
        machine.jump(pc + jump)
    machine.falls_through = False


def _athrow(machine: TypeMachine, pc: int) -> None:
    machine.pop(THROWABLE, "Can only throw Throwable objects")
    machine.falls_through = False


def _return(opcode: Opcode) -> Rule:
    types = _slots(opcode.pops)

    def rule(machine: TypeMachine, pc: int) -> None:
        if opcode.pops == "A":
            machine.return_value(machine.pop(OBJECT) if machine.infers else machine.pop_reference())
        else:
            machine.pop_values(types)
            machine.return_value(types[0] if types else None)
        machine.falls_through = False

    return rule


def _undefined(machine: TypeMachine, pc: int) -> None:
    raise Fault(f"Bad instruction: {machine.bytecode[pc]:02x}", inferred=f"Illegal instruction found at offset {pc}")


_RULE_MAKERS: dict[str, Callable[[Opcode], Rule]] = {
    **dict.fromkeys(("nop", "const", "arithmetic", "convert", "compare"), _plain),
    **dict.fromkeys(("load", "store", "iinc", "ret"), _variable),
    **dict.fromkeys(("array_load", "array_store"), _array_access),
    "ldc": _ldc,
    "shuffle": _shuffle,
    "branch": _branch,
    "return": _return,
    "invoke": member_rules.invoke,
}
_SHARED_RULES: dict[str, Rule] = {
    "goto": _goto,
    "jsr": _jsr,
    "switch": _switch,
    "getstatic": member_rules.getstatic,
    "putstatic": member_rules.putstatic,
    "getfield": member_rules.getfield,
    "putfield": member_rules.putfield,
    "new": _new,
    "newarray": _newarray,
    "anewarray": _anewarray,
    "multianewarray": _multianewarray,
    "arraylength": _arraylength,
    "athrow": _athrow,
    "checkcast": _checkcast,
    "instanceof": _instanceof,
    "monitorenter": _pop_identity,
    "monitorexit": _pop_identity,
    "wide": _wide,
}

RULES = [_SHARED_RULES.get(opcode.family) or _RULE_MAKERS[opcode.family](opcode) for opcode in OPCODES]
RULES += [_undefined] * (256 - len(RULES))
STORES = frozenset(opcode.code for opcode in OPCODES if opcode.family in ("store", "wide"))
