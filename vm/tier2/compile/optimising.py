"""Lowering for one VM: linked operands are constants, small callees are inlined, and unlinked blocks are traps."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from pyjava.vm.classfile.model import ACC_SYNCHRONIZED
from pyjava.vm.ir import nodes
from pyjava.vm.tier2.compile import calls, linked_access
from pyjava.vm.tier2.compile.counted_loops import Strip, counter_of
from pyjava.vm.tier2.compile.frame import EXIT, Place
from pyjava.vm.tier2.compile.heap_access import constant_of
from pyjava.vm.tier2.compile.lowering import Lowering
from pyjava.vm.tier2.compile.operands import Resolved, operands_for
from pyjava.vm.tier2.compile.unit_scope import UnitFrame, UnitScope
from pyjava.vm.tier2.compile.values import FRAGILE, LASTING, NOTHING, Scalarised, Value
from pyjava.vm.tier2.compile.writer import TYPES
from pyjava.vm.tier2.runtime.traps import trap_link

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.ir.graph import Block
    from pyjava.vm.tier2.compile.analysis import Analysis
    from pyjava.vm.tier2.runtime.records import MethodRecord

_OPERATIONS: dict[type[nodes.Node], Callable[..., Value]] = {
    nodes.LoadConstant: linked_access.constant,
    nodes.LoadString: linked_access.constant,
    nodes.GetField: linked_access.getfield,
    nodes.PutField: linked_access.putfield,
    nodes.GetStatic: linked_access.getstatic,
    nodes.PutStatic: linked_access.putstatic,
    nodes.New: linked_access.new,
    nodes.NewArray: linked_access.newarray,
    nodes.NewMultiArray: linked_access.multianewarray,
    nodes.InstanceOf: linked_access.instanceof,
    nodes.CheckCast: linked_access.checkcast,
    nodes.Call: calls.call,
}
_SMALL_METHOD = 80  # bytes of bytecode; routines are inlined throughout such a method, and elsewhere only in loops


class OptimisingLowering(Lowering, UnitScope):
    frame: UnitFrame

    def __init__(self, frame: UnitFrame, record: MethodRecord, analysis: Analysis, outer: Place, in_loop: bool) -> None:
        super().__init__(frame, record.body, record.method.flags, record.method.descriptor, analysis, outer)
        self.record = record
        self.is_called_in_loop = self.is_in_loop = in_loop
        self.linked = operands_for(frame.methods, record, frame.unit.record.method)
        self.resolved = Resolved()
        self.is_guarded = record.method.owner.vm.execution.form == "guarded"
        self.waits_tested = 0  # `frame.waits` at the last test for staleness, or -1 if one is due
        self.untested: set[Block] = set()  # the blocks at whose end one is due

    def lower_root(self) -> None:
        frame, loop_offset = self.frame, self.frame.unit.loop_offset
        if loop_offset is None:
            self.lower_from_top()
            return
        # Tier 1 may have entered monitors, whose notes must be blank.
        frame.has_locks = bool(self.record.body.lock_variables(loop_offset))
        frame.give_result(self._lower_method(frame.incoming("A"), EXIT, takes_lock=False))

    def inline(self, callee: MethodRecord, arguments: list[Value], node: nodes.Node) -> Value:
        frame, analysis = self.frame, self.frame.analyses.of(callee)
        if analysis.has_hazard or callee.method.flags & ACC_SYNCHRONIZED:
            arguments = [frame.hold(each) for each in arguments]
        if analysis.is_timed:
            self._poll_for_profile(node, self.handler)
        frame.inlined.append(callee)
        frame.inlined_size += callee.size
        inner = OptimisingLowering(frame, callee, analysis, self.site(node), self.is_in_loop)
        result = inner._lower_method(arguments, self.handler, takes_lock=True)
        for slot in inner.filled_slots:
            self.out.call("drop", slot)
        frame.top = inner.first_slot - (inner.result_slot is not None and not inner.fills_result_slot)
        self._choose_inlining()
        return next((each for each in arguments if each.name == result.name and each.kind == "A"), result)

    def _own_mirror(self) -> Value:
        return constant_of(self.out, "A", self.record.method.owner.mirror)

    def _lower_linked(self, node: nodes.Linked, operands: list[Value]) -> Value:
        return _OPERATIONS[type(node)](self, node, *operands)

    def _choose_inlining(self) -> None:
        self.out.is_hot = self.is_in_loop or (self.frame.may_inline and self.frame.unit.record.size <= _SMALL_METHOD)

    def _lower_block(self, block: Block) -> None:
        self.is_in_loop = self.is_called_in_loop or block.loop is not None
        self._choose_inlining()
        self._start_block(block)
        self.resolved, unlinked = self.linked.of_first_statements(block)
        # A block that has been tried and is still unlinked has always thrown half way. That half is worth compiling.
        if unlinked is not None and not (unlinked and block.number in self.record.resumptions):
            self._trap(block)
            return
        for klass in self.resolved.unfinished:
            self._trap_unless_initialising(klass, block)
        self.frame.has_loops |= block.is_header
        if block.is_header and unlinked is None and (counter := counter_of(block, self.analysis.blocks)):
            strip = self.strips[block] = Strip(self, counter)
            self.labels[block] = strip.turn  # only the jumps back are still to be written
        elif block.is_header or block in self.analysis.polls_after_loops:
            self._poll(block)
        is_due = block.is_landing or not self.untested.isdisjoint(block.predecessors)
        self.waits_tested = -1 if is_due else self.frame.waits
        self._lower_statements(block, unlinked)
        if self.waits_tested != self.frame.waits:
            self.untested.add(block)
        if unlinked is not None:
            self._trap(block, unlinked)

    def _lower_checkpoint(self, block: Block, position: int) -> None:
        """A debugger that attaches makes all units stale. Only a thread that has been kept can have missed that."""
        if self.waits_tested != self.frame.waits:
            self._rarely(self._is_stale(), lambda: self._trap_if("true", lambda: self._trap(block, position)))
            self.waits_tested = self.frame.waits

    def _is_stale(self) -> str:
        out, flag = self.out, self.frame.unit.is_stale
        is_stale = out.compute(f"load volatile i8, ptr {out.symbol(flag, flag.buffer_info()[0])}")
        return out.compute(f"trunc i8 {is_stale} to i1")

    def _lower_exit(self, block: Block, owners: set[str]) -> None:
        if not (self.analysis.is_timed and isinstance(block.exit, nodes.Return)):
            super()._lower_exit(block, owners)
            return
        result = self.evaluate(block.exit.args[0]) if block.exit.args else NOTHING
        if result.life != LASTING:  # a variable that is read for the last time may have borrowed it
            result = self.frame.hold(result.living(min(result.life, FRAGILE)))
        if result.kind in "IJFD":  # or LLVM would put off computing it until after the poll
            self.out.emit(f"store volatile {result.typed}, ptr {self.out.variable(TYPES[result.kind])}")
        self._poll_for_profile(block.exit, self.unwind)
        self._return(result)

    def _poll_for_profile(self, node: nodes.Node, handler: str) -> None:
        def pause() -> None:
            self.frame.set_site(self.site(node))
            self._pause(handler, "1")

        self._rarely(
            self.out.compute(f"icmp ne i64 {self.out.compute('load volatile i64, ptr @poll_request')}, 0"), pause
        )

    def _trap_unless_initialising(self, klass: JavaClass, block: Block) -> None:
        """JVMS 5.5, step 3. What passes the test lasts for the frame's life, since that initialisation is below it.

        Once it has ended every thread traps, which leads to a new unit without the test.
        """
        out, cell = self.out, self.frame.methods.initialiser_of(klass)
        place = out.symbol(cell, cell.buffer_info()[0])
        if place not in self.frame.non_null:
            is_other = out.compute(f"icmp ne i64 {out.compute(f'load i64, ptr {place}')}, {out.call('pthread_self')}")
            self._rarely(is_other, lambda: self._trap_if("true", lambda: self._trap(block)))
            self.frame.non_null.add(place)

    def _pause_in_loop(self, block: Block, handler: str) -> None:
        self.frame.set_site(self.site_at(block.offset))
        self._pause(handler, "1")
        is_free = not self.outer and not any(isinstance(each, Scalarised) for each in self.known.values())
        if is_free or self.is_guarded:
            self._trap_if(self._is_stale(), lambda: self._trap(block))

    def _trap(self, block: Block, position: int = 0) -> None:
        """Have tier 1 run the rest of this method, from a statement of a block."""
        out, frame = self.out, self.frame
        was_hot, out.is_hot = out.is_hot, False
        state = self._state_before(block, position)
        kinds = "".join([each.kind for each in state])
        link = trap_link(frame.methods, frame.unit, self.record, block, position, kinds, not self.outer)
        self._hand_over(block, state, frame.link(link))
        out.is_hot = was_hot
