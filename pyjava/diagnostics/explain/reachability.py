"""The shortest chain of references from a root to an object, in Java's terms."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from struct import iter_unpack
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.names import is_of_the_library
from pyjava.diagnostics.explain.occasions import thread_name
from pyjava.vm.classfile.descriptors import source_name
from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.ir.variables import is_local_reference
from pyjava.vm.memory import edges, roots
from pyjava.vm.memory.roots import Root
from pyjava.vm.threads.frames import describe_frame

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.memory.graph import Graph

UNREACHED, FROM_A_ROOT = -2, -1

_LASTING = (roots.STATIC, roots.THREAD, roots.JNI_GLOBAL, roots.HOST)
_OF_THE_VM = (roots.PERMANENT_CLASS, roots.VM)
_LONGEST_PERIOD, _FEWEST_TURNS = 6, 3  # of a linked chain that is folded
_FIRST_STEPS, _LAST_STEPS = 10, 12  # that are left of a chain which is long even then

_ROOT_WORDS = {
    roots.THREAD: "{thread}",
    roots.RUNNING_CLASS: "{frame} is running in {thread}",
    roots.MONITOR: "a monitor that {thread} holds or waits for",
    roots.JNI_LOCAL: "a JNI local reference of {thread}",
    roots.JNI_GLOBAL: "a JNI global reference",
    roots.PERMANENT_CLASS: "a class that is never unloaded",
    roots.VM: "the VM's own table of {detail}",
}
_REFERENCE_WORDS = {
    edges.FIELD: "its field {0.name}",
    edges.ELEMENT: "its element {0}",
    edges.STATIC: "the static field {0.owner.java_name}.{0.name}",
    edges.SOFT: "its soft referent, until memory runs short",
    edges.CLASS: "its class",
    edges.SUPERTYPE: "its supertype",
    edges.CONSTANT: "its run-time constant pool",
    edges.LOADED_CLASS: "a class that it has loaded",
    edges.STACK_TRACE: "its stack trace",
    edges.PEER: "the VM's record of it",
}


class Chains:
    """Lasting roots have the first say, then running methods from the outermost in, and soft references the last.

    A method that works on a table has variables that lead into it. So a variable is no `entry` to the heap if its
    object is reached without it, by a root that has an earlier say.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.entries: dict[int, Root] = {}  # by the number of the object
        self.parents = array("i", [UNREACHED]) * len(graph.objects)
        self.order = array("i")  # in which the objects were reached
        self.ranked_roots = sorted(graph.roots, key=_say_of)
        for (is_passing, *_), equals in groupby(self.ranked_roots, key=_say_of):
            numbered = [(graph.numbers[root.target], root) for root in equals]
            for together in ([each] for each in numbered) if is_passing else [numbered]:
                for number, root in together:
                    if not is_passing or self.parents[number] == UNREACHED:
                        self.entries.setdefault(number, root)
                spread(graph, self.parents, self.order, [(number, FROM_A_ROOT) for number, _ in together])
        for source, referent in graph.soft_referents.items():  # each comes after one that leads to it
            if self.parents[source] != UNREACHED:
                spread(graph, self.parents, self.order, [(referent, source)])

    def reaches(self, target: Any) -> bool:
        """Strongly or softly."""
        return target in self.graph.numbers and self.parents[self.graph.numbers[target]] != UNREACHED

    def reaches_strongly(self, target: Any) -> bool:
        return self.reaches(target) and self.graph.numbers[target] < self.graph.strong_count

    def path_to(self, target: Any) -> list[int]:
        return self.path(self.graph.numbers[target]) if self.reaches(target) else []

    def path(self, number: int, parents: Sequence[int] = ()) -> list[int]:
        parents, path = parents or self.parents, []
        while number != FROM_A_ROOT:
            path.append(number)
            number = parents[number]
        return path[::-1]

    def steps(self, path: list[int]) -> list[str]:
        objects = [self.graph.objects[each] for each in path]
        spans = list(_folded(list(map(type, objects))))
        if len(spans) > _FIRST_STEPS + _LAST_STEPS + 1:
            spans[_FIRST_STEPS:-_LAST_STEPS] = [(spans[_FIRST_STEPS][0], spans[-_LAST_STEPS - 1][1], False)]
        steps = [self.root_step(self.entries[path[0]])]
        for first, last, is_repetition in spans:
            if first == last:
                words = reference_words(objects[first - 1], objects[first])
            else:
                words = f"{last - first + 1:,} more links" + " of that kind" * is_repetition
            steps.append(f"{words}: {describe(objects[last])}")
        return steps

    def root_step(self, root: Root) -> str:
        thread = f'the thread "{thread_name(root.thread)}"' if root.thread else ""
        frame = describe_frame(root.frame) if root.frame else ""
        if root.kind == roots.STATIC:
            words = _REFERENCE_WORDS[edges.STATIC].format(root.detail)
        elif root.kind == roots.HOST:
            words = "a Python object"
        elif root.kind == roots.FRAME and root.frame:
            words = f"{_variable_words(root.frame, root.detail)} of {frame} in {thread}{self._caller_words(root)}"
        elif root.kind == roots.OPERAND and frame:
            words = f"a variable of machine code in {thread}, probably of {frame}{self._caller_words(root)}"
        elif root.kind == roots.OPERAND:
            words = "an operand of a running method"
        else:
            words = _ROOT_WORDS[root.kind].format(thread=thread, frame=frame, detail=root.detail)
        return f"{words}: {describe(root.target)}"

    def _caller_words(self, root: Root) -> str:
        """For a frame of the library, the nearest one of the user's own that has a root."""
        outer = [each for each in self.graph.roots if each.thread is root.thread and each.depth >= root.depth >= 0]
        own = [each for each in outer if each.frame and not is_of_the_library(each.frame[0].method.owner)]
        nearest = min(own, key=lambda each: each.depth, default=root)
        return f", under {describe_frame(nearest.frame)}" if nearest.frame and nearest.depth > root.depth else ""


def _say_of(root: Root) -> tuple[bool, bool, int, bool]:
    """First whether it is a passing one. Within a frame, local variables come before temporaries."""
    if root.kind in _LASTING or root.kind in _OF_THE_VM:
        return False, root.kind in _OF_THE_VM, 0, False
    is_local = root.kind == roots.FRAME and is_local_reference(root.detail or "?")
    return True, root.kind != roots.OPERAND or root.depth >= 0, -root.depth, not is_local


def spread(graph: Graph, parents: array[int], order: array[int], seeds: list[tuple[int, int]], end: int = -1) -> None:
    """Search breadth first from these objects, each with its parent, through those that are UNREACHED but `end`."""
    starts, targets, position = graph.starts, graph.targets, len(order)
    for number, parent in seeds:
        if parents[number] == UNREACHED:
            parents[number] = parent
            order.append(number)
    while position < len(order):
        source = order[position]
        position += 1
        for target in targets[starts[source] : starts[source + 1]] if source != end else ():
            if parents[target] == UNREACHED:
                parents[target] = source
                order.append(target)


def repetition_at(types: Sequence[type], start: int) -> tuple[int, int]:
    """The period with which the types repeat from there, and where that ends. The period is 0 if they do not."""
    for period in range(1, _LONGEST_PERIOD + 1):
        end = start + period
        while end < len(types) and types[end] is types[end - period]:
            end += 1
        if end - start > _FEWEST_TURNS * period:
            return period, end
    return 0, start


def _folded(types: list[type]) -> Iterator[tuple[int, int, bool]]:
    """The first and last position of each step after the root, and whether it repeats those before it."""
    position = 0
    while position < len(types) - 1:
        period, end = repetition_at(types, position)
        shown = position + (period or 1)
        yield from ((each, each, False) for each in range(position + 1, shown + 1))
        position = max(shown, end - 1)
        if position > shown:
            yield shown + 1, position, True


def chain_rows(steps: list[str]) -> list[tuple[str, str | list[str] | None]]:
    return [("->" if position else "root", step) for position, step in enumerate(steps)]


def reference_words(source: JavaObject, target: JavaObject) -> str:
    if edges.has_reference_elements(source.vm_class):  # a thousand chains may lead through one long array
        with suppress(ValueError):
            return _REFERENCE_WORDS[edges.ELEMENT].format(source.data.index(target))
    for each in edges.references(source):
        if each.target is target and each.kind in _REFERENCE_WORDS:
            return _REFERENCE_WORDS[each.kind].format(each.detail)
    return "a reference that a running thread has changed since"


def _variable_words(frame: JavaFrame, name: str | None) -> str:
    if name is None:
        return "an argument"
    body, offset = frame
    code = body.java_code
    if code and is_local_reference(name):
        for start, length, name_index, _, slot in iter_unpack(">5H", code.local_variables):
            if slot == int(name[1:]) and start <= offset < start + length:
                return f"the variable {body.pool.entries[name_index][1]}"
    return "a variable"


def class_text(klass: JavaClass) -> str:
    return klass.java_name if klass.is_hidden else source_name(klass.descriptor)


def describe(target: JavaObject) -> str:
    klass = target.vm_class
    if klass.name == "java/lang/Class":
        return f"class {target.vm_peer.java_name}"
    return class_text(klass)
