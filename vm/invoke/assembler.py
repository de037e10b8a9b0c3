"""Assembling the hidden classes that the VM links call sites to.

They are real bytecode, so that both tiers treat them as any other class. What they refer to is resolved as it is
assembled, with the access rights of the class that holds the call site.
"""

from __future__ import annotations

import marshal
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.derivation import derive_hidden_class
from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.classes.java_class import LINKED
from pyjava.vm.classes.linking import link_class
from pyjava.vm.classes.resolution import look_up_method
from pyjava.vm.classfile import model
from pyjava.vm.classfile.descriptors import KINDS, slot_count, split_method_descriptor
from pyjava.vm.classfile.opcodes import BY_NAME

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field, Method

_VERSION = 52  # the last in which any method of a class may set its final fields
_CLASS_FLAGS = model.ACC_FINAL | model.ACC_SUPER | model.ACC_SYNTHETIC
_THIS = 1
_PREFIXES = {"I": "i", "J": "l", "F": "f", "D": "d", "A": "a", "V": ""}
_STABLE_MARSHAL_VERSION = 2  # later ones write equal data differently, by its reference counts


def _prefix(descriptor: str) -> str:
    return _PREFIXES[KINDS[descriptor[0]]]


class ClassAssembler:
    def __init__(self, host: JavaClass, interfaces: list[JavaClass], superclass: JavaClass | None = None) -> None:
        self.host = host
        self.super_name = superclass.name if superclass else "java/lang/Object"
        self.interfaces = interfaces
        self.entries: list[model.PoolEntry] = [(model.UNUSABLE,), (model.CLASS, "$Generated")]
        self.indices: dict[object, int] = {}
        self.resolved: dict[int, JavaClass | Field | Method] = {}
        self.fields: list[model.MemberInfo] = []
        self.methods: list[MethodAssembler] = []

    def constant(self, *entry: Any) -> int:
        if entry not in self.indices:
            self.indices[entry] = len(self.entries)
            self.entries.append(entry)
        return self.indices[entry]

    def _reference(self, target: JavaClass | Field | Method, *entry: Any) -> int:
        if target not in self.indices:
            index = self.indices[target] = len(self.entries)
            self.entries.append(entry)
            self.resolved[index] = target
        return self.indices[target]

    def class_index(self, klass: JavaClass | None) -> int:
        """None is the class being assembled."""
        return self._reference(klass, model.CLASS, klass.name) if klass else _THIS

    def field_index(self, field: Field) -> int:
        return self._reference(field, model.FIELDREF, self.class_index(field.owner), field.name, field.descriptor)

    def method_index(self, method: Method, referenced: JavaClass) -> int:
        tag = model.INTERFACE_METHODREF if referenced.is_interface else model.METHODREF
        return self._reference(method, tag, self.class_index(referenced), method.name, method.descriptor)

    def add_field(self, flags: int, name: str, descriptor: str) -> int:
        """Gives the pool index of a reference to it."""
        self.fields.append((flags, name, descriptor, b""))
        return self.constant(model.FIELDREF, _THIS, name, descriptor)

    def add_method(self, flags: int, name: str, descriptor: str) -> MethodAssembler:
        self.methods.append(MethodAssembler(self, flags, name, descriptor))
        return self.methods[-1]

    def define(self, suffix: str) -> JavaClass:
        """Define and initialise the class, as a nestmate of its host, named by the host's name and `suffix`."""
        host = self.host
        file = model.ClassFile(
            0,
            _VERSION,
            tuple(self.entries),
            _CLASS_FLAGS,
            _THIS,
            self.entries[_THIS][1],
            self.super_name,
            tuple([each.name for each in self.interfaces]),
            tuple(self.fields),
            tuple([each.finish() for each in self.methods]),
            {},
        )
        record = host.vm.cache.by_content(marshal.dumps(tuple(file), _STABLE_MARSHAL_VERSION), "linked", lambda: file)
        name = "_".join(host.name.rsplit("+", 1)) if host.is_hidden else host.name
        # It lives as long as the call site, which is all that can run it.
        klass = derive_hidden_class(
            host, record, name=name + suffix, nestmate=True, protection_domain=host.protection_domain
        )
        klass.pool.resolved.update(self.resolved.items())
        for supertype in (klass.superclass or klass, *klass.interfaces):
            link_class(supertype)
        klass.state = LINKED  # the VM's own code needs no verification
        initialise_class(klass, "call site")
        return klass


class MethodAssembler:
    def __init__(self, klass: ClassAssembler, flags: int, name: str, descriptor: str) -> None:
        self.klass = klass
        self.vm = klass.host.vm
        self.header = (flags, name, descriptor)
        self.parameters, self.result = split_method_descriptor(descriptor)
        self.slots = [0 if flags & model.ACC_STATIC else 1]  # of each parameter, and then the first free one
        for parameter in self.parameters:
            self.slots.append(self.slots[-1] + slot_count(parameter))
        self.code = bytearray()

    def emit(self, name: str, operand: int | None = None) -> None:
        """An instruction with no operand, or with one of two bytes."""
        self.code.append(BY_NAME[name].code)
        if operand is not None:
            self.code += operand.to_bytes(2)

    def load(self, position: int) -> None:
        """Push a parameter."""
        self.code += bytes((BY_NAME[_prefix(self.parameters[position]) + "load"].code, self.slots[position]))

    def push(self, value: int | str) -> None:
        if isinstance(value, int) and -1 <= value <= 5:
            self.emit(f"iconst_{value:d}".replace("-", "m"))
        else:
            self.emit("ldc_w", self.klass.constant(model.STRING if isinstance(value, str) else model.INTEGER, value))

    def with_class(self, name: str, klass: JavaClass | None) -> None:
        self.emit(name, self.klass.class_index(klass))

    def invoke(self, instruction: str, method: Method, referenced: JavaClass) -> None:
        self.emit(instruction, self.klass.method_index(method, referenced))
        if instruction == "invokeinterface":
            self.code += bytes((1 + sum(map(slot_count, split_method_descriptor(method.descriptor)[0])), 0))

    def call(self, class_name: str, signature: str) -> None:
        """Call a method of a class of the boot loader."""
        klass = self.vm.classes.boot_class(class_name)
        method = look_up_method(klass, signature)
        assert method is not None
        instruction = (
            "invokestatic" if method.is_static else "invokespecial" if signature[0] == "<" else "invokevirtual"
        )
        self.invoke(instruction, method, klass)

    def jump(self, name: str) -> int:
        """A jump forwards, to where `land` is then called with the result."""
        self.emit(name, 0)
        return len(self.code) - 3

    def land(self, *jumps: int) -> None:
        for jump in jumps:
            self.code[jump + 1 : jump + 3] = (len(self.code) - jump).to_bytes(2, signed=True)

    def emit_return(self) -> None:
        self.emit(_prefix(self.result) + "return")

    def finish(self) -> model.MemberInfo:
        if self.header[0] & model.ACC_NATIVE:
            return (*self.header, b"")
        stack_bound = 2 * len(self.code)  # no instruction pushes more than two words
        code = model.Code(stack_bound, self.slots[-1], bytes(self.code), (), b"", b"", None)
        return (*self.header, marshal.dumps({"Code": tuple(code)}, _STABLE_MARSHAL_VERSION))
