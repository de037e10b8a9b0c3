"""A method's code as text for people: its instructions, with the names of what they use."""

from __future__ import annotations

from typing import Any

from pyjava.diagnostics.explain.life.values import quoted, value_text
from pyjava.vm.classfile import model
from pyjava.vm.classfile.bytecode import Instruction, LocalVariable, decode, local_variables
from pyjava.vm.classfile.descriptors import descriptor_of, source_name, split_method_descriptor
from pyjava.vm.classfile.model import ClassFile, Code
from pyjava.vm.classfile.opcodes import ARRAY_TYPES, POOL_FAMILIES, Opcode

_NUMBERS = {model.INTEGER: "I", model.FLOAT: "F", model.LONG: "J", model.DOUBLE: "D"}


class Listing:
    def __init__(self, file: ClassFile, code: Code) -> None:
        self.file = file
        self.instructions = decode(code.bytecode)
        self.variables = local_variables(code, file.pool)
        ends = [*(offset for offset, _, _ in self.instructions[1:]), len(code.bytecode)]
        self._end_of = {instruction[0]: end for instruction, end in zip(self.instructions, ends, strict=True)}
        self._in_slot: dict[int, list[LocalVariable]] = {}
        for variable in self.variables:
            self._in_slot.setdefault(variable.slot, []).append(variable)

    def variable(self, slot: int, offset: int) -> LocalVariable | None:
        """The variable that is in this slot before the instruction at `offset` runs, if the class file names it."""
        return next((each for each in self._in_slot.get(slot, ()) if each.start <= offset < each.end), None)

    def text(self, instruction: Instruction, with_index: bool = False) -> str:
        """Such as `istore_1 (sum)` or `invokevirtual PrintStream.println(int)`, perhaps with the index in the pool."""
        _, opcode, operand = instruction
        index = with_index and pool_index(opcode, operand)
        return " ".join(filter(None, [opcode.name, f"#{index}" if index else "", self.operands(instruction)]))

    def operands(self, instruction: Instruction) -> str:
        offset, opcode, operand = instruction
        if index := pool_index(opcode, operand):
            text = short_constant(self.file, index)
            if opcode.family == "multianewarray":
                return f"{text}, {operand[1]}"
            return text + ".class" * (opcode.family == "ldc" and self.file.pool[index][0] == model.CLASS)
        if opcode.family == "newarray":
            return source_name(ARRAY_TYPES[operand])
        text = _numbers(opcode, operand)
        if opcode.family in ("load", "store", "iinc"):
            slot = operand[0] if opcode.family == "iinc" else operand
            # A variable's scope starts after its first store.
            stored = self.variable(slot, self._end_of[offset]) if opcode.family == "store" else None
            if variable := stored or self.variable(slot, offset):
                return f"{text} ({variable.name})".lstrip()
        return text


def pool_index(opcode: Opcode, operand: Any) -> int | None:
    if opcode.family not in POOL_FAMILIES:
        return None
    return int(operand if isinstance(operand, int) else operand[0])


def jump_targets(opcode: Opcode, operand: Any) -> list[int]:
    if opcode.family == "switch":
        return [*(target for _, target in operand[1]), operand[0]]
    return [operand] if opcode.family in ("branch", "goto", "jsr") else []


def short_type(descriptor: str) -> str:
    """A type without its package: `String[]`."""
    return source_name(descriptor).rpartition(".")[2]


def short_constant(file: ClassFile, index: int) -> str:
    """An entry of the constant pool much as source code writes it, without packages."""
    tag, *parts = file.pool[index]
    if tag in _NUMBERS:
        return value_text(parts[0], _NUMBERS[tag])
    if tag == model.STRING:
        return quoted(parts[0])
    if tag == model.CLASS:
        return short_type(descriptor_of(parts[0]))
    if tag == model.METHOD_TYPE:
        return _parameters(parts[0]) + short_type(split_method_descriptor(parts[0])[1])
    if tag == model.METHOD_HANDLE:
        return short_constant(file, parts[1])
    owner, name, descriptor = parts
    member = name + _parameters(descriptor) if descriptor[0] == "(" else name
    return str(member) if tag in (model.DYNAMIC, model.INVOKE_DYNAMIC) else f"{short_constant(file, owner)}.{member}"


def exact_constant(file: ClassFile, index: int) -> str:
    """An entry of the constant pool with its internal names and descriptors."""
    tag, *parts = file.pool[index]
    if tag in (model.FIELDREF, model.METHODREF, model.INTERFACE_METHODREF):
        return f"{file.pool[parts[0]][1]}.{parts[1]}:{parts[2]}"
    if tag == model.METHOD_HANDLE:
        return f"kind {parts[0]}, {exact_constant(file, parts[1])}"
    return f'"{parts[0]}"' if tag == model.STRING else ":".join(map(str, parts))


def exact_instruction(file: ClassFile, opcode: Opcode, operand: Any) -> str:
    if index := pool_index(opcode, operand):
        return f"{opcode.name} #{index} {exact_constant(file, index)}"
    return f"{opcode.name} {_numbers(opcode, operand)}".rstrip()


def _numbers(opcode: Opcode, operand: Any) -> str:
    """The operands that are in the code itself."""
    if opcode.family == "switch":
        return ", ".join([*(f"{key}: {target}" for key, target in operand[1]), f"default: {operand[0]}"])
    return " ".join(map(str, operand if isinstance(operand, tuple) else [operand])) if opcode.operands else ""


def _parameters(descriptor: str) -> str:
    return f"({', '.join(map(short_type, split_method_descriptor(descriptor)[0]))})"
