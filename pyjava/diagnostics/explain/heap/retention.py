"""Which few objects retain the most, and where beneath them the memory accumulates.

An object retains those that it dominates: they could not be reached if it were gone.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from functools import cache
from heapq import nlargest
from itertools import pairwise
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.heap.dominators import TOP, Dominators
from pyjava.diagnostics.explain.heap.histogram import histogram
from pyjava.diagnostics.explain.names import is_of_the_library
from pyjava.diagnostics.explain.reachability import (
    FROM_A_ROOT,
    UNREACHED,
    Chains,
    class_text,
    describe,
    reference_words,
    repetition_at,
    spread,
)
from pyjava.vm.memory import roots

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.output import Answer
    from pyjava.vm.heap.objects import JavaObject

_MOST_RETAINERS, _MOST_CLASSES, _MOST_OTHER_ROOTS = 5, 4, 3
_OF_CLASSES = (roots.RUNNING_CLASS, roots.PERMANENT_CLASS)
_WORTH_NAMING = 1 / 20  # of the heap, for a retainer other than the largest
_LARGE_PART = 1 / 5  # of what a retainer retains
_NEARLY_ALL = 2 / 3  # what an object's large parts must come to, for the memory to accumulate in them and not in it
_SHORTEST_CHAIN, _LONGEST_LOOK = 20, 200  # objects, along which a linked chain is told from a branch of a tree


class Retention:
    """Objects go by their ranks in the dominator tree here, and by their numbers in the graph."""

    def __init__(self, chains: Chains, sizes: array[int]) -> None:
        self.chains, self.graph, self.sizes = chains, chains.graph, sizes
        tree = Dominators(self.graph.starts, self.graph.targets, chains.entries)
        self.numbers, self.ranks, self.dominators = tree.nodes, tree.ranks, tree.immediate
        retained = self.retained = array("q", map(sizes.__getitem__, self.numbers))
        retained[TOP] = 0
        self._links: dict[int, list[str]] = {}  # how a linked chain goes on, by the rank of its head
        for rank in range(len(retained) - 1, TOP, -1):
            retained[tree.immediate[rank]] += retained[rank]

    def largest(self) -> list[Answer]:
        retainers = self._retainers()
        owners = self._owners(retainers)
        parts = self._large_parts(retainers, owners)
        # What several roots share accumulates where it is.
        places = [[group] if len(group) > 1 else self._accumulations(group[0], parts) for group in retainers]
        members = iter(self._members([place for each in places for place in each]))
        return [
            {
                "bytes": self._size(group),
                "class": class_text(self._object(group[0]).vm_class),
                "instances": len(group),
                "accumulations": [self._describe(place, next(members)) for place in places[position]],
                "other_chain": self._other_chain(group[len(group) // 2]),
                "also_held_by": self._other_roots(owners, position),
            }
            for position, group in enumerate(retainers)
        ]

    def _describe(self, place: list[int], members: array[int]) -> Answer:
        chain = self.chains.steps(self.chains.path(self.numbers[place[len(place) // 2]]))
        size, numbers = self._size(place), array("i", map(self.numbers.__getitem__, members))
        held = histogram(map(self.graph.objects.__getitem__, numbers), map(self.sizes.__getitem__, numbers))
        return {
            "bytes": size,
            "chain": chain,
            "linked_by": self._links.get(place[0]),
            "holds": _largest(held, held[0]["bytes"]),
            "under": _largest(self._under_own_classes(members), size),
        }

    def _object(self, rank: int) -> JavaObject:
        return self.graph.objects[self.numbers[rank]]

    def _size(self, group: list[int]) -> int:
        return sum(map(self.retained.__getitem__, group))

    def _retainers(self) -> list[list[int]]:
        """Each is one object that nothing dominates, or else all the small ones of a class that several roots share."""
        least = self.retained[TOP] * _WORTH_NAMING
        groups: dict[object, list[int]] = defaultdict(list)
        for rank, dominator in enumerate(self.dominators):
            if dominator == TOP != rank:
                is_alone = self.retained[rank] >= least or self.numbers[rank] in self.chains.entries
                groups[rank if is_alone else type(self._object(rank))].append(rank)
        largest = nlargest(_MOST_RETAINERS, groups.values(), key=self._size)
        return largest[:1] + [each for each in largest[1:] if self._size(each) >= least]

    def _owners(self, groups: list[list[int]]) -> array[int]:
        """For each rank, the position of the group that retains it, or -1."""
        owners = array("b", [-1]) * len(self.dominators)
        for position, group in enumerate(groups):
            for rank in group:
                owners[rank] = position
        for rank, dominator in enumerate(self.dominators):
            if owners[rank] < 0:
                owners[rank] = owners[dominator]
        return owners

    def _large_parts(self, retainers: list[list[int]], owners: array[int]) -> _Parts:
        least = [self._size(group) * _LARGE_PART for group in retainers]
        parts = _Parts(len(owners))
        for rank, (owner, size) in enumerate(zip(owners, self.retained, strict=True)):
            if owner >= 0 and size >= least[owner]:
                parts.add(self.dominators[rank], rank)
        return parts

    def _accumulations(self, top: int, parts: _Parts) -> list[list[int]]:
        """Descend while a few parts have nearly all, but not into a chain or a tree, nor among an array's equals."""
        found, pending = [], [top]
        while pending:
            path = [pending.pop()]
            while len(large := self._holders_of_nearly_all(path[-1], parts)) == 1:
                path += large
                if len(path) % _LONGEST_LOOK == 0 and self._head_of_chain(path) is not None:
                    break
            if (head := self._head_of_chain(path)) is not None:
                found.append(head)
                continue
            last = self._object(path[-1]).vm_class
            if len(large) > 1 and not last.component and all(self._object(each).vm_class is not last for each in large):
                pending += large
            else:
                while len(path) > 1 and self._object(path[-2]).vm_class is last:  # back to the top of a tree
                    path.pop()
                found.append(path[-1])
        return [[each] for each in sorted(found, key=self.retained.__getitem__, reverse=True)]

    def _holders_of_nearly_all(self, rank: int, parts: _Parts) -> list[int]:
        large = parts.of(rank)
        return large if self._size(large) >= self.retained[rank] * _NEARLY_ALL else []

    def _head_of_chain(self, path: list[int]) -> int | None:
        """If the path ends in links of one kind. Note how they lead on."""
        objects = [self._object(each) for each in path[-_LONGEST_LOOK:]]
        period, length = repetition_at([type(each) for each in reversed(objects)], 0)
        if length < _SHORTEST_CHAIN:
            return None
        links = pairwise(objects[-length:][: period + 1])
        self._links[path[-length]] = [f"{reference_words(*each)}: {describe(each[1])}" for each in links]
        return path[-length]

    def _members(self, places: list[list[int]]) -> list[array[int]]:
        members = [array("i") for _ in places]
        for rank, owner in enumerate(self._owners(places)):
            if owner >= 0:
                members[owner].append(rank)
        return members

    def _under_own_classes(self, members: array[int]) -> list[Answer]:
        """Each counts for its nearest dominator that is not the class library's: a string tells nobody whose it is."""
        objects, numbers, sizes, dominators = self.graph.objects, self.numbers, self.sizes, self.dominators
        totals = array("q", [0]) * len(dominators)
        is_own = cache(lambda klass: not (klass.component or is_of_the_library(klass)))
        own = array("i")
        for rank in reversed(members):
            totals[rank] += sizes[numbers[rank]]
            if is_own(objects[numbers[rank]].vm_class):
                own.append(rank)
            else:
                totals[dominators[rank]] += totals[rank]
        return histogram(map(self._object, own), map(totals.__getitem__, own))

    def _other_chain(self, rank: int) -> list[str] | None:
        """One that avoids the object at which the shortest begins. To cut the shortest would then free nothing."""
        graph, goal = self.graph, self.numbers[rank]
        first = self.chains.path(goal)[0]
        parents, order = array("i", [UNREACHED]) * len(graph.objects), array("i")
        parents[first] = FROM_A_ROOT  # so that the search passes it by
        spread(graph, parents, order, [(each, FROM_A_ROOT) for each in self.chains.entries], goal)
        if goal != first:
            return self.chains.steps(self.chains.path(goal, parents)) if parents[goal] != UNREACHED else None
        holder = next((each for each in order if goal in graph.successors(each)), None)
        return None if holder is None else self.chains.steps([*self.chains.path(holder, parents), goal])

    def _other_roots(self, owners: array[int], position: int) -> list[str]:
        """Those that lead into what it retains and are no entries, such as the variables of a method at work on it."""
        others: dict[JavaObject, roots.Root] = {}
        for root in self.chains.ranked_roots:
            number = self.graph.numbers[root.target]
            entry = self.chains.entries.get(number)
            is_same = root is entry or (entry and entry.frame and root.frame)  # it was merely passed on
            leads_on = bool(self.graph.successors(number))  # to hold a lone array or number is to hold next to nothing
            if leads_on and not is_same and root.kind not in _OF_CLASSES and owners[self.ranks[number]] == position:
                others.setdefault(root.target, root)
        return [self.chains.root_step(each) for each in list(others.values())[:_MOST_OTHER_ROOTS]]


def _largest(rows: list[Answer], measure: int) -> list[Answer]:
    return [row for row in rows[:_MOST_CLASSES] if row["bytes"] >= measure * _WORTH_NAMING]


class _Parts:
    """Some children of each rank, as linked lists: in a long chain, nearly every object is a large part of the last."""

    def __init__(self, count: int) -> None:
        self._first, self._next = array("i", [TOP]) * count, array("i", [TOP]) * count

    def add(self, rank: int, part: int) -> None:
        self._next[part], self._first[rank] = self._first[rank], part

    def of(self, rank: int) -> list[int]:
        found = [self._first[rank]]
        while found[-1] != TOP:
            found.append(self._next[found[-1]])
        return found[:-1]
