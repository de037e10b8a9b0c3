"""From the bytes of a class file to the model: indices are followed, texts decoded and attributes read."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from io import BytesIO
from typing import Any

from pyjava.vm.classfile import format, model, modified_utf8
from pyjava.vm.classfile.field_types import UnknownTagError, read, reader
from pyjava.vm.classfile.model import (
    ACC_ABSTRACT,
    ACC_INTERFACE,
    ACC_STATIC,
    ACC_STRICT,
    ACC_SYNTHETIC,
    Attributes,
    ClassFile,
    ClassFileError,
    MemberInfo,
    PoolEntry,
    pack_attributes,
)

Pool = Sequence[PoolEntry]
RawAttributes = list[tuple[int, bytes]]
RawMember = tuple[int, int, int, RawAttributes]

# The flags that JVMS tables 4.1-B, 4.5-A, 4.6-A and 4.7.6-A assign. Other bits are ignored.
CLASS_FLAGS = 0x7631
FIELD_FLAGS = 0x50DF
METHOD_FLAGS = 0x1DFF
INNER_CLASS_FLAGS = 0x763F

_ANNOTATIONS = {"RuntimeVisibleAnnotations": 49, "RuntimeVisibleTypeAnnotations": 49}

# The attributes that have a meaning in each place, with the first version that gives it (JVMS table 4.7-C).
COMPONENT_ATTRIBUTES = {"Signature": 49, **_ANNOTATIONS}
_COMMON_ATTRIBUTES = {"Synthetic": 45, "Deprecated": 45, **COMPONENT_ATTRIBUTES}
FIELD_ATTRIBUTES = {"ConstantValue": 45, **_COMMON_ATTRIBUTES}
METHOD_ATTRIBUTES = {
    "Code": 45,
    "Exceptions": 45,
    "MethodParameters": 45,  # HotSpot reads it in every version
    "RuntimeVisibleParameterAnnotations": 49,
    "AnnotationDefault": 49,
    **_COMMON_ATTRIBUTES,
}
CLASS_ATTRIBUTES = {
    "SourceFile": 45,
    "SourceDebugExtension": 45,
    "InnerClasses": 45,
    "EnclosingMethod": 49,
    "BootstrapMethods": 51,
    "Module": 53,
    "ModulePackages": 53,
    "ModuleMainClass": 53,
    "NestHost": 55,
    "NestMembers": 55,
    "Record": 60,
    "PermittedSubclasses": 61,
    **_COMMON_ATTRIBUTES,
}

_NAMING_TAGS = frozenset({model.CLASS, model.STRING, model.METHOD_TYPE, model.MODULE, model.PACKAGE})
_MEMBER_TAGS = frozenset(
    {model.FIELDREF, model.METHODREF, model.INTERFACE_METHODREF, model.DYNAMIC, model.INVOKE_DYNAMIC}
)


def parse_class(data: bytes) -> ClassFile:
    """Parse trusted bytes, without the format checks of JVMS 4.8. `checks.parse_checked` is for all others."""
    try:
        (magic, minor, major), raw_pool, declaration, body = read(format.class_file, BytesIO(data))
        if magic != format.MAGIC:
            raise ClassFileError(f"Incompatible magic value {magic} in class file")
        return ClassBuilder(minor, major, resolve_pool(raw_pool)).class_file(declaration, body)
    except struct.error:
        raise ClassFileError("Truncated class file") from None
    except (UnknownTagError, LookupError, TypeError, ValueError):
        raise ClassFileError("Malformed constant pool or constant pool index in class file") from None


def resolve_pool(raw: Pool, decode: Callable[[bytes], str] = modified_utf8.decode) -> tuple[PoolEntry, ...]:
    """Give each entry the shape that the model describes, with texts in place of their indices."""
    utf8, name_and_type = model.UTF8, model.NAME_AND_TYPE
    pool = [(utf8, decode(entry[1])) if entry[0] == utf8 else entry for entry in raw]
    for index, entry in enumerate(raw):
        tag = entry[0]
        if tag == utf8:
            continue
        if tag == name_and_type:
            pool[index] = (tag, pool[entry[1]][1], pool[entry[2]][1])
        elif tag in _MEMBER_TAGS:
            _, name, descriptor = raw[entry[2]]
            pool[index] = (tag, entry[1], pool[name][1], pool[descriptor][1])
        elif tag in _NAMING_TAGS:
            pool[index] = (tag, pool[entry[1]][1])
    return tuple(pool)


def class_flags(flags: int, major: int) -> int:
    """Old compilers left ACC_ABSTRACT off interfaces."""
    return flags | ACC_ABSTRACT if flags & ACC_INTERFACE and major < 50 else flags


def method_flags(flags: int, name: str, major: int) -> int:
    """A class initialiser's other flags are ignored (JVMS 4.6), and before version 51 it is always static."""
    if name != "<clinit>":
        return flags & METHOD_FLAGS
    if major < 51:
        return ACC_STATIC
    return flags & (ACC_STATIC | ACC_STRICT if major <= 60 else ACC_STATIC)


class ClassBuilder:
    """Builds the model from the raw structures of `format`, once the constant pool is resolved."""

    def __init__(self, minor: int, major: int, pool: tuple[PoolEntry, ...]) -> None:
        self.minor = minor
        self.major = major
        self.pool = pool
        self.read_code = reader(format.code)

    def class_file(self, declaration: tuple[Any, ...], body: tuple[Any, ...]) -> ClassFile:
        flags, this_index, super_index, interfaces = declaration
        fields, methods, raw_attributes = body
        pool = self.pool
        attributes = self.attributes(raw_attributes, CLASS_ATTRIBUTES)
        flags &= CLASS_FLAGS | model.ACC_MODULE if self.major >= 53 else CLASS_FLAGS
        return ClassFile(
            self.minor,
            self.major,
            pool,
            class_flags(flags, self.major) | (ACC_SYNTHETIC if "Synthetic" in attributes else 0),
            this_index,
            pool[this_index][1],
            pool[super_index][1] if super_index else None,
            tuple([pool[index][1] for index in interfaces]),
            tuple(map(self.field, fields)),
            tuple(map(self.method, methods)),
            attributes,
        )

    def field(self, raw: RawMember) -> MemberInfo:
        flags, name, descriptor, raw_attributes = raw
        if not flags & ACC_STATIC:  # JVMS 4.7.2: only a static field has a constant value
            raw_attributes = [entry for entry in raw_attributes if self.pool[entry[0]][1] != "ConstantValue"]
        attributes = self.attributes(raw_attributes, FIELD_ATTRIBUTES)
        flags = flags & FIELD_FLAGS | (ACC_SYNTHETIC if "Synthetic" in attributes else 0)
        return flags, self.pool[name][1], self.pool[descriptor][1], pack_attributes(attributes)

    def method(self, raw: RawMember) -> MemberInfo:
        flags, name_index, descriptor, raw_attributes = raw
        name = self.pool[name_index][1]
        attributes = self.attributes(raw_attributes, METHOD_ATTRIBUTES)
        flags = method_flags(flags, name, self.major) | (ACC_SYNTHETIC if "Synthetic" in attributes else 0)
        return flags, name, self.pool[descriptor][1], pack_attributes(attributes)

    def attributes(self, raw: RawAttributes, known: dict[str, int]) -> Attributes:
        """Attributes with no meaning in this place and version are silently ignored (JVMS 4.7.1)."""
        attributes: Attributes = {}
        for name_index, info in raw:
            name = self.pool[name_index][1]
            if name in known and known[name] <= self.major:
                decode = _DECODERS.get(name)
                attributes[name] = decode(self, info) if decode else info
        return attributes

    def code(self, info: bytes) -> tuple[Any, ...]:
        return self.code_from(self.read_code(BytesIO(info), None))

    def code_from(self, raw: tuple[Any, ...]) -> tuple[Any, ...]:
        max_stack, max_locals, bytecode, handlers, attributes = raw
        line_numbers, local_variables, variable_types, stack_map = [], [], [], None
        for name_index, table in attributes:
            name = self.pool[name_index][1]
            if name == "LineNumberTable":
                line_numbers.append(table[2:])
            elif name == "LocalVariableTable":
                local_variables.append(table[2:])
            elif name == "LocalVariableTypeTable" and self.major >= 49:
                variable_types.append(table[2:])
            elif name == "StackMapTable" and self.major >= 50:
                stack_map = table or None
        lines, variables = b"".join(line_numbers), b"".join(local_variables)
        return max_stack, max_locals, bytecode, tuple(handlers), lines, variables, stack_map, b"".join(variable_types)

    def index(self, info: bytes) -> int:
        index: int = read(format.pool_index, BytesIO(info))
        return index

    def text(self, info: bytes) -> str:
        text: str = self.pool[self.index(info)][1]
        return text

    def class_indices(self, info: bytes) -> tuple[int, ...]:
        return tuple(read(format.class_indices, BytesIO(info)))

    def inner_classes(self, info: bytes) -> tuple[Any, ...]:
        return tuple(
            (inner, outer, self.pool[name][1] if name else None, class_flags(flags & INNER_CLASS_FLAGS, self.major))
            for inner, outer, name, flags in read(format.inner_classes, BytesIO(info))
        )

    def enclosing_method(self, info: bytes) -> tuple[int, ...]:
        return tuple(read(format.enclosing_method, BytesIO(info)))

    def bootstrap_methods(self, info: bytes) -> tuple[Any, ...]:
        return tuple((method, tuple(arguments)) for method, arguments in read(format.bootstrap_methods, BytesIO(info)))

    def method_parameters(self, info: bytes) -> tuple[Any, ...]:
        return tuple(read(format.method_parameters, BytesIO(info)))

    def record(self, info: bytes) -> tuple[Any, ...]:
        return tuple(
            (self.pool[name][1], self.pool[descriptor][1], self.attributes(attributes, COMPONENT_ATTRIBUTES))
            for name, descriptor, attributes in read(format.record, BytesIO(info))
        )


_DECODERS: dict[str, Callable[[ClassBuilder, bytes], Any]] = {
    "BootstrapMethods": ClassBuilder.bootstrap_methods,
    "Code": ClassBuilder.code,
    "ConstantValue": ClassBuilder.index,
    "EnclosingMethod": ClassBuilder.enclosing_method,
    "Exceptions": ClassBuilder.class_indices,
    "InnerClasses": ClassBuilder.inner_classes,
    "MethodParameters": ClassBuilder.method_parameters,
    "NestHost": ClassBuilder.index,
    "NestMembers": ClassBuilder.class_indices,
    "PermittedSubclasses": ClassBuilder.class_indices,
    "Record": ClassBuilder.record,
    "Signature": ClassBuilder.text,
    "SourceFile": ClassBuilder.text,
}
