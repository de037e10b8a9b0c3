"""One method inside a compiled function, the root or an inlined one: its variables, and its place on the Java stack."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.ir.nodes import Node
from pyjava.vm.ir.variables import is_temporary, kind_of_variable
from pyjava.vm.tier2.compile.values import LASTING, STABLE, Scalarised, Value
from pyjava.vm.tier2.compile.writer import NULL, TYPES

if TYPE_CHECKING:
    from pyjava.vm.ir.graph import Block
    from pyjava.vm.tier2.compile.analysis import Analysis
    from pyjava.vm.tier2.compile.frame import CompiledFrame, Place


class Scope:
    """Every variable has a place that LLVM turns into registers. `known` has the values that need no load from it."""

    def __init__(self, frame: CompiledFrame, body: object, analysis: Analysis, outer: Place) -> None:
        self.frame = frame
        self.out = frame.out
        self.body = body  # stands for the method in a `Place`
        self.analysis = analysis
        self.outer = outer  # the frames of the methods that it is inlined in
        self.handler = ""  # where to go when something is thrown
        self.landing: Block | None = None  # the current block's
        self.known: dict[str, Value] = {}
        self.first_slot = frame.top
        owners = analysis.owners | {assignment.name for _, assignment in analysis.owning_temporaries}
        self.slots = {name: frame.new_slot() for name in sorted(owners)}
        self.first_temporary = frame.top
        self.filled_slots: dict[str, None] = {}
        self._places: dict[str, str] = {}
        self._ways_in: dict[Block, list[tuple[dict[str, Value], set[str]]]] = {}

    def site(self, node: Node) -> Place:
        return self.site_at(node.offset)

    def site_at(self, offset: int) -> Place:
        return (self.body, offset), *self.outer

    def fail_if(self, condition: str, service: str, node: Node, *operands: str) -> None:
        self.frame.fail_if(condition, service, self.site(node), self.handler, *operands)

    def is_non_null(self, value: Value) -> bool:
        return value.is_non_null or value.name in self.frame.non_null

    def check_null(self, value: Value, node: Node) -> None:
        """The value is the node's first operand."""
        if not (self.is_non_null(value) or node.args[0].non_null):
            self.fail_if(self.out.compute(f"icmp eq ptr {value.text}, {NULL}"), "null", node)
            self.frame.non_null.add(value.name)

    # Variables

    def _place(self, name: str) -> str:
        if name not in self._places:
            self._places[name] = self.out.variable(TYPES[kind_of_variable(name)])
        return self._places[name]

    def read(self, name: str) -> Value:
        if name not in self.known:
            kind = kind_of_variable(name)
            self.known[name] = Value(kind, self.out.compute(f"load {TYPES[kind]}, ptr {self._place(name)}"), STABLE)
        return self.known[name]

    def write(self, name: str, value: Value, owns: bool) -> None:
        if owns and value.life == LASTING:
            self.out.call("drop", self.slots[name])
        elif owns:
            self.filled_slots[self.slots[name]] = None
            self.frame.put_in_slot(self.slots[name], value)
        if not isinstance(value, Scalarised) and not is_temporary(name) and name in self.analysis.assigned[None]:
            self.out.emit(f"store {value.typed}, ptr {self._place(name)}")
        self.known[name] = value.living(max(value.life, STABLE))

    # Between blocks

    def note_edge(self, target: Block, is_backward: bool = False, non_null: str | None = None) -> None:
        if is_backward:
            self._forget(self.known, self.analysis.live[target] & self.analysis.assigned.get(target, set()))
        else:
            checked = self.frame.non_null | {non_null} if non_null else set(self.frame.non_null)
            self._ways_in.setdefault(target, []).append((dict(self.known), checked))

    def is_reached(self, block: Block) -> bool:
        return block in self._ways_in

    def merge_edges(self, block: Block) -> None:
        """Keep what is known on every way in."""
        ways, live = self._ways_in.pop(block), self.analysis.live[block]
        first = ways[0][0]
        changing = self.analysis.assigned.get(block, set()) if block.is_header else set()
        self.known = {
            name: first[name]
            for name in live - changing
            if name in first and all(name in known and known[name].name == first[name].name for known, _ in ways)
        }
        for known, _ in ways:
            self._forget(known, live - self.known.keys())
        self.frame.non_null = set.intersection(*[checked for _, checked in ways])

    def _forget(self, known: dict[str, Value], names: set[str]) -> None:
        """These variables will be read from their places, where only a real object can be."""
        for name in names:
            if isinstance(value := known.get(name), Scalarised):
                value.escape()
