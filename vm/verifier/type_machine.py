"""An abstract machine that runs a method on types instead of values.

The rules for the instructions are written against it. Type checking and type inference each say how control flow
is followed.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from pyjava.vm.classfile.model import ACC_STATIC, ClassFile, Code, MemberInfo, PoolEntry
from pyjava.vm.verifier.errors import Fault, TypeFrame, VerificationError, type_fault
from pyjava.vm.verifier.instructions import mnemonic_at
from pyjava.vm.verifier.questions import VerificationContext
from pyjava.vm.verifier.verification_types import (
    DOUBLE,
    DOUBLE_SECOND,
    FIRST_HALF,
    FLOAT,
    INT,
    LONG,
    LONG_SECOND,
    OBJECT,
    SECOND_HALF,
    TOP,
    UNINITIALIZED,
    UNINITIALIZED_THIS,
    Type,
    Types,
    describe,
    is_reference,
    is_return_address,
    signature_of,
)

# A few bytes of a class file can stand for a frame of 65,535 slots, so the work on one method is limited. The unit
# is one slot of a stored frame. Methods from real compilers need a small fraction of this.
WORK_LIMIT = 30_000_000

BAD_OPERAND = "Bad type on operand stack"
_NOT_AN_OBJECT = "Expecting to find object/array on stack"
_SPLIT = "Attempt to split long or double on the stack"
_PRIMITIVE_NAMES: dict[Type, str] = {
    INT: "integer",
    FLOAT: "float",
    LONG: "long",
    LONG_SECOND: "long",
    DOUBLE: "double",
    DOUBLE_SECOND: "double",
}


class Subject(NamedTuple):
    """The class under verification."""

    class_file: ClassFile
    context: VerificationContext
    declared_fields: frozenset[tuple[str, str]]  # names and descriptors


class TypeMachine:
    """One method, and the frame at the instruction being examined."""

    infers = False
    knows_types = True

    def __init__(self, subject: Subject, method: MemberInfo, code: Code) -> None:
        self.class_file, self.context, self.declared_fields = subject
        self.class_name = self.class_file.name
        self.pool = self.class_file.pool
        flags, self.name, self.descriptor, _ = method
        self.code = code
        self.bytecode = code.bytecode
        self.offsets: dict[int, int] = {}  # from each instruction to the one after it
        self.pc = 0
        self.stack: list[Type] = []
        parameters, self.result = signature_of(self.descriptor)
        self.this_uninitialized = self.name == "<init>" and self.class_name != OBJECT
        this = UNINITIALIZED_THIS if self.this_uninitialized else self.class_name
        self.locals: list[Type] = [*parameters] if flags & ACC_STATIC else [this, *parameters]  # the rest are TOP
        self.falls_through = True
        self._work = 0

    # What the two verifiers do in their own ways.

    def is_assignable(self, value: Type, target: Type) -> bool:
        raise NotImplementedError

    def jump(self, target: int) -> None:
        """Control may pass to `target` with the current frame."""
        raise NotImplementedError

    def call_subroutine(self, target: int) -> None:
        raise NotImplementedError

    def leave_subroutine(self, index: int) -> None:
        raise NotImplementedError

    # The operand stack.

    def replace(self, operands: Types, results: Types) -> None:
        """Pop an instruction's own operands, the last first, and push its results."""
        stack = self.stack
        for expected in reversed(operands):
            if stack and stack[-1] == expected:
                del stack[-1]
                continue
            try:
                self.pop(expected)
            except Fault:
                if expected in FIRST_HALF and not self.infers:  # where both halves are wrong, HotSpot names the first
                    self.pop(FIRST_HALF[expected])
                raise
        stack += results

    def pop_values(self, types: Types, inferred: str = "") -> None:
        """Pop what a descriptor asks for. `inferred` is how type inference words a value of the wrong class."""
        stack = self.stack
        for expected in reversed(types):
            if stack and stack[-1] == expected:
                del stack[-1]
            else:
                self.pop(expected, inferred)

    def pop(self, expected: Type, inferred: str = "") -> Type:
        actual = self.pop_any()
        if actual != expected and not self.is_assignable(actual, expected):
            if expected in _PRIMITIVE_NAMES:
                inferred = f"Expecting to find {_PRIMITIVE_NAMES[expected]} on stack"
            elif not isinstance(actual, str):
                inferred = _NOT_AN_OBJECT
            raise type_fault(BAD_OPERAND, self.popped(actual), describe(expected), inferred=inferred)
        return actual

    def pop_any(self) -> Type:
        if not self.stack:
            inferred = "Unable to pop operand off an empty stack"
            raise Fault("Operand stack underflow", "Attempt to pop empty stack.", inferred=inferred, shows_frame=True)
        return self.stack.pop()

    def pop_reference(self, inferred: str = _NOT_AN_OBJECT) -> Type:
        """Initialised or not."""
        actual = self.pop_any()
        if not is_reference(actual):
            raise type_fault(BAD_OPERAND, self.popped(actual), "reference type", inferred=inferred)
        return actual

    def pop_slots(self, count: int) -> Types:
        """One or two slots of any type, provided that no long or double is cut in half."""
        if count == 1:
            actual = self.pop_any()
            if self._is_not_category_1(actual):
                raise type_fault(BAD_OPERAND, self.popped(actual), "category1 type", inferred=_SPLIT)
            return (actual,)
        last = self.pop_any()
        if last in FIRST_HALF:
            return self.pop(FIRST_HALF[last]), last
        if self._is_not_category_1(last):
            raise type_fault(f"{BAD_OPERAND} in {self.mnemonic(self.pc)}", self.popped(last), inferred=_SPLIT)
        return *self.pop_slots(1), last

    def _is_not_category_1(self, type_: Type) -> bool:
        return type_ in FIRST_HALF or type_ in SECOND_HALF or (type_ == TOP and not self.infers)

    def popped(self, type_: Type) -> str:
        """Describe the type that was just popped."""
        return f"{describe(type_)} (current frame, stack[{len(self.stack)}])"

    def overflow(self) -> Fault:
        reason = "Exceeded max stack size."
        return Fault("Operand stack overflow", reason, inferred="Stack size too large", shows_frame=True)

    # The local variables.

    def load(self, index: int, types: Types) -> None:
        """Check that the variable holds this primitive."""
        locals_ = self.locals
        for slot, expected in enumerate(types, index):
            if slot >= len(locals_) or locals_[slot] != expected:
                raise self._bad_local(index, len(types), slot, describe(expected))

    def load_reference(self, index: int) -> Type:
        actual = self.locals[index] if index < len(self.locals) else TOP
        if isinstance(actual, str) or is_reference(actual):
            return actual
        raise self._bad_local(index, 1, index, "reference type")

    def _bad_local(self, index: int, size: int, slot: int, expected: str) -> Fault:
        register = f"register {index}" if size == 1 else f"register pair {index}/{index + 1}"
        actual = self.locals[slot] if slot < len(self.locals) else TOP
        if index + size > len(self.locals):
            inferred = f"Accessing value from uninitialized {register}"
            if size == 2 or index >= self.code.max_locals:
                problem = "Local variable table overflow" if size == 1 else "get long/double overflows locals"
                return Fault(problem, f"Local index {index} is invalid", inferred=inferred)
        elif size == 1 and is_return_address(actual):
            inferred = f"Cannot load return address from {register}"
        else:
            inferred = f"{register.capitalize()} contains wrong type"
        origin = f"{describe(actual)} (current frame, locals[{slot}])"
        return type_fault("Bad local variable type", origin, expected, inferred=inferred)

    def store(self, index: int, types: Types) -> None:
        locals_ = self.locals
        end = index + len(types)
        if end > self.code.max_locals:
            raise Fault("Local variable table overflow", f"Local index {index} is invalid")
        if end > len(locals_):
            locals_ += [TOP] * (end - len(locals_))
        # Overwriting one half of a long or double spoils the other. Inference only notices that at the next load.
        if index and locals_[index - 1] in SECOND_HALF and not self.infers:
            locals_[index - 1] = TOP
        if end < len(locals_) and locals_[end] in FIRST_HALF and not self.infers:
            locals_[end] = TOP
        locals_[index:end] = types

    def store_reference(self, index: int) -> None:
        self.store(index, (self.pop_reference(),))

    # Objects under construction (JVMS 4.10.1.9, new and invokespecial).

    def create(self) -> None:
        self.stack.append(UNINITIALIZED + self.pc)

    def initialize(self, uninitialized: Type, class_name: str) -> None:
        """A constructor was called: every copy of its receiver is now an ordinary object."""
        self.spend((len(self.locals) + len(self.stack)) // 8)
        for types in (self.locals, self.stack):
            if uninitialized in types:
                types[:] = [class_name if type_ == uninitialized else type_ for type_ in types]
        if uninitialized == UNINITIALIZED_THIS:
            self.this_uninitialized = False

    def return_value(self, value: Type | None) -> None:
        inferred = "Wrong return type in function"
        if value is None:
            if self.this_uninitialized:
                problem = "Constructor must call super() or this()"
                raise Fault(f"{problem} before return", inferred=problem)
            if self.result:
                raise Fault("Method expects a return value", inferred=inferred)
        elif not self.result or not self.is_assignable(value, self.result[0]):
            problem = "Bad return type" if self.result else "Method does not expect a return value"
            expected = f"{describe(self.result[0] if self.result else TOP)} (from method signature)"
            raise type_fault(problem, self.popped(value), expected, inferred=inferred)

    # The class's own data.

    def constant(self, index: int, *tags: int) -> PoolEntry:
        pool = self.pool
        if index < len(pool) and pool[index][0] in tags:
            return pool[index]
        raise self.bad_constant(index)

    def bad_constant(self, index: int) -> Fault:
        where = f"{index} in class {self.class_name.replace('/', '.')}"
        if 0 < index < len(self.pool):
            problem, inferred = f"Illegal type at constant pool entry {where}", "Illegal type in constant pool"
        else:
            problem, inferred = f"Illegal constant pool index {where}", "Illegal constant pool index"
        return Fault(problem, f"Constant pool index {index} is invalid", inferred=inferred)

    def from_pool(self, type_: Type, pc: int) -> str:
        """Describe the type that the instruction at `pc` names."""
        return f"{describe(type_)} (constant pool {int.from_bytes(self.bytecode[pc + 1 : pc + 3])})"

    def mnemonic(self, offset: int) -> str:
        return mnemonic_at(self.bytecode, offset)

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > WORK_LIMIT:
            raise Fault("Method is too complex to verify", "Its frames take more work than the verifier allows")

    def frame(self) -> TypeFrame:
        return TypeFrame(self.pc, tuple(self.locals), tuple(self.stack), self.this_uninitialized)

    def error(self, message: str, fault: Fault, problem: str) -> VerificationError:
        return VerificationError(
            message,
            class_name=self.class_name,
            method_name=self.name,
            descriptor=self.descriptor,
            offset=self.pc if fault.offset is None else fault.offset,
            problem=problem,
            reason=fault.reason,
            current_frame=fault.current_frame,
            stack_map_frame=fault.stack_map_frame,
        )


Rule = Callable[[TypeMachine, int], None]
