"""How the verifier says what is wrong."""

from __future__ import annotations

from typing import NamedTuple

from pyjava.vm.classfile.model import ClassFileError
from pyjava.vm.verifier.verification_types import Types

BAD_CODE = "Error exists in the bytecode"


class TypeFrame(NamedTuple):
    """The types of the local variables and the operand stack at one instruction."""

    offset: int
    locals: Types
    stack: Types
    this_uninitialized: bool


class VerificationError(ClassFileError):
    """A VerifyError. `message` is HotSpot's whole text, and the other attributes are its facts, for diagnostics."""

    def __init__(
        self,
        message: str,
        *,
        class_name: str,
        method_name: str,
        descriptor: str,
        offset: int,
        problem: str,
        reason: str,
        current_frame: TypeFrame | None = None,
        stack_map_frame: TypeFrame | None = None,
    ) -> None:
        super().__init__(message, "java/lang/VerifyError")
        self.class_name = class_name
        self.method_name = method_name
        self.descriptor = descriptor
        self.offset = offset
        self.problem = problem
        self.reason = reason
        self.current_frame = current_frame
        self.stack_map_frame = stack_map_frame


class Fault(Exception):
    """A broken rule, on its way to the verifier that knows the method and will word the error.

    HotSpot's two verifiers word the same fault differently: `problem` is for type checking, `inferred` for inference.
    """

    def __init__(
        self, problem: str, reason: str = BAD_CODE, *, inferred: str | None = None, shows_frame: bool = False
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.reason = reason
        self.inferred = inferred or problem
        self.shows_frame = shows_frame
        # Set where the fault is not about the current instruction and its incoming frame alone.
        self.offset: int | None = None
        self.current_frame: TypeFrame | None = None
        self.stack_map_frame: TypeFrame | None = None

    def at(self, offset: int) -> Fault:
        self.offset = offset
        return self


class FormatFault(Fault):
    """A fault that is reported as a ClassFormatError."""


def type_fault(problem: str, actual: str, expected: str | None = None, *, inferred: str | None = None) -> Fault:
    """`actual` and `expected` describe a type and where it comes from."""
    reason = f"Invalid type: {actual}" if expected is None else f"Type {actual} is not assignable to {expected}"
    return Fault(problem, reason, inferred=inferred, shows_frame="(current frame" in actual)
