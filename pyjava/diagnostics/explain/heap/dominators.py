"""The dominator tree of a graph, by the simple form of Lengauer and Tarjan's algorithm, with no recursion.

One node dominates another if every path from the roots to that one leads through it.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence

TOP = 0  # the rank of an added node, which refers to every root
_FINISHED = -1  # lies beneath a node's successors on the stack of the search


class Dominators:
    """A node's rank is its place in a depth-first search. So its dominators all have lower ranks.

    The successors of node `n` are `targets[starts[n] : starts[n + 1]]`.
    """

    def __init__(self, starts: Sequence[int], targets: array[int], roots: Iterable[int]) -> None:
        self.ranks = array("i", [0]) * (len(starts) - 1)  # by node; 0 if it is not reached
        self.nodes = array("i", [-1])  # by rank, as are all that follow
        self.immediate = array("i", [TOP])  # the nearest dominator; until that is known, the parent in the search
        self._semi = array("i", [TOP])  # semidominators
        # The predecessors that have a higher rank, as linked lists. A node's descendants come last in its list.
        self._first_link, self._next_link, self._sources = array("i", [-1]), array("i"), array("i")
        for root in roots:
            if not self.ranks[root]:
                self._search(root, starts, targets)
            self._semi[self.ranks[root]] = TOP
        self._solve()
        del self._semi, self._first_link, self._next_link, self._sources

    def _search(self, root: int, starts: Sequence[int], targets: array[int]) -> None:
        ranks, nodes, parents, semi = self.ranks, self.nodes, self.immediate, self._semi
        first_link, next_link, sources = self._first_link, self._next_link, self._sources
        pending, source = array("i", [root]), TOP
        while pending:
            node = pending.pop()
            if node == _FINISHED:
                source = parents[source]
            elif not (rank := ranks[node]):
                parents.append(source)
                semi.append(source)
                source = ranks[node] = len(nodes)
                nodes.append(node)
                first_link.append(-1)
                pending.append(_FINISHED)
                pending += targets[starts[node] : starts[node + 1]]
            elif source > rank:
                next_link.append(first_link[rank])
                first_link[rank] = len(sources)
                sources.append(source)
            elif source < semi[rank]:
                semi[rank] = source

    def _solve(self) -> None:
        immediate, semi = self.immediate, self._semi
        first_link, next_link, sources = self._first_link, self._next_link, self._sources
        count = len(immediate)
        ancestors, labels = immediate[:], array("i", range(count))
        # Those whose semidominator is each rank, and not their parent, again as linked lists.
        first_waiting, next_waiting = array("i", [0]) * count, array("i", [0]) * count
        same_as = array("i", [0]) * count  # one that has the same nearest dominator
        floors, lasts = labels[:], labels[:]  # of each one's descendants: the lowest semidominator, the highest rank

        def least_above(start: int, limit: int) -> int:
            """The one with the lowest semidominator from `start` up to its first ancestor at or below `limit`."""
            top = ancestors[start]
            if top > limit:
                path = [start]
                while ancestors[top] > limit:
                    path.append(top)
                    top = ancestors[top]
                least, top = labels[top], ancestors[top]
                for each in reversed(path):
                    ancestors[each] = top
                    if semi[labels[each]] <= semi[least]:
                        least = labels[each]
                    labels[each] = least
            return labels[start]

        for rank in range(count - 1, -1, -1):
            waiting = first_waiting[rank]
            while waiting:
                least = least_above(waiting, rank)
                immediate[waiting] = rank
                same_as[waiting] = least if semi[least] < rank else 0
                waiting = next_waiting[waiting]
            link, lowest, floor, last = first_link[rank], semi[rank], floors[rank], lasts[rank]
            while link >= 0 and lowest:
                source = sources[link]
                if lowest <= floor and source <= last:  # no descendant can lower it, which spares most of a dense graph
                    break
                candidate = semi[least_above(source, rank)]
                if candidate < lowest:
                    lowest = semi[rank] = candidate
                link = next_link[link]
            parent = immediate[rank]
            floors[parent], lasts[parent] = min(floors[parent], floor, lowest), max(lasts[parent], last)
            if lowest != parent:
                next_waiting[rank], first_waiting[lowest] = first_waiting[lowest], rank
        for rank, other in enumerate(same_as):
            if other:
                immediate[rank] = immediate[other]
