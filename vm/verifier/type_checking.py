"""Verification by type checking (JVMS 4.10.1): one pass over the code, held against the frames that it declares."""

from __future__ import annotations

import struct

from pyjava.vm.classfile.descriptors import source_signature
from pyjava.vm.classfile.model import MAX_CODE_LENGTH, ClassFileError
from pyjava.vm.verifier.assignability import assignable_when_checking
from pyjava.vm.verifier.errors import Fault, FormatFault, TypeFrame, type_fault
from pyjava.vm.verifier.instructions import instruction_offsets
from pyjava.vm.verifier.report import detailed_message
from pyjava.vm.verifier.rules import RULES, STORES
from pyjava.vm.verifier.stack_map import read_frames
from pyjava.vm.verifier.type_machine import TypeMachine
from pyjava.vm.verifier.verification_types import THROWABLE, TOP, UNINITIALIZED_THIS, Type, Types, describe

_NO_FRAME = "Expected stackmap frame at this location."
_WORK_PER_COMPARISON = 16


class TypeChecker(TypeMachine):
    frames: dict[int, TypeFrame]
    _handlers: list[tuple[int, str]]  # those that cover the current instruction, with what they catch
    _handlers_accept: tuple[list[Type], bool] | None  # the locals and flag that they were last checked with

    def verify(self) -> None:
        try:
            self.offsets = instruction_offsets(self.bytecode)
            self._check_handler_table()
            self._check_local_variable_table()
            self.frames = read_frames(self)
            self._check_instructions()
        except FormatFault as fault:
            method = source_signature(f"{self.class_name.replace('/', '.')}.{self.name}", self.descriptor)
            raise ClassFileError(f"{fault.problem} in method '{method}'") from None
        except Fault as fault:
            message = detailed_message(self, fault, self.pc if fault.offset is None else fault.offset)
            raise self.error(message, fault, fault.problem) from None

    def is_assignable(self, value: Type, target: Type) -> bool:
        return assignable_when_checking(self.context, value, target)

    def _check_handler_table(self) -> None:
        for start, end, handler, catch_type in self.code.handlers:
            for name, offset in (("start_pc", start), ("end_pc", end), ("handler_pc", handler)):
                if offset not in self.offsets and offset != len(self.bytecode):
                    raise FormatFault(f"Illegal exception table {name} {offset}")
            if catch_type and not self.is_assignable(caught := self.pool[catch_type][1], THROWABLE):
                problem = f"Catch type is not a subclass of Throwable in exception handler {handler}"
                origin = f"{describe(caught)} (constant pool {catch_type})"
                raise type_fault(problem, origin, describe(THROWABLE)).at(handler)

    def _check_local_variable_table(self) -> None:
        for start, length in struct.iter_unpack(">HH6x", self.code.local_variables):
            if start not in self.offsets:
                raise FormatFault(f"Illegal local variable table start_pc {start}")
            if start + length not in self.offsets and start + length != len(self.bytecode):
                raise FormatFault(f"Illegal local variable table length {length}")

    def _check_instructions(self) -> None:
        bytecode, frames, stack, max_stack = self.bytecode, self.frames, self.stack, self.code.max_stack
        boundaries = {offset for handler in self.code.handlers for offset in handler[:2]}
        self._handlers = []
        for pc in self.offsets:
            self.pc = pc
            if pc in frames:
                self._enter(frames[pc])
            elif not self.falls_through:
                more_follow = max(frames, default=0) > pc
                raise Fault("Expecting a stack map frame", *([_NO_FRAME] if more_follow else []))
            if pc in boundaries:
                self._find_handlers()
            opcode = bytecode[pc]
            incoming = stack[:]
            try:
                # A handler sees the variables as they were before a store, and as they are after anything else.
                if not self._handlers:
                    RULES[opcode](self, pc)
                elif opcode in STORES:
                    self._check_handlers()
                    RULES[opcode](self, pc)
                else:
                    was_uninitialized = self.this_uninitialized
                    RULES[opcode](self, pc)
                    self._check_handlers(was_uninitialized)
                if len(stack) > max_stack:
                    raise self.overflow()
            except Fault as fault:
                if fault.shows_frame:
                    # As in HotSpot, the stack has its incoming depth, under whatever the instruction has pushed.
                    shown = [*stack[: len(incoming)], *incoming[len(stack) :]]
                    fault.current_frame = self.frame()._replace(stack=tuple(shown))
                raise
        if self.falls_through:
            raise Fault("Control flow falls through code end").at(len(bytecode))

    def _enter(self, frame: TypeFrame) -> None:
        """Continue with a declared frame."""
        if self.falls_through:
            problem = "Instruction type does not match stack map"
            self._match(frame, tuple(self.stack), self.this_uninitialized, problem, at_entry=True)
        _, self.locals[:], self.stack[:], self.this_uninitialized = frame
        self.falls_through = True
        self.spend(len(self.locals) // 8)

    def jump(self, target: int) -> None:
        if abs(target - self.pc) > MAX_CODE_LENGTH:
            problem = f"Illegal target of jump or branch (bci {self.pc} + offset {target - self.pc})"
            raise Fault(problem, "Invalid stackmap specification.", shows_frame=True).at(0)
        problem = "Inconsistent stackmap frames at branch target {}"
        self._match(self._frame_at(target), tuple(self.stack), self.this_uninitialized, problem)

    def call_subroutine(self, target: int) -> None:
        raise self._no_subroutines()

    def leave_subroutine(self, index: int) -> None:
        raise self._no_subroutines()

    def _no_subroutines(self) -> Fault:
        is_wide = self.mnemonic(self.pc) == "wide"
        return Fault("Bad wide instruction" if is_wide else f"Bad instruction: {self.bytecode[self.pc]:02x}")

    def initialize(self, uninitialized: Type, class_name: str) -> None:
        if self._handlers:  # the constructor may throw before it has done anything
            self._check_handlers(uninitialized == UNINITIALIZED_THIS)
        super().initialize(uninitialized, class_name)

    def _find_handlers(self) -> None:
        self.spend(len(self.code.handlers))
        self._handlers = [
            (handler, self.pool[catch_type][1] if catch_type else THROWABLE)
            for start, end, handler, catch_type in self.code.handlers
            if start <= self.pc < end
        ]
        self._handlers_accept = None

    def _check_handlers(self, was_uninitialized: bool = False) -> None:
        this_uninitialized = self.this_uninitialized or was_uninitialized
        self.spend(len(self.locals) // 32)
        if self._handlers_accept == (self.locals, this_uninitialized):
            return
        for handler, caught in self._handlers:
            problem = "Stack map does not match the one at exception handler {}"
            self._match(self._frame_at(handler), (caught,), this_uninitialized, problem, at_entry=True)
        self._handlers_accept = self.locals[:], this_uninitialized

    def _frame_at(self, target: int) -> TypeFrame:
        if target not in self.frames:
            raise Fault(f"Expecting a stackmap frame at branch target {target}", _NO_FRAME)
        return self.frames[target]

    def _match(
        self, target: TypeFrame, stack: Types, this_uninitialized: bool, problem: str, at_entry: bool = False
    ) -> None:
        """The current locals, with this stack and flag, must be assignable to a declared frame (JVMS 4.10.1.4)."""
        self.spend(_WORK_PER_COMPARISON + (len(target.locals) + len(stack)) // 4)
        if len(stack) != len(target.stack):
            reason: str | None = "Current frame's stack size doesn't match stackmap."
        else:
            locals_ = tuple(self.locals[: len(target.locals)])
            reason = self._difference("locals", locals_, target.locals) if locals_ != target.locals else None
            if reason is None and stack != target.stack:
                reason = self._difference("stack", stack, target.stack)
            if reason is None and this_uninitialized and not target.this_uninitialized:
                reason = "Current frame's flags are not assignable to stack map frame's."
        if reason is not None:
            fault = Fault(problem.format(target.offset), reason, shows_frame=not at_entry)
            fault.offset = target.offset if len(stack) == len(target.stack) else self.pc
            fault.current_frame = TypeFrame(self.pc, tuple(self.locals), stack, this_uninitialized)
            fault.stack_map_frame = target
            raise fault

    def _difference(self, part: str, actual: Types, declared: Types) -> str | None:
        for index, expected in enumerate(declared):
            found = actual[index] if index < len(actual) else TOP
            if found != expected and expected != TOP and not self.is_assignable(found, expected):
                return (
                    f"Type {describe(found)} (current frame, {part}[{index}]) is not assignable to "
                    f"{describe(expected)} (stack map, {part}[{index}])"
                )
        return None
