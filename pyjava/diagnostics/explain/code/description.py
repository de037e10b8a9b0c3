"""A class file as the data of an answer."""

from __future__ import annotations

from struct import iter_unpack
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.code.origins import python_with_origins
from pyjava.diagnostics.explain.listing import Listing, exact_constant, exact_instruction
from pyjava.diagnostics.explain.names import dotted, member_text
from pyjava.vm.classfile import model
from pyjava.vm.classfile.descriptors import source_name
from pyjava.vm.classfile.model import ClassFile, Code, unpack_attributes
from pyjava.vm.tier1.translate import Translation

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.output import Answer
    from pyjava.diagnostics.explain.sources import Source

_TAGS = {
    model.UTF8: "Utf8", model.INTEGER: "Integer", model.FLOAT: "Float", model.LONG: "Long", model.DOUBLE: "Double",
    model.CLASS: "Class", model.STRING: "String", model.FIELDREF: "Fieldref", model.METHODREF: "Methodref",
    model.INTERFACE_METHODREF: "InterfaceMethodref", model.NAME_AND_TYPE: "NameAndType",
    model.METHOD_HANDLE: "MethodHandle", model.METHOD_TYPE: "MethodType", model.DYNAMIC: "Dynamic",
    model.INVOKE_DYNAMIC: "InvokeDynamic", model.MODULE: "Module", model.PACKAGE: "Package",
}  # fmt: skip
_LISTS_OF_A_METHOD = ("bytecode", "python", "python_offsets", "instructions", "source_lines", "handlers", "variables")


def describe(file: ClassFile, origin: str, source: Source | None) -> Answer:
    return {
        "class": dotted(file.name),
        "source": origin,
        "source_file": file.attributes.get("SourceFile"),
        "source_file_path": source and source.path,
        "version": f"{file.major_version}.{file.minor_version}",
        "supertypes": [dotted(each) for each in (file.super_name, *file.interface_names) if each],
        "constant_pool": [
            {"index": index, "tag": _TAGS[entry[0]], "value": exact_constant(file, index)}
            for index, entry in enumerate(file.pool)
            if entry[0] in _TAGS
        ],
        "fields": [member_text(name, descriptor, flags) for flags, name, descriptor, _ in file.fields],
        "methods": [_describe_method(file, index, source) for index in range(len(file.methods))],
    }


def _describe_method(file: ClassFile, index: int, source: Source | None) -> Answer:
    flags, name, descriptor, packed = file.methods[index]
    answer: Answer = {"method": member_text(name, descriptor, flags), "max_stack": None, "max_locals": None}
    answer |= {key: [] for key in _LISTS_OF_A_METHOD}
    if parts := unpack_attributes(packed).get("Code"):
        code = Code(*parts)
        answer |= {"max_stack": code.max_stack, "max_locals": code.max_locals}
        try:
            listing = Listing(file, code)
            answer["bytecode"] = _exact_bytecode(listing, code)
            answer |= _describe_code(listing, code, source)
            answer["python"], answer["python_offsets"] = python_with_origins(Translation(file, index), code)
        except Exception:  # the class has not been verified
            answer["python"], answer["python_offsets"] = ["# this code is not valid"], [None]
    return answer


def _exact_bytecode(listing: Listing, code: Code) -> list[str]:
    return [f"{at:3} {exact_instruction(listing.file, *rest)}" for at, *rest in listing.instructions] + [
        f"from {start} to {end}, catch {exact_constant(listing.file, caught) if caught else 'any'} at {handler}"
        for start, end, handler, caught in code.handlers
    ]


def _describe_code(listing: Listing, code: Code, source: Source | None) -> Answer:
    line_from = dict(reversed(list(iter_unpack(">HH", code.line_numbers))))  # the first entry for an offset counts
    instructions, line = [], None
    for instruction in listing.instructions:
        line = line_from.get(instruction[0], line)
        instructions.append({"offset": instruction[0], "line": line, "text": listing.text(instruction, True)})
    quoted = {number: source and source.line(number) for number in sorted(line_from.values())}
    return {
        "instructions": instructions,
        "source_lines": [{"line": number, "text": text} for number, text in quoted.items() if text],
        "handlers": [
            {"start": start, "end": end, "handler": handler, "catches": _class_name(listing.file, caught)}
            for start, end, handler, caught in code.handlers
        ],
        "variables": [
            {"slot": slot, "name": name, "type": source_name(descriptor), "start": start, "end": end}
            for start, end, name, descriptor, slot in sorted(listing.variables, key=lambda each: (each.slot, each))
        ],
    }


def _class_name(file: ClassFile, index: int) -> str | None:
    return dotted(exact_constant(file, index)) if index else None
