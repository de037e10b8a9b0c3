"""The dominator tree, against its definition."""

import random
from array import array
from itertools import chain

import pytest

from pyjava.diagnostics.explain.heap.dominators import TOP, Dominators


def dominators_of(successors, roots):
    starts = [0]
    for each in successors:
        starts.append(starts[-1] + len(each))
    tree = Dominators(starts, array("i", chain.from_iterable(successors)), roots)
    return {
        node: tree.nodes[rank] if rank != TOP else None
        for node, rank in zip(tree.nodes[1:], tree.immediate[1:], strict=True)
    }


def reached(successors, roots, without=None):
    found, pending = set(), list(roots)
    while pending:
        if (node := pending.pop()) != without and node not in found:
            found.add(node)
            pending += successors[node]
    return found


@pytest.mark.parametrize("size", [3, 8, 20, 50])
def test_random_graphs(size):
    for seed in range(3000 // size):
        chance = random.Random(seed)
        reach, degree = chance.choice([2, 4, size]), chance.choice([2, 3, 4, 8])  # a short reach gives deep trees
        successors = [
            [(node + chance.randint(-reach, reach)) % size for _ in range(chance.randint(1, degree))]
            for node in range(size)
        ]
        roots = chance.choices(range(size), k=chance.randint(1, 3))
        alive = reached(successors, roots)
        freed = {node: alive - reached(successors, roots, node) - {node} for node in alive}
        nearest = {
            node: min((each for each in alive if node in freed[each]), key=lambda each: len(freed[each]), default=None)
            for node in alive
        }
        assert dominators_of(successors, roots) == nearest, seed


def test_a_doubly_linked_list_is_deeper_than_any_recursion():
    length = 30_000
    successors = [[1, length], *([node - 1, (node + 1) % (length + 1)] for node in range(1, length + 1))]
    assert set(dominators_of(successors, [0]).values()) == {None, 0}
