"""Control flow of the typed form: block order, dominators, loops and live variables."""

from __future__ import annotations

from pyjava.vm.ir.graph import Block
from pyjava.vm.ir.nodes import (
    Assign,
    Checkpoint,
    Node,
    Variable,
)
from pyjava.vm.ir.variables import (
    CAUGHT,
)


def reverse_postorder(entry: Block) -> list[Block]:
    """The reachable blocks, with `index` and `predecessors` filled in."""
    order = []
    entry.predecessors = []
    seen = {entry}
    path = [(entry, iter(entry.successors[::-1]))]
    while path:
        block, successors = path[-1]
        for successor in successors:
            if successor in seen:
                successor.predecessors.append(block)
            else:
                seen.add(successor)
                successor.predecessors = [block]
                path.append((successor, iter(successor.successors[::-1])))
                break
        else:
            order.append(path.pop()[0])
    order.reverse()
    for index, block in enumerate(order):
        block.index = index
    return order


def loop_tops(blocks: list[Block]) -> list[Block]:
    """The blocks that a jump goes back to. Every cycle has one, and in reducible flow they are the headers."""
    return [block for block in blocks if any(each.index >= block.index for each in block.predecessors)]


def find_loops(blocks: list[Block]) -> bool:
    """Fill in dominators and loops. False if the flow is irreducible: some loop has more than one way in."""
    for block in blocks:
        block.is_header, block.loop, block.outer_loop = False, None, None
        # In reducible flow, back edges change no dominator.
        forward = [each for each in block.predecessors if each.index < block.index]
        dominator = forward[0] if forward else block
        for other in forward[1:]:
            while other is not dominator:
                if other.index > dominator.index:
                    other = other.dominator
                else:
                    dominator = dominator.dominator
        block.dominator = dominator
    return all(_collect_loop(header) for header in reversed(blocks))  # inner loops first


def _collect_loop(header: Block) -> bool:
    pending = [each for each in header.predecessors if each.index >= header.index]
    if pending:
        header.is_header, header.loop = True, header
    while pending:
        block = pending.pop()
        if block.index < header.index:
            return False
        if block.loop is None:
            block.loop = header
        else:
            block = block.loop
            while block.outer_loop:
                block = block.outer_loop
            if block is header:
                continue
            block.outer_loop = header
        pending.extend(block.predecessors)
    return True


def is_in_loop(block: Block, header: Block) -> bool:
    loop = block.loop
    while loop and loop is not header:
        loop = loop.outer_loop
    return loop is header


def variables_read(node: Node) -> set[str]:
    read = {each.name for each in node.walk() if isinstance(each, Variable)}
    return read.union(node.kept) if isinstance(node, Checkpoint) else read


def live_variables(blocks: list[Block]) -> dict[Block, set[str]]:
    """For each block, the variables that may be read after its start before they are assigned."""
    live: dict[Block, set[str]] = {block: set() for block in blocks}
    changed = True
    while changed:
        changed = False
        for block in reversed(blocks):
            before = live_before_each(block, live)[0]
            if before != live[block]:
                live[block], changed = before, True
    return live


def live_before_each(block: Block, live: dict[Block, set[str]]) -> list[set[str]]:
    """The live variables before each statement of a block, and before its exit."""
    handled = live[block.landing] - {CAUGHT} if block.landing else set()
    current = handled.union(variables_read(block.exit), *[live[target] for target in block.targets])
    found = [current]
    for statement in reversed(block.statements):
        if isinstance(statement, Assign):
            current = current - {statement.name} | handled
        current = current | variables_read(statement)
        found.append(current)
    return found[::-1]
