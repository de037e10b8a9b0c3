"""The rules for field instructions and calls (JVMS 4.10.1.9), with the check of protected access (JVMS 4.10.1.8)."""

from __future__ import annotations

from pyjava.vm.classfile.model import CLASS, FIELDREF, INTERFACE_METHODREF, INVOKE_DYNAMIC, METHODREF
from pyjava.vm.classfile.opcodes import Opcode
from pyjava.vm.verifier.errors import Fault, type_fault
from pyjava.vm.verifier.type_machine import BAD_OPERAND, Rule, TypeMachine
from pyjava.vm.verifier.verification_types import (
    OBJECT,
    UNINITIALIZED,
    UNINITIALIZED_THIS,
    Type,
    describe,
    is_array,
    is_new,
    signature_of,
    slots_of,
)

Member = tuple[str, str, str]  # class, name, descriptor

# The wording of type inference.
_BAD_VALUE = "Bad type in putfield/putstatic"
_BAD_OWNER = "Incompatible type for getting or setting field"
_BAD_RECEIVER = "Incompatible object argument for function call"
_BAD_ARGUMENT = "Incompatible argument to function"
_BAD_ACCESS = "Bad access to protected data"
_WRONG_CONSTRUCTOR = "Call to wrong initialization method"


def _member(machine: TypeMachine, pc: int, *tags: int) -> Member:
    bytecode = machine.bytecode
    _, class_index, name, descriptor = machine.constant(bytecode[pc + 1] << 8 | bytecode[pc + 2], *tags)
    return machine.pool[class_index][1], name, descriptor


# Fields.


def getstatic(machine: TypeMachine, pc: int) -> None:
    machine.stack += slots_of(_member(machine, pc, FIELDREF)[2])


def putstatic(machine: TypeMachine, pc: int) -> None:
    machine.pop_values(slots_of(_member(machine, pc, FIELDREF)[2]), _BAD_VALUE)


def _instance_field(machine: TypeMachine, pc: int) -> Member:
    field = _member(machine, pc, FIELDREF)
    if field[0][0] == "[" and not machine.infers:
        index = int.from_bytes(machine.bytecode[pc + 1 : pc + 3])
        where = f"in class {machine.class_name.replace('/', '.')} at constant pool index {index}"
        raise type_fault(f"Expecting reference to class {where}", machine.from_pool(field[0], pc))
    return field


def getfield(machine: TypeMachine, pc: int) -> None:
    field = _instance_field(machine, pc)
    _check_protected(machine, field, machine.pop(field[0], _BAD_OWNER))
    machine.stack += slots_of(field[2])


def putfield(machine: TypeMachine, pc: int) -> None:
    field = owner, _, descriptor = _instance_field(machine, pc)
    machine.pop_values(slots_of(descriptor), _BAD_VALUE)
    receiver = machine.pop_any()
    # A constructor may set the fields of its own class before it calls another constructor.
    if receiver == UNINITIALIZED_THIS and owner == machine.class_name and field[1:] in machine.declared_fields:
        return
    if not machine.is_assignable(receiver, owner):
        inferred = _BAD_OWNER if isinstance(receiver, str) else "Expecting to find object/array on stack"
        expected = machine.from_pool(owner, pc)
        raise type_fault(f"{BAD_OPERAND} in putfield", machine.popped(receiver), expected, inferred=inferred)
    _check_protected(machine, field, receiver)


def _is_protected(machine: TypeMachine, member: Member) -> bool:
    context = machine.context
    return member[0] != machine.class_name and member[0] in context.superclass_names() and context.is_protected(*member)


def _check_protected(machine: TypeMachine, member: Member, receiver: Type) -> None:
    """A protected member that is inherited from another package may only be used through this class."""
    this = machine.class_name
    if receiver == this or not _is_protected(machine, member):
        return
    if member[:2] == (OBJECT, "clone") and member[2][0] == "(" and is_array(receiver):
        return
    # Type checking makes no exception here for the rule that an Object may be assigned to any interface.
    if not machine.is_assignable(receiver, this) or (receiver == OBJECT and not machine.infers):
        problem = f"{_BAD_ACCESS} in {machine.mnemonic(machine.pc)}"
        raise type_fault(problem, machine.popped(receiver), describe(this), inferred=_BAD_ACCESS)


# Calls.


def invoke(opcode: Opcode) -> Rule:
    kind = opcode.implied
    tag = INTERFACE_METHODREF if kind == "interface" else METHODREF
    tags_since_52 = (tag, INTERFACE_METHODREF) if kind in ("static", "special") else (tag,)

    def rule(machine: TypeMachine, pc: int) -> None:
        method = _member(machine, pc, *tags_since_52 if machine.class_file.major_version >= 52 else (tag,))
        owner, name, descriptor = method
        parameters, result = signature_of(descriptor)
        if kind == "interface":
            _check_interface_operands(machine.bytecode[pc + 3 : pc + 5], len(parameters))
        if name[0] == "<":
            _check_may_call(name, kind == "special")
        elif kind == "special":
            _check_special_owner(machine, owner)
        if parameters:
            machine.pop_values(parameters, _BAD_ARGUMENT)
        if kind == "virtual":
            _check_protected(machine, method, machine.pop(owner, _BAD_RECEIVER))
        elif kind == "interface":
            machine.pop(owner, _BAD_RECEIVER)
        elif name == "<init>":
            _construct(machine, method)
        elif kind == "special":
            machine.pop(machine.class_name, "Incompatible object argument for invokespecial")
        machine.stack += result

    return _invokedynamic if kind == "dynamic" else rule


def _invokedynamic(machine: TypeMachine, pc: int) -> None:
    if machine.infers:
        raise Fault("invokedynamic bytecode is not supported in this class file version")
    bytecode = machine.bytecode
    _, _, name, descriptor = machine.constant(bytecode[pc + 1] << 8 | bytecode[pc + 2], INVOKE_DYNAMIC)
    if bytecode[pc + 3] or bytecode[pc + 4]:
        raise Fault("Third and fourth operand bytes of invokedynamic must be zero")
    if name[0] == "<":
        _check_may_call(name, False)
    parameters, result = signature_of(descriptor)
    machine.pop_values(parameters, _BAD_ARGUMENT)
    machine.stack += result


def _check_interface_operands(operands: bytes, parameter_slots: int) -> None:
    if operands[0] != parameter_slots + 1:
        inferred = "Inconsistent args_size for invokeinterface"
        raise Fault("Inconsistent args count operand in invokeinterface", inferred=inferred)
    if operands[1]:
        raise Fault("Fourth operand byte of invokeinterface must be zero")


def _check_may_call(name: str, is_special: bool) -> None:
    if name != "<init>" or not is_special:
        inferred = "Must call initializers using invokespecial" if name == "<init>" else None
        raise Fault("Illegal call to internal method", inferred=inferred)


def _check_special_owner(machine: TypeMachine, owner: str) -> None:
    """`invokespecial` reaches this class, its superclasses and its direct superinterfaces (JVMS 4.9.2)."""
    class_file = machine.class_file
    if owner in (class_file.name, class_file.super_name):
        return
    if machine.infers:
        if owner not in machine.context.superclass_names():
            raise Fault("Illegal use of nonvirtual function call")
    elif owner not in class_file.interface_names:
        problem = "Bad invokespecial instruction:"
        if not machine.is_assignable(class_file.name, owner):
            raise Fault(f"{problem} current class isn't assignable to reference class.")
        if owner != OBJECT and machine.context.is_interface(owner):
            raise Fault(f"{problem} interface method to invoke is not in a direct superinterface.")


def _construct(machine: TypeMachine, constructor: Member) -> None:
    owner, this = constructor[0], machine.class_name
    not_new = "Expecting to find uninitialized object on stack"
    receiver = machine.pop_reference(not_new)
    if receiver == UNINITIALIZED_THIS:
        if owner not in (this, machine.class_file.super_name):
            raise type_fault("Bad <init> method call", describe(owner), describe(this), inferred=_WRONG_CONSTRUCTOR)
        machine.initialize(receiver, this)
    elif isinstance(receiver, int) and is_new(receiver):
        offset = receiver - UNINITIALIZED
        created = machine.constant(int.from_bytes(machine.bytecode[offset + 1 : offset + 3]), CLASS)[1]
        if created != owner:
            origins = machine.from_pool(created, offset), machine.from_pool(owner, machine.pc)
            raise type_fault("Call to wrong <init> method", *origins, inferred=_WRONG_CONSTRUCTOR)
        if _is_protected(machine, constructor):
            origins = machine.from_pool(created, offset), describe(this)
            raise type_fault("Bad access to protected <init> method", *origins, inferred=_BAD_ACCESS)
        machine.initialize(receiver, created)
    elif machine.knows_types:
        raise type_fault("Bad operand type when invoking <init>", machine.popped(receiver), inferred=not_new)
    if constructor[2][-1] != "V":
        raise Fault("Return type must be void in <init> method")
