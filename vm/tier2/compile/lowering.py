"""From the typed form of one method to LLVM: its blocks, its statements, and the ways out of it.

Optimised code and baseline code differ in how they reach what an instruction links to, so each is a subclass.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING

from pyjava.vm.classfile.model import ACC_STATIC, ACC_SYNCHRONIZED
from pyjava.vm.ir import nodes
from pyjava.vm.ir.graph import Block
from pyjava.vm.ir.nodes import Node, Relation
from pyjava.vm.ir.variables import CAUGHT, is_on_stack, is_temporary
from pyjava.vm.tier2.compile import arithmetic, heap_access
from pyjava.vm.tier2.compile.analysis import runs_python
from pyjava.vm.tier2.compile.frame import EXIT, CompiledFrame, Join, Place
from pyjava.vm.tier2.compile.scope import Scope
from pyjava.vm.tier2.compile.values import FRAGILE, LASTING, NOTHING, OWNED, STABLE, Scalarised, Value
from pyjava.vm.tier2.runtime.convention import OUTCOME, SPARE_ROOM, WORD_KINDS
from pyjava.vm.tier2.runtime.links import kinds_in
from pyjava.vm.tier2.runtime.routines import UNLIKELY

if TYPE_CHECKING:
    from pyjava.vm.tier2.compile.analysis import Analysis
    from pyjava.vm.tier2.compile.counted_loops import Strip

_OPERATIONS: dict[type[Node], Callable[..., Value]] = {
    nodes.ArrayLength: heap_access.arraylength,
    nodes.ArrayLoad: heap_access.array_load,
    nodes.ArrayStore: heap_access.array_store,
    nodes.NullCheck: heap_access.null_check,
    nodes.MonitorEnter: heap_access.monitor,
    nodes.MonitorExit: heap_access.monitor,
}
_TAKE_OWNERSHIP = (nodes.PutField, nodes.PutStatic)


class Lowering(Scope):
    def __init__(
        self, frame: CompiledFrame, body: object, flags: int, descriptor: str, analysis: Analysis, outer: Place
    ) -> None:
        self.flags = flags
        self.argument_kinds, self.result_kind = kinds_in(descriptor, not flags & ACC_STATIC)
        self.result_slot = frame.new_slot() if outer and self.result_kind == "A" else None
        super().__init__(frame, body, analysis, outer)
        self.labels = {block: self.out.name("block") for block in analysis.blocks}
        self.returns = Join(frame, self.result_kind)
        self.unwind = ""  # where an exception leaves the method
        self.arguments: list[Value] = []
        self.fills_result_slot = False
        self.strips: dict[Block, Strip] = {}  # by the loop's header
        self.unowned: set[str] = set()  # what is live at the current statement, less the operands that own their object
        self.waiting: list[Value] = []  # operands that have been evaluated, while the next one is

    # What the subclasses supply

    def _lower_linked(self, node: nodes.Linked, operands: list[Value]) -> Value:
        raise NotImplementedError

    def _own_mirror(self) -> Value:
        raise NotImplementedError

    def _lower_block(self, block: Block) -> None:
        raise NotImplementedError

    def _pause_in_loop(self, block: Block, handler: str) -> None:
        raise NotImplementedError

    def _lower_checkpoint(self, block: Block, position: int) -> None:
        raise NotImplementedError

    # The method

    def lower_from_top(self) -> None:
        out, arguments = self.out, self.frame.incoming(self.argument_kinds)
        if not self.flags & ACC_STATIC:
            arguments[0].is_non_null = True

        def pause() -> None:
            self.frame.set_site(self.site_at(0))
            self._pause(EXIT, "%room")

        # A request to poll is larger than any room.
        self._rarely(out.compute(f"icmp sle i64 %room, {out.compute('load volatile i64, ptr @poll_request')}"), pause)
        self.frame.give_result(self._lower_method(arguments, EXIT, takes_lock=True))

    def _lower_method(self, arguments: list[Value], handler: str, takes_lock: bool) -> Value:
        out, frame = self.out, self.frame
        self.arguments = arguments
        for name, value in zip(self.analysis.parameters, arguments, strict=True):
            self.write(name, value.living(LASTING), owns=False)
        lock = None
        if takes_lock and self.flags & ACC_SYNCHRONIZED:
            lock = self._own_mirror() if self.flags & ACC_STATIC else arguments[0]
            frame.note_lock(self.outer, "null" if isinstance(lock, Scalarised) else lock.text)
        if lock is None or isinstance(lock, Scalarised):
            self.unwind = handler
            self._lower_blocks()
            return self.returns.merge()
        self.unwind, site = out.name("unwind"), self.site_at(0)
        frame.set_site(site)
        frame.check(out.call("monitor_enter", "%own", "%left", lock.text), handler)
        self._lower_blocks()
        out.start(self.unwind)
        frame.set_site(site)
        out.call("monitor_exit", "%own", "%left", lock.text)
        out.jump(handler)
        result = self.returns.merge()
        frame.set_site(site)
        frame.check(out.call("monitor_exit", "%own", "%left", lock.text), handler)
        return result

    # Blocks

    def _lower_blocks(self) -> None:
        self._go_to(self.analysis.blocks[0], None)
        for block in self.analysis.blocks:
            if self.is_reached(block):
                self.merge_edges(block)
                self._lower_block(block)

    def _start_block(self, block: Block) -> None:
        self.out.start(self.labels[block])
        if block.is_landing:
            self._catch()
        self.landing = block.landing
        self.handler = self.labels[block.landing] if block.landing else self.unwind

    def _lower_statements(self, block: Block, end: int | None = None) -> None:
        """Those before `end`, or else all of them and the exit."""
        out = self.out
        live = self.analysis.live_before[block]
        owners = {name for name in self.analysis.owners if is_on_stack(name)}
        for position, statement in enumerate(block.statements[:end]):
            self.unowned = live[position] - owners
            if block.landing:
                self._note(block.landing, block)
            if isinstance(statement, nodes.Assign):
                owns = self.analysis.owns(block, statement)
                self.write(statement.name, self.evaluate(statement.args[0]), owns)
                if is_temporary(statement.name):
                    (owners.add if owns else owners.discard)(statement.name)
            elif isinstance(statement, nodes.Checkpoint):
                self._lower_checkpoint(block, position)
            elif (value := self.evaluate(statement)).life == OWNED and value.kind == "A":
                out.call("release", value.text)
            self._end_statement((owners & live[position]) - live[position + 1])
        if end is not None:
            return
        self.unowned = live[-1] - owners
        if block.landing:
            self._note(block.landing, block)
        self._lower_exit(block, owners & live[-1])

    def _end_statement(self, dead: set[str]) -> None:
        self.frame.drop_from(self.first_temporary)
        for name in sorted(dead):
            self.out.call("drop", self.slots[name])

    def _note(self, target: Block, source: Block | None, non_null: str | None = None) -> None:
        self.note_edge(target, source is not None and target.index <= source.index, non_null)

    def _go_to(self, target: Block, source: Block | None) -> None:
        self._note(target, source)
        self.out.jump(self.labels[target])

    def _lower_exit(self, block: Block, owners: set[str]) -> None:
        out, exit = self.out, block.exit
        dead = owners.difference(*[self.analysis.live[target] for target in block.targets])
        if isinstance(exit, nodes.Goto):
            self._go_to(block.targets[0], block)
        elif isinstance(exit, nodes.Branch):
            self._branch(block, dead)
        elif isinstance(exit, nodes.Switch):
            key = self.evaluate(exit.args[0])
            cases = [
                f"i32 {at}, label %{self.labels[each]}" for at, each in zip(exit.keys, block.targets[1:], strict=True)
            ]
            out.emit(f"switch {key.typed}, label %{self.labels[block.targets[0]]} [{' '.join(cases)}]")
            for target in dict.fromkeys(block.targets):
                self._note(target, block)
        elif isinstance(exit, nodes.Return):
            self._return(self.evaluate(exit.args[0]) if exit.args else NOTHING)
        else:
            throwable = self.evaluate(exit.args[0])
            self.check_null(throwable, exit)
            self.frame.throw(throwable.text, self.handler)

    def _branch(self, block: Block, dead: set[str]) -> None:
        test = block.exit.args[0]
        assert isinstance(test, nodes.Condition)
        left, right = self._evaluate_operands(test)
        outcome = self._known_outcome(test.relation, left, right)
        if outcome is not None:
            self._end_statement(dead)
            self._go_to(block.targets[not outcome], block)
            return
        condition = arithmetic.test(self.out, test.relation, left.kind, left.text, right.text)
        self._end_statement(dead)
        for target, relation in zip(block.targets, ("ne", "eq"), strict=True):
            self._note(target, block, left.name if right.is_null and test.relation == relation else None)
        taken, other = (self.labels[each] for each in block.targets)
        if strip := self.strips.get(block):
            strip.branch(left.text, right.text, *((taken, other) if test.relation == "lt" else (other, taken)))
            self._poll(block)
            strip.start_next()
        else:
            self.out.emit(f"br i1 {condition}, label %{taken}, label %{other}")

    def _known_outcome(self, relation: Relation, left: Value, right: Value) -> bool | None:
        if left.kind in "IJ" and not {left.text[0], right.text[0]} & {"%", "u"}:
            return bool(getattr(operator, relation)(int(left.text), int(right.text)))
        if left.kind != "A":
            return None
        if left.name == right.name:
            return relation == "eq"
        is_scalarised = isinstance(left, Scalarised) or isinstance(right, Scalarised)
        return relation == "ne" if is_scalarised or (right.is_null and self.is_non_null(left)) else None

    def _return(self, value: Value) -> None:
        frame = self.frame
        if value.kind != "A":
            value = value.living(LASTING)
        elif not self.outer:
            if value.life != OWNED:
                self.out.call("retain", value.text)
            value = value.living(STABLE)
        elif value.life == LASTING and not isinstance(value, Scalarised) and value.text[0] != "@":
            # It is one of the arguments, or stands for the result of a call that never returns.
            value = value.living(min([each.life for each in self.arguments if each.kind == "A"], default=LASTING))
        elif value.life != LASTING:
            releases = self.analysis.has_hazard or self.flags & ACC_SYNCHRONIZED
            if releases or value.life == OWNED:
                self.fills_result_slot = True
                value = frame.hold(value.living(min(value.life, FRAGILE)), self.result_slot)
            else:
                value = value.living(FRAGILE)
        frame.drop_from(self.first_temporary)
        self.returns.arrive(value)

    def _catch(self) -> None:
        out = self.out
        thrown = out.compute("load i64, ptr %thrown")
        out.leave_if(out.compute(f"trunc i64 {thrown} to i1"), self.unwind, UNLIKELY)  # it is not for Java to catch
        out.call("drop_all", f"%slot{self.first_temporary}", "%slots_end")
        self.write(CAUGHT, Value("A", out.from_word("A", thrown), OWNED, is_non_null=True), owns=True)

    # Leaving machine code

    def _rarely(self, condition: str, write: Callable[[], None]) -> None:
        """Code that runs only if the condition holds. What it reads is not known afterwards."""
        out, known = self.out, dict(self.known)
        rare, following = out.name("rare"), out.name("b")
        out.emit(f"br i1 {condition}, label %{rare}, label %{following}, !prof {UNLIKELY}")
        out.start(rare)
        was_hot, out.is_hot = out.is_hot, False
        write()
        out.is_hot, self.known = was_hot, known
        out.jump(following)
        out.start(following)

    def _pause(self, handler: str, room: str) -> Value:
        return self.frame.result_of(self.out.call("poll", "%own", room), "J", handler)

    def _poll(self, block: Block) -> None:
        out = self.out
        # At a landing, what the poll throws takes the place of what was being caught.
        if landing := block if block.is_landing else block.landing:
            self._note(landing, block)
        is_due = out.compute(f"icmp ne i64 {out.compute('load volatile i64, ptr @poll_request')}, 0")
        self._rarely(is_due, lambda: self._pause_in_loop(block, self.labels[landing] if landing else self.unwind))

    def _trap_if(self, condition: str, write_trap: Callable[[], None]) -> None:
        leave, stay = self.out.name("leave"), self.out.name("b")
        self.out.emit(f"br i1 {condition}, label %{leave}, label %{stay}")
        self.out.start(leave)
        write_trap()
        self.out.start(stay)

    def _state_before(self, block: Block, position: int) -> list[Value]:
        return [self.read(name) for name in sorted(self.analysis.live_before[block][position])]

    def _hand_over(self, block: Block, state: list[Value], link: str) -> None:
        """Have tier 1 run the rest of this method, through a trap's link."""
        out, frame = self.out, self.frame
        frame.pass_in_memory(state, 0)
        frame.set_site(self.outer)
        first_slot = f"%slot{self.first_slot}" if self.outer else "%slots"
        room = out.compute(f"add i64 %room, {SPARE_ROOM}")
        outcome = out.call("trap", link, "%own", room, first_slot, "%slots_end")
        if isinstance(block.exit, nodes.Throw) and not block.landing:
            out.emit(f"store i64 {out.compute(f'extractvalue {OUTCOME} {outcome}, 1')}, ptr %thrown")
            out.jump(self.unwind)
        else:
            self._return(frame.result_of(outcome, self.result_kind, self.unwind))

    # Expressions

    def evaluate(self, node: Node) -> Value:
        out, kind = self.out, node.kind
        if isinstance(node, nodes.Variable):
            return self.read(node.name)
        if isinstance(node, nodes.Null):
            return heap_access.constant_of(out, kind, None)
        if isinstance(node, nodes.Number):
            return heap_access.constant_of(out, kind, node.value)
        operands = self._evaluate_operands(node)
        if isinstance(node, nodes.Linked):
            return self._lower_linked(node, operands)
        if operation := _OPERATIONS.get(type(node)):
            return operation(self, node, *operands)
        texts = [each.text for each in operands]
        if isinstance(node, nodes.Take):
            return Value(kind, out.from_word(kind, out.call("take", texts[0], WORD_KINDS[kind])), OWNED)
        if isinstance(node, nodes.Convert):
            return Value(kind, arithmetic.convert(out, operands[0].kind, node.descriptor, texts[0]))
        if isinstance(node, nodes.Compare):
            return Value(kind, arithmetic.compare(out, operands[0].kind, texts[0], texts[1], node.unordered))
        assert isinstance(node, nodes.Arithmetic)
        if node.operator in ("div", "rem") and kind in "IJ" and (texts[1][0] in "%u" or texts[1] == "0"):
            self.fail_if(out.compute(f"icmp eq {operands[1].typed}, 0"), "zero", node)
        return Value(kind, arithmetic.operate(out, node.operator, kind, *texts))

    def _evaluate_operands(self, node: Node) -> list[Value]:
        first = len(self.waiting)
        for position, operand in enumerate(node.args, 1):
            value = self.evaluate(operand)
            if value.kind == "A":
                later = node.args[position:]
                is_passed_on = not later and isinstance(node, _TAKE_OWNERSHIP)
                if (value.life == OWNED and not is_passed_on) or any(map(runs_python, later)):
                    value = self.frame.hold(value)
            self.waiting.append(value)
        values, self.waiting[first:] = self.waiting[first:], []
        return values
