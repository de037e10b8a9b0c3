"""A parsed class file, as plain data that `marshal` can store. It depends on no loader and no VM."""

from __future__ import annotations

import marshal
from typing import Any, NamedTuple

# Constant pool tags (JVMS 4.4), each with the shape of its entry in `ClassFile.pool`.
UNUSABLE = 0  # (tag,): slot 0, and the slot after a long or double
UTF8 = 1  # (tag, text)
INTEGER = 3  # (tag, value)
FLOAT = 4  # (tag, value)
LONG = 5  # (tag, value)
DOUBLE = 6  # (tag, value)
CLASS = 7  # (tag, internal name or array descriptor)
STRING = 8  # (tag, text)
FIELDREF = 9  # (tag, class index, name, descriptor)
METHODREF = 10  # (tag, class index, name, descriptor)
INTERFACE_METHODREF = 11  # (tag, class index, name, descriptor)
NAME_AND_TYPE = 12  # (tag, name, descriptor)
METHOD_HANDLE = 15  # (tag, reference kind, member index)
METHOD_TYPE = 16  # (tag, descriptor)
DYNAMIC = 17  # (tag, bootstrap method index, name, descriptor)
INVOKE_DYNAMIC = 18  # (tag, bootstrap method index, name, descriptor)
MODULE = 19  # (tag, name)
PACKAGE = 20  # (tag, name)

# Access flags (JVMS tables 4.1-B, 4.5-A and 4.6-A).
ACC_PUBLIC = 0x0001
ACC_PRIVATE = 0x0002
ACC_PROTECTED = 0x0004
ACC_STATIC = 0x0008
ACC_FINAL = 0x0010
ACC_SUPER = ACC_SYNCHRONIZED = 0x0020
ACC_VOLATILE = ACC_BRIDGE = 0x0040
ACC_TRANSIENT = ACC_VARARGS = 0x0080
ACC_NATIVE = 0x0100
ACC_INTERFACE = 0x0200
ACC_ABSTRACT = 0x0400
ACC_STRICT = 0x0800
ACC_SYNTHETIC = 0x1000
ACC_ANNOTATION = 0x2000
ACC_ENUM = 0x4000
ACC_MODULE = 0x8000

# Limits of the format (JVMS 4.11).
MAX_DIMENSIONS = 255
MAX_CODE_LENGTH = 65535

VERSION_OFFSET = 44  # a class file's major version is its release plus this

PoolEntry = tuple[Any, ...]

# Known attributes by name (JVMS 4.7). Those not listed here stay raw bytes, annotations among them.
#   ConstantValue: pool index                 Code: the fields of `Code`, as a tuple
#   SourceFile, Signature: text               Exceptions, NestMembers, PermittedSubclasses: (class index, ...)
#   NestHost: class index                     EnclosingMethod: (class index, name-and-type index)
#   InnerClasses: ((inner class index, outer class index, simple name or None, flags), ...)
#   BootstrapMethods: ((method handle index, (argument index, ...)), ...)
#   MethodParameters: ((name index, flags), ...)
#   Record: ((name, descriptor, attributes), ...)
Attributes = dict[str, Any]

# (flags, name, descriptor, packed attributes). Most members are never looked into, so their attributes stay packed.
MemberInfo = tuple[int, str, str, bytes]


def pack_attributes(attributes: Attributes) -> bytes:
    return marshal.dumps(attributes) if attributes else b""


def unpack_attributes(packed: bytes) -> Attributes:
    return marshal.loads(packed) if packed else {}


class Code(NamedTuple):
    """The Code attribute (JVMS 4.7.3)."""

    max_stack: int
    max_locals: int
    bytecode: bytes
    handlers: tuple[tuple[int, int, int, int], ...]  # (start, end, handler, class index or 0)
    line_numbers: bytes  # the entries of every LineNumberTable, joined, without their counts
    local_variables: bytes  # the same for LocalVariableTable
    stack_map: bytes | None  # the whole StackMapTable
    local_variable_types: bytes = b""  # as `local_variables`, for LocalVariableTypeTable


class ClassFile(NamedTuple):
    """The ClassFile structure (JVMS 4.1). `marshal.dumps(tuple(class_file))` stores it."""

    minor_version: int
    major_version: int
    pool: tuple[PoolEntry, ...]
    flags: int
    this_index: int
    name: str
    super_name: str | None
    interface_names: tuple[str, ...]
    fields: tuple[MemberInfo, ...]
    methods: tuple[MemberInfo, ...]
    attributes: Attributes


class ClassFileError(Exception):
    """A class file is refused. `error_class` is the internal name of the LinkageError that reports it."""

    def __init__(self, message: str, error_class: str = "java/lang/ClassFormatError") -> None:
        super().__init__(message)
        self.message = message
        self.error_class = error_class
