"""Dropping the references that translated code still holds after Java has popped them from its operand stack."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.host.frames import AllStacks, PythonFrame, line_of, outwards
from pyjava.vm.host.variables import clear_variables, variable_names
from pyjava.vm.ir.variables import is_operand_reference
from pyjava.vm.threads.frames import java_frame_at

if TYPE_CHECKING:
    from pyjava.vm.execution.bodies import Body
    from pyjava.vm.machine import Machine


def clear_dead_temporaries(vm: Machine) -> None:
    with AllStacks() as tops:
        for innermost in tops.values():
            _clear_on_stack(vm, innermost)


def _clear_on_stack(vm: Machine, innermost: PythonFrame) -> None:
    is_calling = False  # only a frame that has called Java is known to stand exactly at its offset
    for frame in outwards(innermost):
        line = line_of(frame)
        found = java_frame_at(frame, line)
        if found and is_calling and found[0].offsets and found[0].method.owner.vm is vm:
            held = [name for name in variable_names(frame) if is_operand_reference(name)]
            if held and (dead := _dead_among(held, *found)):
                clear_variables(frame, dead, line)
        is_calling = is_calling or found is not None


def _dead_among(names: list[str], body: Body, offset: int) -> set[str]:
    if offset not in body.live_variables:
        body.live_variables[offset] = _live_at(body, offset)
    live = body.live_variables[offset]
    return set() if live is None else set(names) - live


def _live_at(body: Body, offset: int) -> set[str] | None:
    from pyjava.vm.ir.builder import build_graph
    from pyjava.vm.ir.flow import live_before_each, live_variables, reverse_postorder
    from pyjava.vm.ir.nodes import Call

    blocks = reverse_postorder(build_graph(body.pool.file, body.index).entry)
    live = live_variables(blocks)
    for block in blocks:
        for statement, before in zip((*block.statements, block.exit), live_before_each(block, live), strict=True):
            if any(isinstance(node, Call) and node.offset == offset for node in statement.walk()):
                return before
    return None
