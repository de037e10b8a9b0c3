"""What is in this class? Its constant pool, members and bytecode, beside the Python that pyjava makes of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.class_path import read_from_library
from pyjava.diagnostics.explain.drawing import Part, columns, facts, heading
from pyjava.diagnostics.explain.names import Names, dotted, member_text, source_of
from pyjava.diagnostics.explain.output import Answer, Output
from pyjava.diagnostics.explain.places import Place
from pyjava.vm import events
from pyjava.vm.classfile import model
from pyjava.vm.classfile.bytecode import decode
from pyjava.vm.classfile.model import ClassFile, Code, unpack_attributes
from pyjava.vm.tier1.translate import Translation

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classfile.opcodes import Opcode
    from pyjava.vm.image.home import JavaHome
    from pyjava.vm.machine import Machine

_TAGS = {
    model.UTF8: "Utf8", model.INTEGER: "Integer", model.FLOAT: "Float", model.LONG: "Long", model.DOUBLE: "Double",
    model.CLASS: "Class", model.STRING: "String", model.FIELDREF: "Fieldref", model.METHODREF: "Methodref",
    model.INTERFACE_METHODREF: "InterfaceMethodref", model.NAME_AND_TYPE: "NameAndType",
    model.METHOD_HANDLE: "MethodHandle", model.METHOD_TYPE: "MethodType", model.DYNAMIC: "Dynamic",
    model.INVOKE_DYNAMIC: "InvokeDynamic", model.MODULE: "Module", model.PACKAGE: "Package",
}  # fmt: skip
_USES_THE_POOL = frozenset(
    ("ldc", "getstatic", "putstatic", "getfield", "putfield", "invoke", "new", "anewarray", "multianewarray",
     "checkcast", "instanceof")
)  # fmt: skip


class Disassembly:
    """Shows each class as it is defined, so after any agent has changed it."""

    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        self.vm = vm
        self.names = names
        self.output = output
        self.has_shown_any = False

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.ClassLoaded):
            self.show_if_named(event.klass)
        elif isinstance(event, events.VmHalting) and not self.has_shown_any:
            _report_no_match(self.names, self.output)

    def show_if_named(self, klass: JavaClass) -> None:
        if self.names.match(klass.name):
            self.has_shown_any = True
            with self.vm.stack.extended():
                self.output.write("code", _describe(klass.pool.file, source_of(klass)), _draw)


def show_from_files(home: JavaHome, places: list[Place], names: Names, output: Output) -> int:
    found = [(place.parsed(name), place.name) for place in places for name in place.readers if names.match(name)]
    if not found:
        found = [
            (read_from_library(home, each.replace(".", "/")), "the class library") for each in names.text.split(",")
        ]
    for file, source in found:
        if file:
            output.write("code", _describe(file, source), _draw)
    if any(file for file, _ in found):
        return 0
    _report_no_match(names, output)
    return 1


def _report_no_match(names: Names, output: Output) -> None:
    answer = {"class": None, "names": names.text}
    output.write("code", answer, lambda plain: [heading(f"No valid class matches {plain['names']}")])


def _describe(file: ClassFile, source: str) -> Answer:
    return {
        "class": dotted(file.name),
        "source": source,
        "version": f"{file.major_version}.{file.minor_version}",
        "supertypes": [dotted(each) for each in (file.super_name, *file.interface_names) if each],
        "constant_pool": [
            {"index": index, "tag": _TAGS[entry[0]], "value": _constant(file, index)}
            for index, entry in enumerate(file.pool)
            if entry[0] in _TAGS
        ],
        "fields": [member_text(name, descriptor, flags) for flags, name, descriptor, _ in file.fields],
        "methods": [_describe_method(file, index) for index in range(len(file.methods))],
    }


def _constant(file: ClassFile, index: int) -> str:
    tag, *parts = file.pool[index]
    if tag in (model.FIELDREF, model.METHODREF, model.INTERFACE_METHODREF):
        return f"{file.pool[parts[0]][1]}.{parts[1]}:{parts[2]}"
    if tag == model.METHOD_HANDLE:
        return f"kind {parts[0]}, {_constant(file, parts[1])}"
    return f'"{parts[0]}"' if tag == model.STRING else ":".join(map(str, parts))


def _describe_method(file: ClassFile, index: int) -> Answer:
    flags, name, descriptor, packed = file.methods[index]
    answer: Answer = {"method": member_text(name, descriptor, flags), "bytecode": [], "python": []}
    if parts := unpack_attributes(packed).get("Code"):
        code = Code(*parts)
        try:
            answer["bytecode"] = [f"{at:3} {_instruction(file, *rest)}" for at, *rest in decode(code.bytecode)]
            answer["bytecode"] += [
                f"from {start} to {end}, catch {_constant(file, caught) if caught else 'any'} at {handler}"
                for start, end, handler, caught in code.handlers
            ]
            answer["python"] = Translation(file, index).source.splitlines()
        except Exception:  # the class has not been verified
            answer["python"] = ["# this code is not valid"]
    return answer


def _instruction(file: ClassFile, opcode: Opcode, operand: Any) -> str:
    if opcode.family in _USES_THE_POOL:
        index = operand if isinstance(operand, int) else operand[0]
        return f"{opcode.name} #{index} {_constant(file, index)}"
    if opcode.family == "switch":
        return f"{opcode.name} " + ", ".join([*(f"{key}: {at}" for key, at in operand[1]), f"default: {operand[0]}"])
    operands = operand if isinstance(operand, tuple) else (operand,)
    return " ".join([opcode.name, *map(str, operands if opcode.operands else ())])


def _draw(answer: Answer) -> Iterator[Part]:
    yield heading(answer["class"])
    labels = ("source", "version", "supertypes", "fields")
    yield facts((label, answer[label]) for label in labels)
    yield heading("\nConstant pool")
    yield columns(["#", "tag", "value"], (each.values() for each in answer["constant_pool"]), numeric=1)
    for method in answer["methods"]:
        yield heading("\n" + method["method"])
        if method["bytecode"]:
            yield columns(["bytecode", "Python"], [["\n".join(method[side]) for side in ("bytecode", "python")]])
