"""The static constraints (JVMS 4.9.1), which type inference checks for all instructions, reachable or not."""

from __future__ import annotations

from pyjava.vm.verifier.errors import Fault
from pyjava.vm.verifier.rules import RULES
from pyjava.vm.verifier.type_machine import TypeMachine
from pyjava.vm.verifier.verification_types import NULL, Type, Types


class OperandChecker(TypeMachine):
    """Applies the rules without a frame: every value is a null that fits, so only the operands can be at fault."""

    infers = True
    knows_types = False

    callers: dict[int, list[int]]  # from each subroutine to its `jsr` instructions

    def check(self, offsets: dict[int, int]) -> None:
        self.offsets, self.callers = offsets, {}
        for pc in offsets:
            self.pc = pc
            try:
                RULES[self.bytecode[pc]](self, pc)
            except Fault as fault:
                raise fault.at(pc) from None
            self.stack.clear()

    def is_assignable(self, value: Type, target: Type) -> bool:
        return True

    def pop_any(self) -> Type:
        return NULL

    def return_value(self, value: Type | None) -> None:
        pass

    def jump(self, target: int) -> None:
        if target not in self.offsets:
            mnemonic = self.mnemonic(self.pc)
            raise Fault("Illegal branch in tableswitch" if "switch" in mnemonic else "Illegal target of jump or branch")

    def call_subroutine(self, target: int) -> None:
        self.jump(target)
        self.callers.setdefault(target, []).append(self.pc)

    def leave_subroutine(self, index: int) -> None:
        self.load_reference(index)

    def load(self, index: int, types: Types) -> None:
        if index + len(types) > self.code.max_locals:
            raise Fault("Illegal local variable number")

    def load_reference(self, index: int) -> Type:
        self.load(index, (NULL,))
        return NULL

    def store(self, index: int, types: Types) -> None:
        self.load(index, types)
