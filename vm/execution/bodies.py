"""What ties a Python frame to the Java method that it runs."""

from __future__ import annotations

from types import CodeType
from typing import TYPE_CHECKING, Any

from pyjava.vm.classfile.bytecode import line_at
from pyjava.vm.classfile.model import Code, unpack_attributes
from pyjava.vm.well_known import HIDDEN_METHOD

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method

NATIVE_LINE = -2  # as StackTraceElement has it


class Body:
    """One version of a method's code. Frames keep theirs when the method is redefined."""

    __slots__ = (
        "_is_hidden", "_lines", "array_operands", "code", "frames", "index", "live_variables", "method", "names",
        "offsets", "packed", "pool",
    )  # fmt: skip

    def __init__(
        self,
        method: Method,
        code: CodeType,
        offsets: tuple[int, ...] = (),
        names: tuple[str, ...] = (),
        array_operands: dict[int, tuple[Any, Any]] | None = None,
    ) -> None:
        self.method = method
        self.pool = method.pool
        self.index = method.index
        self.packed = method.packed
        self.code = code
        self.offsets = offsets  # the bytecode offset for each line of `code`; empty for a native or an intrinsic
        self.names = names  # `co_names` as generated, before any was linked
        self.array_operands = array_operands or {}  # by offset: the array's variable, and the index or its variable
        self.live_variables: dict[int, set[str] | None] = {}  # by offset, as collections have needed them
        self.frames: dict[int, tuple[Body, int]] = {}  # by Python's instruction, as stack walks have met them
        self._lines: dict[int, int] = {}
        self._is_hidden: bool | None = None

    @property
    def java_code(self) -> Code | None:
        code = unpack_attributes(self.packed).get("Code")
        return Code(*code) if code else None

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


class Scope(dict[str, Any]):
    """The `__builtins__` of every function that counts as a Java frame, and the way from such a frame to its body."""

    __slots__ = ("bodies",)

    def __init__(self) -> None:
        self.bodies: dict[int, Body] = {}  # by the id of the code object
