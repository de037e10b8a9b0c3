"""Dropping the references that translated code still holds after Java has popped them, or left their scope."""

from __future__ import annotations

from _thread import get_ident
from typing import TYPE_CHECKING

from pyjava.vm.host.frames import AllStacks, PythonFrame, line_of, outwards
from pyjava.vm.host.variables import borrowed_by, clear_variables, is_lent, variable_names
from pyjava.vm.ir.variables import is_local_reference, is_operand_reference
from pyjava.vm.threads.frames import java_frame_at

if TYPE_CHECKING:
    from pyjava.vm.execution.bodies import Body
    from pyjava.vm.machine import Machine


def clear_dead_temporaries(vm: Machine) -> None:
    with AllStacks() as tops:
        for ident, innermost in tops.items():
            _clear_on_stack(vm, innermost, stands_still=ident == get_ident())


def _clear_on_stack(vm: Machine, innermost: PythonFrame, stands_still: bool) -> None:
    is_calling = False  # only a frame that has called Java is known to stand exactly at its offset
    borrowed: set[int] = set()
    stepper = vm.execution.stepper
    for frame in outwards(innermost):
        line = line_of(frame)
        found = java_frame_at(frame, line)
        is_at_call = is_calling and not (stepper and stepper.has_stopped(frame))
        if found and is_at_call and found[0].offsets and found[0].method.owner.vm is vm:
            held = {name for name in variable_names(frame) if is_operand_reference(name) or is_local_reference(name)}
            if held and (roots := _roots_at(*found)):
                live, passed = roots
                if stands_still:
                    live = live - {name for name in passed if not is_lent(frame, name, borrowed)}
                if held - live:
                    clear_variables(frame, held - live, line)
        if stands_still:
            borrowed.update(borrowed_by(frame))
        is_calling = is_calling or found is not None


def _roots_at(body: Body, offset: int) -> tuple[set[str], set[str]] | None:
    if offset not in body.roots:
        from pyjava.vm.ir.builder import build_graph
        from pyjava.vm.ir.roots import roots_at_call

        body.roots[offset] = roots_at_call(build_graph(body.pool.file, body.index, body.form), offset)
    return body.roots[offset]
