"""Going back from machine code to tier 1, in the middle of a method."""

from __future__ import annotations

from _thread import get_ident
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pyjava.vm.execution.binding import linker_of
from pyjava.vm.execution.functions import resumed
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.host.code import CATCH_ROOM
from pyjava.vm.tier2.runtime.runtime import SPARE_ROOM

if TYPE_CHECKING:
    from pyjava.vm.ir.form import Block
    from pyjava.vm.tier2.compile.frame import Frame
    from pyjava.vm.tier2.runtime.links import Link
    from pyjava.vm.tier2.runtime.methods import MethodRecord

_HITS_BEFORE_RECOMPILING = 100  # and twice as many after each compilation


def trap_link(frame: Frame, record: MethodRecord, block: Block, kinds: list[str], result: str, is_root: bool) -> Link:
    unit, vm, number = frame.unit, record.method.owner.vm, block.number
    countdown = _HITS_BEFORE_RECOMPILING << len(unit.record.units)
    jit: Any = vm.jit
    borrowers = frame.methods.runtime.borrowers

    def resume(state: list[Any]) -> Any:
        nonlocal countdown
        countdown -= 1
        if is_root and unit.loop_offset is not None:
            jit.retire(unit)  # or tier 1 would come straight back, one frame deeper each time
        elif countdown == 0:
            _resolve_type_tests(record, block)
            jit.compile_again(unit)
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

    return frame.methods.runtime.link_to(resume, kinds, result)


def _resolve_type_tests(record: MethodRecord, block: Block) -> None:
    """Tier 1 resolves the class of a type test only for an object, so a block that has only met null stays unlinked."""
    linker = linker_of(record.body.pool)
    for node in (node for statement in (*block.statements, block.exit) for node in statement.walk()):
        if node.op in ("instanceof", "checkcast"):
            with suppress(Thrown):  # the failure is remembered, for when the test meets an object
                linker.globals[f"class{node.value}"] = record.body.pool.class_at(node.value)
