"""Lowering a method from its class file alone. What an instruction links to is a word of the part's table.

A call goes through its word whether or not that is linked. Any other instruction tests its word for 0 first.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classfile.model import ACC_FINAL, ACC_STATIC, ClassFile, Code
from pyjava.vm.execution.bodies import lock_variables
from pyjava.vm.host.layout import WORD
from pyjava.vm.ir import nodes
from pyjava.vm.ir.builder import build_graph
from pyjava.vm.ir.entries import numbered_blocks
from pyjava.vm.ir.names import ATTRIBUTE_USES
from pyjava.vm.ir.variables import kind_of_variable
from pyjava.vm.tier2.baseline.parts import MIRROR, MULTI_ARRAY, NO_SITE, SEEN_BEFORE, TABLE
from pyjava.vm.tier2.compile.analysis import Analysis
from pyjava.vm.tier2.compile.frame import CompiledFrame, Place
from pyjava.vm.tier2.compile.heap_access import load_field, store
from pyjava.vm.tier2.compile.lowering import Lowering
from pyjava.vm.tier2.compile.values import LASTING, NOTHING, OWNED, STABLE, Value
from pyjava.vm.tier2.compile.writer import NULL
from pyjava.vm.tier2.runtime.convention import REGISTERS, SITE_OFFSET_BITS, WORD_KINDS
from pyjava.vm.tier2.runtime.links import TABLE_WORDS
from pyjava.vm.tier2.runtime.routines import UNLIKELY

if TYPE_CHECKING:
    from pyjava.vm.ir.graph import Block

_CALLS = (nodes.Call, nodes.New, nodes.NewArray, nodes.NewMultiArray)


class Words:
    """The table of a part, as its methods ask for words."""

    def __init__(self, file: ClassFile) -> None:
        self.file = file
        self.positions: dict[str, int] = {}  # by link name
        self.calls = bytearray()
        self.own_fields: dict[int, int] = {}
        self._declared = {info[1:3]: (index, info[0]) for index, info in enumerate(file.fields)}

    def position_of(self, name: str, is_call: bool) -> int:
        if name not in self.positions:
            self.positions[name] = len(self.calls)
            self.calls.append(is_call)
        return self.positions[name]

    def own_field(self, node: nodes.Linked) -> int | None:
        """The index of the class's own field, for an instruction whose linking can neither load nor fail."""
        _, class_index, name, descriptor = self.file.pool[node.index]
        index, flags = self._declared.get((name, descriptor), (None, 0))
        forbidden = ACC_STATIC | ACC_FINAL if node.use == "putfield" else ACC_STATIC
        return index if class_index == self.file.this_index and not flags & forbidden else None


class PartMethod:
    """What stands for a method in a `Place`."""

    def __init__(self, index: int, flags: int, code: Code, start: int) -> None:
        self.index, self.flags, self.code, self.start = index, flags, code, start

    def lock_variables(self, offset: int) -> list[str]:
        return lock_variables(self.code, self.flags, offset)


class PartFrame(CompiledFrame):
    def site_key(self, site: Place) -> int:
        return int(site[0][0].start) + site[0][1] if site else NO_SITE


class BaselineLowering(Lowering):
    def __init__(self, frame: PartFrame, words: Words, method: PartMethod) -> None:
        self.graph = build_graph(words.file, method.index)
        numbered_blocks(self.graph)
        super().__init__(frame, method, method.flags, words.file.methods[method.index][2], Analysis(self.graph), ())
        self.words = words
        self.method = method
        if self.analysis.has_loops:
            self.has_polled = self.out.variable("i64")
            self.out.emit(f"store i64 0, ptr {self.has_polled}")

    def _own_mirror(self) -> Value:
        return Value("A", f"@{MIRROR}", is_non_null=True)

    def _lower_block(self, block: Block) -> None:
        self.out.is_hot = block.loop is not None
        self._start_block(block)
        if block.is_header:
            self._poll(block)
        self._lower_statements(block)

    def _pause_in_loop(self, block: Block, handler: str) -> None:
        """The poll may answer with a trap, which leads to optimised code for this loop."""
        out, key = self.out, self.frame.site_key(self.site_at(block.offset))
        if self.graph.blocks.get(block.offset) is not block:  # it has no instruction to be entered at
            self.frame.set_site_key(key)
            self._pause(handler, "1")
            return
        self.frame.set_site_key(out.compute(f"or i64 {out.compute(f'load i64, ptr {self.has_polled}')}, {key}"))
        out.emit(f"store i64 {SEEN_BEFORE}, ptr {self.has_polled}")
        trap = self._pause(handler, "1").text
        self._trap_if(
            out.compute(f"icmp ne i64 {trap}, 0"),
            lambda: self._hand_over(block, self._state_before(block, 0), out.from_word("A", trap)),
        )

    # Words

    def _load_word(self, position: int) -> str:
        return self.out.compute(
            f"load i64, ptr getelementptr (i8, ptr @{TABLE}, i64 {WORD * (TABLE_WORDS + position)})"
        )

    def _set_site(self, node: nodes.Node, position: int) -> None:
        self.frame.set_site_key(self.frame.site_key(self.site(node)) | position << SITE_OFFSET_BITS)

    def _linked_word(self, node: nodes.Linked, operands: list[Value], is_wanted: str | None = None) -> str:
        """It is linked if it is not yet, and unless the condition `is_wanted` is false."""
        out, frame, position = self.out, self.frame, self.words.position_of(node.link_name, False)
        word = self._load_word(position)
        if node.link_name in frame.non_null:
            return word
        is_due = out.compute(f"icmp eq i64 {word}, 0")
        if is_wanted:
            is_due = out.compute(f"and i1 {is_due}, {is_wanted}")
        elif not isinstance(node, nodes.GetStatic | nodes.PutStatic):  # which stay 0 during initialisation
            frame.non_null.add(node.link_name)
        before, known, linking, following = out.label, dict(self.known), out.name("link"), out.name("b")
        out.emit(f"br i1 {is_due}, label %{linking}, label %{following}, !prof {UNLIKELY}")
        out.start(linking)
        borrowed = self._borrowed(operands)
        frame.pass_in_memory([NOTHING] * len(REGISTERS) + borrowed, len(REGISTERS))
        self._set_site(node, position)
        outcome = out.call("link_word", f"@{TABLE}", "%own", "%left", len(borrowed))
        linked, after, self.known = frame.result_of(outcome, "J", self.handler).text, out.label, known
        out.jump(following)
        out.start(following)
        return out.compute(f"phi i64 [{word}, %{before}], [{linked}, %{after}]")

    def _borrowed(self, operands: list[Value]) -> list[Value]:
        """The references that nothing of this frame keeps alive."""
        names = (self.unowned & self.analysis.assigned[None]) - self.analysis.owners
        variables = [self.read(name) for name in sorted(names) if kind_of_variable(name) == "A"]
        loose = [each for each in (*self.waiting, *operands) if each.kind == "A" and each.life < STABLE]
        return list({each.name: each for each in (*variables, *loose) if each.life != LASTING}.values())

    # Instructions

    def _lower_linked(self, node: nodes.Linked, operands: list[Value]) -> Value:
        if isinstance(node, _CALLS):
            return self._call(node, operands)
        if isinstance(node, nodes.InstanceOf | nodes.CheckCast):
            return self._test_type(node, operands[0])
        out, kind = self.out, node.kind
        if isinstance(node, nodes.LoadConstant):
            constant = out.from_word("A", self._linked_word(node, []))
            if kind == "A":
                return Value("A", constant, LASTING, is_non_null=node.non_null)
            return Value(kind, out.from_word(kind, out.call("unbox", constant, WORD_KINDS[kind])))
        place = self._place_of_field(node, operands)
        return store(self, node, place, operands[-1]) if kind == "V" else load_field(out, kind, place, False)

    def _place_of_field(self, node: nodes.Linked, operands: list[Value]) -> str:
        is_static = isinstance(node, nodes.GetStatic | nodes.PutStatic)
        own_field = None if is_static else self.words.own_field(node)
        if node.kind == "V" and operands[-1].life == OWNED:
            cannot_fail = own_field is not None and (self.is_non_null(operands[0]) or node.args[0].non_null)
            operands[-1] = operands[-1] if cannot_fail else self.frame.hold(operands[-1])
        if is_static:
            return self.out.from_word("A", self._linked_word(node, operands))
        self.check_null(operands[0], node)
        if own_field is None:
            offset = self._linked_word(node, operands)
        else:
            position = self.words.position_of(node.link_name, False)
            self.words.own_fields[position], offset = own_field, self._load_word(position)
        return self.out.compute(f"getelementptr i8, ptr {operands[0].text}, i64 {offset}")

    def _call(self, node: nodes.Linked, operands: list[Value]) -> Value:
        """Allocation is a call too."""
        if node.use in ATTRIBUTE_USES:
            self.check_null(operands[0], node)
        is_multi_array = isinstance(node, nodes.NewMultiArray)
        name = f"{MULTI_ARRAY}{self.method.start + node.offset}" if is_multi_array else node.link_name
        position = self.words.position_of(name, True)
        held = [self.frame.hold(each) for each in operands]
        self._set_site(node, position)
        result = self.frame.call(self.out.from_word("A", self._load_word(position)), held, node.kind, self.handler)
        return Value("A", result.text, OWNED, is_non_null=True) if node.non_null else result

    def _test_type(self, node: nodes.Linked, value: Value) -> Value:
        """The class is resolved only for an object."""
        out, is_object = self.out, self.is_non_null(value) or node.args[0].non_null
        is_wanted = None if is_object else out.compute(f"icmp ne ptr {value.text}, {NULL}")
        klass = out.from_word("A", self._linked_word(node, [value], is_wanted))
        if isinstance(node, nodes.InstanceOf):
            return Value("I", out.compute(f"zext i1 {out.call('is_non_null_instance', value.text, klass)} to i32"))
        is_misfit = out.compute(f"xor i1 {out.call('can_cast', value.text, klass)}, true")
        self.fail_if(is_misfit, "cast", node, value.text, klass)
        return NOTHING
