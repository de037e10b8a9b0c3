"""The fields and methods of a class in one VM."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.vm.classfile.descriptors import source_signature
from pyjava.vm.classfile.model import ACC_STATIC, Attributes, Code, MemberInfo, unpack_attributes

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.classes.java_class import JavaClass

# A method as Python calls it: one argument for the receiver, if any, and one for each parameter.
Function = Callable[..., Any]


class Field:
    """A static field keeps its own `value`. An instance field is the attribute `slot` of each object."""

    __slots__ = ("descriptor", "flags", "index", "name", "owner", "packed", "slot", "value")

    slot: str
    value: Any

    def __init__(self, owner: JavaClass, index: int, info: MemberInfo) -> None:
        self.owner = owner
        self.index = index  # among the fields of its class file
        self.flags, self.name, self.descriptor, self.packed = info

    def __repr__(self) -> str:
        return f"<field {self.owner.java_name}.{self.name}>"

    @property
    def is_static(self) -> bool:
        return self.flags & ACC_STATIC != 0

    @property
    def attributes(self) -> Attributes:
        return unpack_attributes(self.packed)


class Method:
    __slots__ = (
        "__weakref__", "descriptor", "flags", "function", "index", "name", "owner", "packed", "pool", "record", "slot",
    )  # fmt: skip

    def __init__(self, pool: ConstantPool, index: int, info: MemberInfo) -> None:
        self.owner: JavaClass = pool.owner
        self.pool = pool  # the one that its code refers to
        self.index = index  # among the methods of its class file
        self.slot = index  # among the methods of its class, whatever redefinition does
        self.flags, self.name, self.descriptor, self.packed = info
        self.function: Function | None = None
        self.record: Any = None  # tier 2's, once that has met it

    def __repr__(self) -> str:
        return f"<method {self.owner.java_name}.{self.signature}>"

    def entry(self) -> Function:
        """The function to call now. Do not keep it: compilation and redefinition replace it."""
        return self.function or self.owner.vm.execution.bind(self)

    @property
    def signature(self) -> str:
        return self.name + self.descriptor

    @property
    def is_static(self) -> bool:
        return self.flags & ACC_STATIC != 0

    @property
    def attributes(self) -> Attributes:
        """Unpacked anew at each use, as is `code`."""
        return unpack_attributes(self.packed)

    @property
    def code(self) -> Code | None:
        code = self.attributes.get("Code")
        return Code(*code) if code else None

    @property
    def source_signature(self) -> str:
        return source_signature(f"{self.owner.java_name}.{self.name}", self.descriptor)

    def is_annotated(self, annotation: str) -> bool:
        """Whether it carries one of the library's marker annotations, which count only in the library's own code."""
        attribute = self.attributes.get("RuntimeVisibleAnnotations") if self.owner.loader.is_privileged else None
        if not attribute:
            return False
        # A marker is its type's index and an element count of zero.
        indices = (int.from_bytes(attribute[at : at + 2]) for at in range(2, len(attribute) - 3)
                   if attribute[at + 2 : at + 4] == b"\0\0")  # fmt: skip
        entries = self.pool.entries
        return any(0 < index < len(entries) and entries[index][-1] == annotation for index in indices)
