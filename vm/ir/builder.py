"""From a method's bytecode to the typed form: its blocks, and how control passes between them."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import Any, cast

from pyjava.vm.classfile.bytecode import decode
from pyjava.vm.classfile.descriptors import KINDS, slot_count, split_method_descriptor
from pyjava.vm.classfile.model import ACC_STATIC, ClassFile, Code, unpack_attributes
from pyjava.vm.classfile.opcodes import OPCODES, Opcode
from pyjava.vm.ir import nodes
from pyjava.vm.ir.checkpoints import guarded_offsets, keep_locals
from pyjava.vm.ir.flow import loop_tops, reverse_postorder
from pyjava.vm.ir.graph import Block, Graph
from pyjava.vm.ir.names import ENTRY, Form
from pyjava.vm.ir.nodes import ACTS, INVERSE_RELATIONS, PURE, Node, Relation
from pyjava.vm.ir.operand_stack import OperandStack
from pyjava.vm.ir.operations import Operations, narrowed
from pyjava.vm.ir.variables import (
    CAUGHT,
    local_variable,
)

_EXITS = frozenset(("branch", "goto", "switch", "return", "athrow", "jsr", "ret"))
_OPERATIONS = [getattr(Operations, opcode.family, None) for opcode in OPCODES]
_HOLDS_FOR = {-1: ("lt", "le"), 1: ("gt", "ge"), 0: ()}  # the relations to 0 that a comparison with NaN satisfies


def build_graph(file: ClassFile, method_index: int, form: Form = "plain") -> Graph:
    """The code is taken to be verifiable."""
    return _Builder(file, method_index, form).build()


def graph_for_both_tiers(file: ClassFile, method_index: int, form: Form) -> Graph:
    """Tier 2 compiles this, and tier 1 goes on in it after a trap. They agree on the variables that are live."""
    graph = build_graph(file, method_index, form)
    if form == "guarded":
        keep_locals(graph)
    return graph


class _Builder:
    def __init__(self, file: ClassFile, method_index: int, form: Form) -> None:
        self.form = form
        flags, _, descriptor, packed = file.methods[method_index]
        self.code = Code(*unpack_attributes(packed)["Code"])
        self.instructions = decode(self.code.bytecode)
        self.positions = {instruction[0]: position for position, instruction in enumerate(self.instructions)}
        parameters, self.result = split_method_descriptor(descriptor)
        self.parameters = _parameter_variables(parameters if flags & ACC_STATIC else ("L", *parameters))
        self.leaders = {offset for handler in self.code.handlers for offset in handler[:3]}
        overwrites_receiver = False
        for _, opcode, operand in self.instructions:
            if opcode.family in ("branch", "goto", "jsr"):
                self.leaders.add(operand)
            elif opcode.family == "switch":
                self.leaders.update([operand[0], *(target for _, target in operand[1])])
            elif opcode.family == "store" and operand == 0:
                overwrites_receiver = True
        has_fixed_receiver = not flags & ACC_STATIC and not overwrites_receiver
        self.operations = Operations(file, method_index, has_fixed_receiver, keeps_all_calls=form == "stepping")
        self.checkpoints: Container[int] = self.positions if form == "stepping" else ()
        if form == "guarded":
            self.checkpoints = guarded_offsets(file, self.code, self.instructions)
        self.blocks: dict[int, Block] = {}
        self.landings: dict[tuple[tuple[int, int], ...], Block] = {}
        self.unbuilt: list[tuple[Block, str]] = []

    def build(self) -> Graph:
        entry = self._block_at(0, "")
        while self.unbuilt:
            self._fill(*self.unbuilt.pop())
            if self.code.handlers and not self.unbuilt:
                self._cover_loop_tops(entry)
        if 0 in self.leaders or self.form != "plain":
            entry = Block(0).goto(entry)
        if self.form != "plain":
            entry.statements.append(nodes.Checkpoint("V", (), ACTS, ENTRY))
        return Graph(self.parameters, entry, self.blocks)

    def _cover_loop_tops(self, entry: Block) -> None:
        """A thread may be stopped at the top of any loop, so even a block that does nothing can throw there."""
        while tops := [top for top in loop_tops(reverse_postorder(entry)) if not top.can_throw and not top.is_landing]:
            for top in tops:
                top.can_throw, top.landing = True, self._landing_for(top, False)
            if self.unbuilt:
                return

    def _block_at(self, offset: int, stack_kinds: str) -> Block:
        if offset not in self.blocks:
            self.blocks[offset] = Block(offset)
            self.unbuilt.append((self.blocks[offset], stack_kinds))
        return self.blocks[offset]

    def _fill(self, block: Block, stack_kinds: str) -> None:
        operations, instructions, leaders = self.operations, self.instructions, self.leaders
        stack = operations.stack = OperandStack(stack_kinds, block.statements, block.offset)
        position = self.positions[block.offset]
        while True:
            operations.offset, opcode, operand = instructions[position]
            position += 1
            if operations.offset in self.checkpoints:
                self._add_checkpoint(stack, operations.offset)
            if opcode.family in _EXITS:
                self._end(block, stack, opcode, operand, position)
                break
            _OPERATIONS[opcode.code](operations, opcode, operand)  # type: ignore[misc]
            if instructions[position][0] in leaders:
                self._goto(block, stack, instructions[position][0])
                break
        acting = [each for each in (*block.statements, block.exit) if each.effect != PURE]
        block.can_throw = bool(acting)
        if acting and self.code.handlers:
            only_unlocks = all(isinstance(each, nodes.MonitorExit | nodes.Checkpoint) for each in acting)
            block.landing = self._landing_for(block, only_unlocks)

    def _add_checkpoint(self, stack: OperandStack, offset: int) -> None:
        if self.form == "stepping":
            stack.hand_over(0)  # each entry is then in the variable that its position names
        else:
            stack.evaluate_all()
        stack.statements.append(nodes.Checkpoint("V", tuple(stack.entries), ACTS, offset))

    def _goto(self, block: Block, stack: OperandStack, offset: int) -> None:
        opcode = self.instructions[self.positions[offset]][1]
        if opcode.family == "return" and offset not in self.checkpoints:
            self._end(block, stack, opcode, None, 0)  # rather than pass the value to a shared block
        else:
            block.goto(self._block_at(offset, stack.hand_over(0)))

    def _end(self, block: Block, stack: OperandStack, opcode: Opcode, operand: Any, following: int) -> None:
        family, offset = opcode.family, self.operations.offset
        if family == "goto":
            self._goto(block, stack, operand)
        elif family == "branch":
            kinds = stack.hand_over(len(opcode.pops))
            test, inverted = _test(opcode, stack.pop(len(opcode.pops)))
            targets = [self._block_at(each, kinds) for each in (operand, self.instructions[following][0])]
            block.end(nodes.Branch(test, offset), *(reversed(targets) if inverted else targets))
        elif family == "switch":
            stack.make_atom(-1)
            self._switch(block, stack.hand_over(1), stack.entries.pop(), *operand)
        elif family == "return":
            values = tuple([narrowed(value, self.result) for value in stack.pop(len(opcode.pops))])
            stack.settle(len(stack.entries))
            block.end(nodes.Return("V", values, PURE, offset))
        elif family == "athrow":
            stack.make_atom(-1)
            stack.settle(len(stack.entries))
            block.end(nodes.Throw("V", stack.pop(1), ACTS, offset))
        elif family == "jsr":  # a return address is the int offset of the jsr
            stack.push(nodes.Number("I", offset, offset))
            block.goto(self._block_at(operand, stack.hand_over(0)))
        else:
            returns = self._return_sites(operand)
            self._switch(
                block, stack.hand_over(0), nodes.Variable(local_variable("I", operand)), returns[0][1], returns[1:]
            )

    def _switch(self, block: Block, kinds: str, key: Node, default: int, cases: Sequence[tuple[int, int]]) -> None:
        targets = [self._block_at(each, kinds) for each in (default, *(target for _, target in cases))]
        block.end(nodes.Switch(tuple([value for value, _ in cases]), key, self.operations.offset), *targets)

    def _return_sites(self, slot: int) -> list[tuple[int, int]]:
        """(return address, offset to go on at) for each jsr whose subroutine may keep its address in `slot`."""
        sites = []
        for position, (offset, opcode, target) in enumerate(self.instructions[:-1]):
            if opcode.family == "jsr":
                _, first, stored = self.instructions[self.positions[target]]
                if first.family != "store" or stored == slot:
                    sites.append((offset, self.instructions[position + 1][0]))
        return sites

    def _landing_for(self, block: Block, only_unlocks: bool) -> Block | None:
        """The blocks that search the exception table (JVMS 2.10) for a throwable from `block`."""
        handlers = []
        for start, end, handler, class_index in self.code.handlers:
            # Compilers make the handler that unlocks a monitor cover itself, which could only loop for ever.
            if start <= block.offset < end and not (only_unlocks and handler == block.offset):
                handlers.append((class_index, handler))
                if not class_index:
                    break
        if not handlers:
            return None
        key = tuple(handlers)
        if key not in self.landings:
            self.landings[key] = self._build_landing(key)
        return self.landings[key]

    def _build_landing(self, handlers: tuple[tuple[int, int], ...]) -> Block:
        caught = nodes.Variable(CAUGHT)
        caught.non_null = True
        landing = current = Block(handlers[0][1])
        landing.is_landing = True
        for class_index, offset in handlers:
            if not class_index:
                current.goto(self._block_at(offset, "A"))
                return landing
            matches = nodes.InstanceOf("class", class_index, "I", (caught,), ACTS, offset)
            test = nodes.Condition("ne", matches, nodes.Number("I", 0))
            current.can_throw = True
            current.end(nodes.Branch(test, offset), self._block_at(offset, "A"), Block(offset))
            current = current.targets[1]
        current.can_throw = True
        current.end(nodes.PassOn("V", (caught,), ACTS, current.offset))
        return landing


def _parameter_variables(descriptors: tuple[str, ...]) -> list[str]:
    names, slot = [], 0
    for descriptor in descriptors:
        names.append(local_variable(KINDS[descriptor[0]], slot))
        slot += slot_count(descriptor)
    return names


def _test(opcode: Opcode, operands: tuple[Node, ...]) -> tuple[Node, bool]:
    """The condition of a branch, and whether the branch is taken when that is false."""
    relation, inverted = cast(Relation, opcode.implied), False
    if len(operands) == 1:
        first = operands[0]
        if isinstance(first, nodes.Compare):
            operands, inverted = first.args, relation in _HOLDS_FOR[first.unordered]
        else:
            operands = (first, nodes.Null("A") if first.kind == "A" else nodes.Number(first.kind, 0))
    return nodes.Condition(INVERSE_RELATIONS[relation] if inverted else relation, operands[0], operands[1]), inverted
