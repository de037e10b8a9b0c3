"""What ties a Python frame to the Java method that it runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classfile.bytecode import line_at
from pyjava.vm.classfile.model import ACC_SYNCHRONIZED, Code, unpack_attributes
from pyjava.vm.classfile.opcodes import OPCODES
from pyjava.vm.host.code import CodeObject
from pyjava.vm.host.frames import JavaCode
from pyjava.vm.ir.variables import LOCK, local_variable
from pyjava.vm.well_known import HIDDEN_METHOD

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.classes.members import Method
    from pyjava.vm.ir.names import Form

NATIVE_LINE = -2  # as StackTraceElement has it


class Body(JavaCode):
    """One version of a method's code. Frames keep theirs when the method is redefined."""

    __slots__ = (
        "_handlers", "_is_hidden", "_lines", "array_operands", "form", "index", "method", "names", "packed", "pool",
        "roots",
    )  # fmt: skip

    def __init__(
        self,
        version: Method | Body,
        code: CodeObject,
        offsets: tuple[int, ...] = (),
        names: tuple[str, ...] = (),
        array_operands: dict[int, tuple[str, str | int]] | None = None,
        form: Form = "plain",
    ) -> None:
        """It belongs to the method as that is now, or to the same version as another body."""
        super().__init__(code, offsets)
        self.method: Method = version.method if isinstance(version, Body) else version
        self.pool: ConstantPool = version.pool
        self.index: int = version.index
        self.packed: bytes = version.packed
        self.form = form
        self.names = names  # as generated, before any was linked
        self.array_operands = array_operands or {}  # by offset: the array's variable, and the index or its variable
        self.roots: dict[int, tuple[set[str], set[str]] | None] = {}  # by offset, as collections ask
        self._lines: dict[int, int] = {}
        self._handlers: tuple[tuple[int, int, int, int], ...] | None = None
        self._is_hidden: bool | None = None

    @property
    def java_code(self) -> Code | None:
        code = unpack_attributes(self.packed).get("Code")
        return Code(*code) if code else None

    @property
    def handlers(self) -> tuple[tuple[int, int, int, int], ...]:
        """Its exception table. An intrinsic has none, whatever its bytecode has."""
        if self._handlers is None:
            code = self.java_code if self.offsets else None
            self._handlers = code.handlers if code else ()
        return self._handlers

    @property
    def is_hidden(self) -> bool:
        """Whether stack traces leave it out."""
        if self._is_hidden is None:
            self._is_hidden = self.method.owner.is_hidden or self.method.is_annotated(HIDDEN_METHOD)
        return self._is_hidden

    def line_at(self, offset: int) -> int:
        if offset not in self._lines:
            code = self.java_code
            self._lines[offset] = line_at(code, offset) if code else NATIVE_LINE
        return self._lines[offset]

    def lock_variables(self, offset: int) -> list[str]:
        code = self.java_code
        return lock_variables(code, self.method.flags, offset) if code else []


def lock_variables(code: Code, flags: int, offset: int) -> list[str]:
    """The variables whose monitors are held there, innermost first. The handler that would exit one names it."""
    names = []
    for start, end, handler, _ in code.handlers:
        if start <= offset < end and not start <= handler < end:
            at = handler + (2 if OPCODES[code.bytecode[handler]].name == "astore" else 1)
            if at + 2 >= len(code.bytecode) or code.bytecode[at] >= len(OPCODES):
                continue
            load, _, number = OPCODES[code.bytecode[at]].name.partition("_")
            if load == "aload" and OPCODES[code.bytecode[at + (1 if number else 2)]].name == "monitorexit":
                names.append(local_variable("A", int(number or code.bytecode[at + 1])))
    return [*names, LOCK] if flags & ACC_SYNCHRONIZED else names


JavaFrame = tuple[Body, int]  # a method's body, and the bytecode offset that it has reached
