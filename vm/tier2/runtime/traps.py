"""Going back from machine code to tier 1, in the middle of a method."""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pyjava.vm.execution.binding import bindings_of
from pyjava.vm.execution.functions import resumed
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.host.stack import CATCH_ROOM
from pyjava.vm.ir.entries import statement_number
from pyjava.vm.ir.nodes import CheckCast, InstanceOf
from pyjava.vm.tier2.runtime.convention import SPARE_ROOM
from pyjava.vm.tier2.runtime.links import Link, kinds_of

if TYPE_CHECKING:
    from pyjava.vm.ir.graph import Block
    from pyjava.vm.tier2.runtime.environment import Runtime
    from pyjava.vm.tier2.runtime.methods import Methods
    from pyjava.vm.tier2.runtime.records import MethodRecord, Unit


def trap_link(
    methods: Methods, unit: Unit, record: MethodRecord, block: Block, position: int, kinds: str, is_root: bool
) -> Link:
    """The link that runs the rest of a method, which is the unit's own or inlined in it, from a statement on."""
    countdown = methods.policy.traps_allowed(unit)

    def count() -> None:
        nonlocal countdown
        countdown -= 1
        if is_root and unit.loop_offset is not None:
            methods.retire(unit)  # or tier 1 would come straight back, one frame deeper each time
        elif countdown == 0:
            if not record.body.pool.is_watched:
                _resolve_type_tests(record, block)
            methods.policy.compile_again(unit)

    return resuming_link(methods.runtime, record, statement_number(block, position), kinds, count)


def resuming_link(
    runtime: Runtime, record: MethodRecord, number: int, kinds: str, before: Callable[[], None] | None = None
) -> Link:
    vm, borrowers = runtime.vm, runtime.borrowers

    def resume(state: list[Any]) -> Any:
        if before:
            before()
        if number not in record.resumptions:
            record.resumptions[number] = resumed(record.body, number)
        # The block may be a handler at the very limit of the stack, which needs some of the spare room to run at all.
        room = vm.stack.room
        is_lent = room.value < SPARE_ROOM + CATCH_ROOM and get_ident() not in borrowers
        returned = SPARE_ROOM - 1 - CATCH_ROOM * is_lent
        if is_lent:
            borrowers.add(get_ident())
        room.value -= returned
        try:
            return record.resumptions[number](state)
        finally:
            room.value += returned
            if is_lent:
                borrowers.remove(get_ident())

    return runtime.link_to(resume, kinds, kinds_of(record.method)[1])


def _resolve_type_tests(record: MethodRecord, block: Block) -> None:
    """Tier 1 resolves the class of a type test only for an object, so a block that has only met null stays unlinked."""
    bindings = bindings_of(record.body.pool)
    for node in (node for statement in (*block.statements, block.exit) for node in statement.walk()):
        if isinstance(node, InstanceOf | CheckCast):
            with suppress(Thrown):  # the failure is remembered, for when the test meets an object
                bindings.globals[node.link_name] = record.body.pool.class_at(node.index)
