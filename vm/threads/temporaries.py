"""Dropping the references that translated code still holds after Java has popped them from its operand stack."""

from __future__ import annotations

from _thread import get_ident
from typing import TYPE_CHECKING

from pyjava.vm.host.frames import AllStacks, PythonFrame, line_of, outwards
from pyjava.vm.host.variables import borrowed_by, clear_variables, is_lent, variable_names
from pyjava.vm.ir.variables import is_operand_reference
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
    for frame in outwards(innermost):
        line = line_of(frame)
        found = java_frame_at(frame, line)
        if found and is_calling and found[0].offsets and found[0].method.owner.vm is vm:
            held = {name for name in variable_names(frame) if is_operand_reference(name)}
            if held and (operands := _operands_at(*found)):
                live, passed = operands
                if stands_still:
                    live = live - {name for name in passed if not is_lent(frame, name, borrowed)}
                if held - live:
                    clear_variables(frame, held - live, line)
        if stands_still:
            borrowed.update(borrowed_by(frame))
        is_calling = is_calling or found is not None


def _operands_at(body: Body, offset: int) -> tuple[set[str], set[str]] | None:
    if offset not in body.live_variables:
        body.live_variables[offset] = _find_operands(body, offset)
    return body.live_variables[offset]


def _find_operands(body: Body, offset: int) -> tuple[set[str], set[str]] | None:
    """The variables that are live at a call, and those of them that are only its arguments, which it may drop."""
    from pyjava.vm.ir.builder import build_graph
    from pyjava.vm.ir.flow import live_before_each, live_variables, reverse_postorder
    from pyjava.vm.ir.nodes import Call, LoadString, Null, Number, Variable

    blocks = reverse_postorder(build_graph(body.pool.file, body.index).entry)
    live = live_variables(blocks)
    for block in blocks:
        last = set().union(*[live[each] for each in (*block.targets, block.landing) if each])
        statements, before = (*block.statements, block.exit), live_before_each(block, live)
        for statement, needed, after in zip(statements, before, (*before[1:], last), strict=True):
            for call in (node for node in statement.walk() if isinstance(node, Call) and node.offset == offset):
                # Any other operand might run Java code from this line, before the arguments have been passed.
                is_plain = all(isinstance(each, Variable | Null | Number | LoadString | Call) for each in call.args)
                reads = [each.name for each in statement.walk() if isinstance(each, Variable)]
                passed = {each.name for each in call.args if isinstance(each, Variable) and reads.count(each.name) == 1}
                return needed, passed - after if is_plain else set()
    return None
