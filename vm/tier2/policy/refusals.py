"""Why a method stays in tier 1."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_NATIVE
from pyjava.vm.execution.functions import runs_own_bytecode
from pyjava.vm.execution.machine_forms import AS_BYTECODE, machine_form_of
from pyjava.vm.tier2.runtime.convention import MAX_METHOD_SIZE
from pyjava.vm.well_known import METHODS_WHOSE_VARIABLES_ARE_READ

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method
    from pyjava.vm.tier2.runtime.records import MethodRecord

_MAX_COMPILATIONS = 20  # of one method


def reason_to_refuse(method: Method) -> str | None:
    """What keeps it from being compiled or inlined, as soon as tier 2 meets it."""
    owner, vm = method.owner, method.owner.vm
    if method.flags & (ACC_NATIVE | ACC_ABSTRACT):
        return "it has no bytecode"
    if owner.loader.object is not None and vm.options.verify == "none":
        return "it is not verified"
    if method in vm.execution.replaced_methods:
        return "it has been replaced"
    if vm.execution.stepper and vm.execution.stepper.claims(method):
        return "it is being watched"
    if (owner.name, method.name) in METHODS_WHOSE_VARIABLES_ARE_READ:
        return "the VM reads its variables"
    is_intrinsic = not runs_own_bytecode(method) and vm.execution.natives.declares(method)
    if is_intrinsic and machine_form_of(method) is not AS_BYTECODE:
        return "it is an intrinsic"
    return None


def reason_to_give_up(record: MethodRecord) -> str | None:
    """What keeps it from being compiled, now that this has been asked for."""
    if len(record.units) >= _MAX_COMPILATIONS:
        return "it has been compiled too often"
    return record.refusal or ("it is too large" if record.size > MAX_METHOD_SIZE else None)
