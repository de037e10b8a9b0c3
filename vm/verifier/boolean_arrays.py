"""Which `bastore` instructions store into a boolean[], and so keep only the value's lowest bit (JVMS 6.5).

The instruction serves byte[] too. Verification lets each one meet only one of the two types, so no test is needed
when it runs.
"""

from __future__ import annotations

from contextlib import suppress

from pyjava.vm.classfile.model import CLASS, ClassFile, Code, unpack_attributes
from pyjava.vm.verifier.errors import Fault
from pyjava.vm.verifier.inference import TypeInferrer
from pyjava.vm.verifier.instructions import instruction_offsets
from pyjava.vm.verifier.type_machine import Subject
from pyjava.vm.verifier.verification_types import Type


def boolean_array_stores(file: ClassFile, method_index: int) -> set[int]:
    """Their offsets in a method that is taken to be verifiable."""
    method = file.methods[method_index]
    subject = Subject(file, _AnyHierarchy(file), frozenset(field[1:3] for field in file.fields))
    return _ArrayInferrer(subject, method, Code(*unpack_attributes(method[3])["Code"])).boolean_stores()


class _ArrayInferrer(TypeInferrer):
    def boolean_stores(self) -> set[int]:
        with suppress(Fault):  # unverified code gets what was found so far
            self.offsets = instruction_offsets(self.bytecode)
            self._find_fixed_point()
        stacks = {pc: state.stack for pc, state in self._states.items() if self.mnemonic(pc) == "bastore"}
        return {pc for pc, stack in stacks.items() if stack[-3:-2] == ("[Z",)}

    def is_assignable(self, value: Type, target: Type) -> bool:
        names_class = isinstance(target, str) and (target[0] != "[" or target[-1] == ";")
        return (names_class and isinstance(value, str)) or super().is_assignable(value, target)


class _AnyHierarchy:
    """A `VerificationContext` that objects to nothing. No class bears on the type of an array of primitives."""

    def __init__(self, file: ClassFile) -> None:
        self._names = tuple(entry[1] for entry in file.pool if entry[0] == CLASS)

    def is_interface(self, name: str) -> bool:
        return False

    def is_subclass(self, name: str, ancestor: str) -> bool:
        return True

    def common_superclass(self, first: str, second: str) -> str:
        return first

    def superclass_names(self) -> tuple[str, ...]:
        return self._names

    def is_protected(self, superclass: str, name: str, descriptor: str) -> bool:
        return False
