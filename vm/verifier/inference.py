"""Verification by type inference (JVMS 4.10.2), for class files from before stack maps.

Frames flow along every edge and are merged where edges meet, until nothing changes. Unreachable code gets no frame,
so only its operands are checked.
"""

from __future__ import annotations

from typing import NamedTuple

from pyjava.vm.classfile.model import ClassFileError, Code, MemberInfo
from pyjava.vm.verifier.assignability import assignable_when_inferring, merge
from pyjava.vm.verifier.errors import Fault, FormatFault
from pyjava.vm.verifier.instructions import instruction_offsets
from pyjava.vm.verifier.operands import OperandChecker
from pyjava.vm.verifier.rules import RULES
from pyjava.vm.verifier.type_machine import Subject, TypeMachine
from pyjava.vm.verifier.verification_types import (
    RETURN_ADDRESS,
    THROWABLE,
    TOP,
    UNINITIALIZED,
    Type,
    Types,
    is_new,
    is_return_address,
)

_WORK_PER_EDGE = 8

# The subroutines in progress, outermost first: each one's offset, and a bit for each variable that it has used.
Subroutines = tuple[tuple[int, int], ...]


class State(NamedTuple):
    locals: Types
    stack: Types
    this_uninitialized: bool
    subroutines: Subroutines


class TypeInferrer(TypeMachine):
    infers = True

    def __init__(self, subject: Subject, method: MemberInfo, code: Code) -> None:
        super().__init__(subject, method, code)
        self.subroutines: Subroutines = ()
        self._operands = OperandChecker(subject, method, code)
        self._states = {0: self._state()}
        self._changed = {0}
        self._returns: dict[int, int] = {}  # from each `jsr` to the one `ret` that ends its subroutine
        self._edges: list[tuple[int, State]] = []  # the jumps of the current instruction

    def verify(self) -> None:
        try:
            self.offsets = instruction_offsets(self.bytecode)
            self._operands.check(self.offsets)
            self._check_handler_table()
            self._find_fixed_point()
        except Fault as fault:
            message = f"(class: {self.class_name}, method: {self.name} signature: {self.descriptor}) {fault.inferred}"
            if isinstance(fault, FormatFault):
                raise ClassFileError(message) from None
            raise self.error(message, fault, fault.inferred) from None

    def is_assignable(self, value: Type, target: Type) -> bool:
        return assignable_when_inferring(self.context, value, target)

    def _check_handler_table(self) -> None:
        if self.code.handlers and not self.code.max_stack:
            raise self.overflow()
        for start, end, handler, catch_type in self.code.handlers:
            if start not in self.offsets or (end not in self.offsets and end != len(self.bytecode)):
                raise FormatFault("Illegal exception table range")
            if not handler or handler not in self.offsets:
                raise FormatFault("Illegal exception table handler")
            if catch_type and not self.is_assignable(self.pool[catch_type][1], THROWABLE):
                raise Fault("catch_type not a subclass of Throwable")

    def _find_fixed_point(self) -> None:
        while self._changed:
            self.spend(len(self.offsets))
            for pc in self.offsets:
                if pc in self._changed:
                    self._changed.remove(pc)
                    self._step(pc)

    def _step(self, pc: int) -> None:
        incoming = self._states[pc]
        self.locals[:], self.stack[:], self.this_uninitialized, self.subroutines = incoming
        self.pc, self.falls_through, self._edges = pc, True, []
        try:
            RULES[self.bytecode[pc]](self, pc)
            if len(self.stack) > self.code.max_stack:
                raise self.overflow()
        except Fault as fault:
            fault.current_frame = self.frame()._replace(locals=incoming.locals, stack=incoming.stack)
            raise
        outgoing = self._state()
        if outgoing.locals == incoming.locals:
            outgoing = State(incoming.locals, *outgoing[1:])  # share them
        self.spend(len(self.code.handlers) // 8)
        for start, end, handler, catch_type in self.code.handlers:
            if start <= pc < end:
                caught = (self.pool[catch_type][1] if catch_type else THROWABLE,)
                self._flow(handler, incoming._replace(stack=caught))
                if self.mnemonic(pc) == "invokespecial":  # a constructor may throw before or after it initialises
                    self._flow(handler, outgoing._replace(stack=caught))
        if self.falls_through:
            self._flow(self.offsets[pc], outgoing)
        for target, state in self._edges:
            self._flow(target, state)

    def _state(self) -> State:
        return State(tuple(self.locals), tuple(self.stack), self.this_uninitialized, self.subroutines)

    def jump(self, target: int) -> None:
        self._edges.append((target, self._edges[0][1] if self._edges else self._state()))

    # Merging frames (JVMS 4.10.2.2).

    def _flow(self, target: int, new: State) -> None:
        if target not in self.offsets:
            raise Fault("Falling off the end of the code")
        self.spend(_WORK_PER_EDGE + len(new.locals) // 4 + len(new.stack) + len(new.subroutines))
        old = self._states.get(target)
        if old is not None:
            if new == old:
                return
            stack = self._merge_stacks(old.stack, new.stack)
            new = State(
                self._merge_locals(old.locals, new.locals),
                stack,
                old.this_uninitialized or new.this_uninitialized,
                _merge_subroutines(old.subroutines, new.subroutines),
            )
        if new != old:
            self._states[target] = new
            self._changed.add(target)

    def _merge_stacks(self, old: Types, new: Types) -> Types:
        if len(old) != len(new):
            raise Fault(f"Inconsistent stack height {len(new)} != {len(old)}")
        if all(map(self.is_assignable, reversed(new), reversed(old))):
            return old
        merged = tuple(merge(self.context, *pair) for pair in zip(old, new, strict=True))
        if TOP in merged:
            raise Fault("Mismatched stack types")
        return merged

    def _merge_locals(self, old: Types, new: Types) -> Types:
        if old == new:
            return old
        pairs = list(zip(new, old, strict=False))  # a variable that one side lacks is lost
        for index, (value, target) in enumerate(pairs):
            if value != target and not self.is_assignable(value, target):
                merged = [*old[:index], *[merge(self.context, *pair) for pair in pairs[index:]]]
                while merged and merged[-1] == TOP:
                    merged.pop()
                return tuple(merged)
        return old[: len(new)]

    # Objects under construction (JVMS 4.10.2.4).

    def create(self) -> None:
        if UNINITIALIZED + self.pc in self.stack:
            raise Fault("Uninitialized object on stack at creating point")
        self._replace_in_locals(UNINITIALIZED + self.pc, TOP)
        super().create()

    def initialize(self, uninitialized: Type, class_name: str) -> None:
        self._replace_in_locals(uninitialized, class_name)
        super().initialize(uninitialized, class_name)

    def _replace_in_locals(self, old: Type, new: Type) -> None:
        for index, type_ in enumerate(self.locals):
            if type_ == old:
                self.store(index, (new,))

    # Subroutines (JVMS 4.10.2.5).

    def load(self, index: int, types: Types) -> None:
        super().load(index, types)
        self._use(index, len(types))

    def load_reference(self, index: int) -> Type:
        self._use(index, 1)
        return super().load_reference(index)

    def store(self, index: int, types: Types) -> None:
        if self.locals[index : index + len(types)] != [*types]:
            self.spend(len(self.locals))  # the next state cannot share its variables with this one
        super().store(index, types)
        self._use(index, len(types))

    def store_reference(self, index: int) -> None:
        if self.stack and is_return_address(self.stack[-1]):
            self.store(index, (self.pop_any(),))
        else:
            super().store_reference(index)

    def _use(self, index: int, size: int) -> None:
        if self.subroutines:
            self.spend(len(self.subroutines) * (8 + index // 64))
            bits = (1 << size) - 1 << index
            self.subroutines = tuple([(entry, used | bits) for entry, used in self.subroutines])

    def call_subroutine(self, target: int) -> None:
        if any(entry == target for entry, _ in self.subroutines):
            raise Fault("Recursive call to jsr entry")
        self.subroutines += ((target, 0),)
        self.stack.append(RETURN_ADDRESS + target)
        self._edges.append((target, self._state_without_new_objects()))
        if self.pc in self._returns:  # what the `ret` hands back depends on this frame too
            self._changed.add(self._returns[self.pc])

    def leave_subroutine(self, index: int) -> None:
        if index >= len(self.locals):
            raise Fault(f"Accessing value from uninitialized register {index}")
        address = self.locals[index]
        if not isinstance(address, int) or not is_return_address(address):
            raise Fault(f"Register {index} contains wrong type")
        self._use(index, 1)
        entry, leaving = address - RETURN_ADDRESS, self._state_without_new_objects()
        for caller in reversed(self._operands.callers[entry]):
            if self.offsets[caller] not in self.offsets:
                raise Fault("Falling off the end of the code")
            if self._returns.setdefault(caller, self.pc) != self.pc:
                raise Fault("Multiple returns to single jsr")
            if caller in self._states:
                self._edges.append((self.offsets[caller], self._returned(entry, self._states[caller], leaving)))

    def _returned(self, entry: int, calling: State, leaving: State) -> State:
        """Variables that the subroutine used have its types. The others keep those of the caller."""
        depths = {subroutine: depth for depth, (subroutine, _) in enumerate(leaving.subroutines)}
        if entry not in depths:
            raise Fault("Illegal return from subroutine")
        used = leaving.subroutines[depths[entry]][1]
        size = max(len(calling.locals), len(leaving.locals))
        self.spend(size * (1 + size // 1024))
        before, after = (state.locals + (TOP,) * (size - len(state.locals)) for state in (calling, leaving))
        locals_ = tuple([after[index] if used >> index & 1 else before[index] for index in range(size)])
        return leaving._replace(locals=locals_, subroutines=leaving.subroutines[: depths[entry]])

    def _state_without_new_objects(self) -> State:
        """An object under construction cannot enter or leave a subroutine."""
        self.spend(len(self.locals))
        locals_, stack = (tuple([TOP if is_new(t) else t for t in types]) for types in (self.locals, self.stack))
        return State(locals_, stack, self.this_uninitialized, self.subroutines)


def _merge_subroutines(old: Subroutines, new: Subroutines) -> Subroutines:
    """Keep the subroutines that both paths are inside, in the same order."""
    depths = {entry: depth for depth, (entry, _) in enumerate(new)}
    merged, reached = [], -1
    for entry, used in old:
        if depths.get(entry, -1) > reached:
            reached = depths[entry]
            merged.append((entry, used | new[reached][1]))
    return tuple(merged)
