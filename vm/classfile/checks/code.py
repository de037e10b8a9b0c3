"""Checks of the Code attribute's structure (JVMS 4.7.3). The bytecode itself is for the verifier."""

from __future__ import annotations

from pyjava.vm.classfile import format
from pyjava.vm.classfile.checks import names
from pyjava.vm.classfile.checks.attributes import read_whole
from pyjava.vm.classfile.checks.subject import Subject
from pyjava.vm.classfile.model import CLASS, MAX_CODE_LENGTH, UTF8, ClassFileError

Variable = tuple[int, int, int, int]  # start, length, name index, slot


def check_code(subject: Subject, info: bytes, argument_slots: int) -> None:
    length = int.from_bytes(info[4:8])
    if len(info) >= 8 and not 0 < length <= MAX_CODE_LENGTH:
        raise subject.error(f"Invalid method Code length {length}")
    _, max_locals, _, handlers, attributes = read_whole(subject, format.code, info, "Code segment has wrong length")
    if argument_slots > max_locals:
        raise subject.error("Arguments can't fit into locals")
    for start, end, handler, catch_type in handlers:
        if not start < end <= length:
            raise subject.error("Illegal exception table range")
        if handler >= length:
            raise subject.error("Illegal exception table handler")
        if catch_type and not subject.is_a(CLASS, catch_type):
            raise subject.error("Catch type in exception table has bad constant type")

    variables: list[Variable] = []
    generic_variables: list[Variable] = []
    has_stack_map = False
    for name_index, table in attributes:
        name = subject.text(UTF8, name_index, "Invalid code attribute name index {}")
        if name == "LineNumberTable":
            lines = read_whole(subject, format.line_number_table, table, "LineNumberTable attribute has wrong length")
            if lines and max(lines)[0] >= length:
                raise subject.error("Invalid pc in LineNumberTable")
        elif name == "LocalVariableTable":
            variables += _checked_variables(subject, name, table, length, max_locals)
        elif name == "LocalVariableTypeTable" and subject.major >= 49:
            generic_variables += _checked_variables(subject, name, table, length, max_locals)
        elif name == "StackMapTable" and subject.major >= 50:
            if has_stack_map:
                raise subject.error("Multiple StackMapTable attributes")
            has_stack_map = bool(table)
    if variables and subject.major >= 49:
        _check_variables_agree(subject, variables, generic_variables)


def _checked_variables(subject: Subject, table: str, info: bytes, code_length: int, max_locals: int) -> list[Variable]:
    variables = []
    bad_name = f"Name index {{}} in {table} has bad constant type"
    bad_descriptor = f"Signature index {{}} in {table} has bad constant type"
    entries = read_whole(subject, format.local_variable_table, info, f"{table} has wrong length")
    for start, length, name_index, descriptor_index, slot in entries:
        if start >= code_length:
            raise subject.error(f"Invalid start_pc {start} in {table}")
        if start + length > code_length:
            raise subject.error(f"Invalid length {length} in {table}")
        name = subject.text(UTF8, name_index, bad_name)
        descriptor = subject.text(UTF8, descriptor_index, bad_descriptor)
        names.check_field_name(subject, name)
        last_slot = slot
        if table == "LocalVariableTable":
            names.check_field_descriptor(subject, name, descriptor)
            last_slot += descriptor in ("J", "D")
        if last_slot >= max_locals:
            raise subject.error(f"Invalid index {slot} in {table}")
        variables.append((start, length, name_index, slot))
    return variables


def _check_variables_agree(subject: Subject, variables: list[Variable], generic_variables: list[Variable]) -> None:
    """No variable is listed twice, and one with a generic type also has a plain type."""
    plain = _without_repeats(subject, variables, "LocalVariableTable")
    for variable in generic_variables:
        if variable not in plain:
            name = subject.pool[variable[2]][1]
            raise ClassFileError(f"LVTT entry for '{name}' in class file {subject.name} does not match any LVT entry")
    _without_repeats(subject, generic_variables, "LocalVariableTypeTable")


def _without_repeats(subject: Subject, variables: list[Variable], table: str) -> set[Variable]:
    seen: set[Variable] = set()
    for variable in variables:
        if variable in seen:
            raise subject.error(f"Duplicated {table} attribute entry for '{subject.pool[variable[2]][1]}'")
        seen.add(variable)
    return seen
