"""Reshaping a graph so that it fits Python's `if` and `while`."""

from __future__ import annotations

from pyjava.vm.ir.flow import loop_tops, reverse_postorder
from pyjava.vm.ir.graph import Block, Graph
from pyjava.vm.ir.nodes import (
    PURE,
    Assign,
    Branch,
    Condition,
    Goto,
    Node,
    Number,
    Relation,
    Return,
    Switch,
    Variable,
)
from pyjava.vm.ir.variables import (
    stack_variable,
)
from pyjava.vm.tier1.conditions import Both, Either, Not

_LINEAR_CASES = 3
NEXT_BLOCK = stack_variable("I", 1 << 16)  # in flattened flow; above any position of the operand stack

Case = tuple[int, int, Block]  # the lowest key, the highest key, and their target


def simplify(graph: Graph) -> list[Block]:
    """The blocks in reverse postorder, with no switch left. Branches may now have compound `conditions`."""
    blocks = reverse_postorder(graph.entry)
    if len(blocks) == 1:
        return blocks
    for block in blocks:
        block.targets = [_shortcut(target) for target in block.targets]
        if isinstance(block.exit, Switch):
            _lower_switch(block, block.exit.keys)
    for block in reversed(reverse_postorder(graph.entry)):
        while isinstance(block.exit, Branch) and _absorb_condition(block):
            pass
    blocks = reverse_postorder(graph.entry)
    shared_returns = [block for block in blocks if len(block.predecessors) > 1 and _only_returns(block)]
    for shared in shared_returns:
        for block in shared.predecessors:
            block.targets = [Block(each.offset).end(each.exit) if each is shared else each for each in block.targets]
    return reverse_postorder(graph.entry) if shared_returns else blocks


def _only_returns(block: Block) -> bool:
    exit = block.exit
    return isinstance(exit, Return) and not block.statements and exit.effect == PURE and exit.depth < 4


def _shortcut(block: Block) -> Block:
    is_empty = isinstance(block.exit, Goto) and not block.statements and not block.can_throw
    return block.targets[0] if is_empty else block


def _lower_switch(block: Block, keys: tuple[int, ...]) -> None:
    default = block.targets[0]
    cases: list[Case] = []
    for key, target in sorted(zip(keys, block.targets[1:], strict=True), key=lambda case: case[0]):
        if cases and cases[-1][1:] == (key - 1, target):
            cases[-1] = (cases[-1][0], key, target)
        elif target is not default:
            cases.append((key, key, target))
    block.goto(_search(block, cases, default))


def _search(switch: Block, cases: list[Case], default: Block) -> Block:
    """A binary tree of branches."""

    def test(relation: Relation, value: int) -> Node:
        return Condition(relation, switch.exit.args[0], Number("I", value))

    if not cases:
        return default
    if len(cases) > _LINEAR_CASES:
        middle = len(cases) // 2
        condition = test("lt", cases[middle][0])
        targets = [_search(switch, half, default) for half in (cases[:middle], cases[middle:])]
    else:
        low, high, target = cases[0]
        condition = test("eq", low) if low == high else Both("I", (test("ge", low), test("le", high)))
        targets = [target, _search(switch, cases[1:], default)]
    return Block(switch.offset).end(Branch(condition, switch.exit.offset), *targets)


def _absorb_condition(block: Block) -> bool:
    """Join a branch to one that follows it and shares a target, as `&&` or `||` did in the source."""
    for side, second in enumerate(block.targets):
        shared = block.targets[1 - side]
        if not isinstance(second.exit, Branch) or second.statements or len(second.predecessors) > 1 or second is block:
            continue
        if shared not in second.targets or second.exit.depth + block.exit.depth > 60:
            continue
        if second.can_throw and block.can_throw and second.landing is not block.landing:
            continue
        # Both conditions are turned so that they are true for the way to the shared target.
        first_test = block.exit.args[0] if side == 1 else _negation(block.exit.args[0])
        second_side = second.targets.index(shared)
        second_test = second.exit.args[0] if second_side == 0 else _negation(second.exit.args[0])
        other = second.targets[1 - second_side]
        shared.predecessors.remove(second)
        other.predecessors = [block if each is second else each for each in other.predecessors]
        if second.can_throw:
            block.can_throw, block.landing = True, second.landing
        either = Either("I", (first_test, second_test))
        block.end(Branch(either, block.exit.offset), shared, other)
        return True
    return False


def _negation(condition: Node) -> Node:
    return Not("I", (condition,))


def flatten(graph: Graph) -> list[Block]:
    """Turn any flow into one loop around a switch on the next block's number, and give the former loops' tops.

    That is slower, but it always fits.
    """
    blocks = reverse_postorder(graph.entry)
    tops = [top for top in loop_tops(blocks) if not top.is_landing]
    for top in tops:
        top.can_throw = True
    dispatcher = Block(0)

    def jump_to(target: Block) -> Block:
        jump = Block(target.offset).goto(dispatcher)
        jump.statements.append(Assign(NEXT_BLOCK, Number("I", target.index), target.offset))
        return jump

    for block in blocks:
        block.is_landing = False
        block.targets = [jump_to(target) for target in block.targets]
        if block.landing:
            block.landing = jump_to(block.landing)
            block.landing.is_landing = True
    dispatcher.goto(_bisect(blocks))
    graph.entry = jump_to(graph.entry)
    return tops


def _bisect(blocks: list[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    middle = len(blocks) // 2
    test = Condition("lt", Variable(NEXT_BLOCK), Number("I", blocks[middle].index))
    return Block(0).end(Branch(test), _bisect(blocks[:middle]), _bisect(blocks[middle:]))
