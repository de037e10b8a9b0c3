"""What machine code does for a method of the library, where its declaration in `runtime_lib` says so.

With no such form, it calls the native or the intrinsic, and compiles a method that has neither.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method


class MachineForm:
    pass


AS_BYTECODE = MachineForm()  # for an intrinsic whose bytecode, once compiled, is quicker than a call to Python


class AsInstructions(MachineForm):
    """In the place of the call, what `tier2.compile.intrinsics` has under this name."""

    def __init__(self, name: str) -> None:
        self.name = name


class AsRoutine(MachineForm):
    """A routine in `tier2/runtime/llvm` does the usual case, and leaves the others to the method's function."""

    def __init__(self, name: str, reads_fields: bool = False) -> None:
        self.name = name
        self.reads_fields = reads_fields  # whether it must be told where the fields of its first parameter are


def machine_form_of(method: Method) -> MachineForm | None:
    execution = method.owner.vm.execution
    return None if method in execution.replaced_methods else execution.natives.machine_form(method)
