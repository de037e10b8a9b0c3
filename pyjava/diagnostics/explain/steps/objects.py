"""The objects that frames and statics reach, within bounds that keep a recording small and quick to make."""

from __future__ import annotations

from array import array
from collections import deque
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from pyjava.diagnostics.explain.listing import short_type
from pyjava.diagnostics.explain.steps.containers import contents_of
from pyjava.diagnostics.explain.steps.patterns import is_the_programs
from pyjava.diagnostics.explain.steps.values import Value, Values, characters_text, primitive_text, string_text
from pyjava.vm.heap.arrays import TYPECODES

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.steps.selection import Selection
    from pyjava.diagnostics.explain.steps.states import State
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject

MOST_MEMBERS = 50  # fields, elements or entries of one object

# Most objects are sought from the outermost frame, so that they stay the same from step to step.
_MOST_LASTING, _MOST_NEAR = 70, 30
_NEAR = 2  # references away from the running frame
_RECENT_ELEMENTS = 10  # of those that a long array shows

_BUILDERS = ("java/lang/StringBuilder", "java/lang/StringBuffer")
_PLAIN_HOLDERS = frozenset(
    ["java/lang/Object", "java/util/Optional", "java/util/KeyValueHolder"]
    + [f"java/util/concurrent/atomic/Atomic{each}" for each in ("Integer", "Long", "Reference")]
)

_Found = dict[int, tuple["State", list["JavaObject"]]]  # by number: the description, and the objects that it names


class _Shape(NamedTuple):
    """What is shown of a class's instances."""

    fields: list[tuple[str, str, str, str]]  # the name, type, descriptor and slot of each
    is_open: bool


class Objects:
    def __init__(self, values: Values, selection: Selection) -> None:
        self._values, self._selection = values, selection
        self._shapes: WeakKeyDictionary[JavaClass, _Shape] = WeakKeyDictionary()
        self._recent: dict[int, dict[int, None]] = {}  # by array: the indices that were last used, oldest first

    def note_element(self, target: JavaObject, index: int) -> bool:
        """An instruction is about to use it, so it is shown however far into its array. Tells whether that is new."""
        if len(target.data) <= MOST_MEMBERS or not MOST_MEMBERS - _RECENT_ELEMENTS <= index < len(target.data):
            return False
        recent = self._recent.setdefault(self._values.number_of(target), {})
        is_new = index not in recent
        recent[index] = recent.pop(index, None)
        if len(recent) > _RECENT_ELEMENTS:
            del recent[next(iter(recent))]
        return is_new

    def reached(self, roots: list[JavaObject], variables: list[JavaObject], operands: list[JavaObject]) -> State:
        """`variables` and `operands` are those of the running frame. Operands come and go, so they displace nothing."""
        found: _Found = {}
        self._search(roots, _MOST_LASTING, found)
        if len(found) < _MOST_LASTING:
            self._search(operands, _MOST_LASTING + _MOST_NEAR - len(found), found)
        else:
            self._search(variables, _MOST_NEAR, found, deepest=_NEAR)
            self._search(operands, _MOST_NEAR, found, deepest=0)
        return {str(number): description for number, (description, _) in found.items()}

    def _search(self, roots: list[JavaObject], most: int, found: _Found, deepest: int = _MOST_LASTING) -> None:
        pending, seen = deque((each, 0) for each in roots), set[int]()
        while pending and len(seen) < most:
            target, depth = pending.popleft()
            if (number := self._values.number_of(target)) not in seen:
                seen.add(number)
                if number not in found:
                    held: list[JavaObject] = []
                    found[number] = {"type": self._values.types[str(number)], **self._inside(target, held)}, held
                if depth < deepest:
                    pending += [(each, depth + 1) for each in found[number][1]]

    def value(self, value: Any, descriptor: str, held: list[JavaObject]) -> Value:
        """If it is the number of an object, that object is added to `held`."""
        result = self._values.of(value, descriptor)
        if not isinstance(result, str):
            held.append(value)
        return result

    def _inside(self, target: JavaObject, held: list[JavaObject]) -> State:
        klass = target.vm_class
        if klass.component:
            return self._array(target, klass.component.descriptor, held)
        fields, is_open = self._shape_of(klass)
        if not fields and (summary := self._summary(target, held)):
            return summary
        if not is_open:
            return {"kind": "opaque"}
        shown = {
            str(position): [name, declared, self.value(getattr(target, slot), descriptor, held)]
            for position, (name, declared, descriptor, slot) in enumerate(fields[:MOST_MEMBERS])
        }
        cut = {"cut": len(fields) - MOST_MEMBERS} if len(fields) > MOST_MEMBERS else {}
        return {"kind": "object", "fields": shown, **cut}

    def _shape_of(self, klass: JavaClass) -> _Shape:
        """The library's insides are shown only where its methods are watched."""
        if (shape := self._shapes.get(klass)) is None:
            outer = klass.loader.classes.get(klass.name.partition("$")[0], klass)  # a LinkedList's nodes count too
            is_watched = any(map(self._selection.in_class, [outer, *klass.superclasses()]))
            shows_all = not is_the_programs(klass) and (is_watched or klass.name in _PLAIN_HOLDERS)
            fields = [each for each in klass.layout if shows_all or is_the_programs(each.owner)]
            shape = self._shapes[klass] = _Shape(
                [(each.name, short_type(each.descriptor), each.descriptor, each.slot) for each in fields],
                shows_all or is_the_programs(klass),
            )
        return shape

    def _array(self, target: JavaObject, descriptor: str, held: list[JavaObject]) -> State:
        data = target.data
        leading = data if len(data) <= MOST_MEMBERS else data[: MOST_MEMBERS - _RECENT_ELEMENTS]
        recent = sorted(self._recent.get(self._values.number_of(target), ()))
        if descriptor[0] in "L[":
            elements = {str(at): self.value(each, descriptor, held) for at, each in enumerate(leading)}
        else:
            elements = _primitive_elements(leading.tobytes(), descriptor)
        if recent:
            elements = elements | {str(at): self.value(data[at], descriptor, held) for at in recent}
        return {"kind": "array", "length": len(data), "elements": elements}

    def _summary(self, target: JavaObject, held: list[JavaObject]) -> State | None:
        """Of what the library keeps in it."""
        names = [each.name for each in target.vm_class.superclasses() if each.loader.object is None]
        if names[0] in _BUILDERS and target.value:
            return {"kind": "text", "text": characters_text(target.value.data, target.coder, target.count)}
        if "java/lang/Throwable" in names and target.detailMessage:
            return {"kind": "text", "text": string_text(target.detailMessage)}
        if "java/lang/Thread" in names and target.name:
            return {"kind": "text", "text": string_text(target.name)}
        with suppress(AttributeError):  # a null, in one that has not been constructed yet or is being changed
            if contents := contents_of(target):
                kind, (length, members) = contents
                numbered = enumerate(islice(members, min(max(length, 0), MOST_MEMBERS)))
                if kind == "map":
                    entries = {str(at): [self.value(each, "L", held) for each in pair] for at, pair in numbered}
                    return {"kind": kind, "length": length, "entries": entries}
                elements = {str(at): self.value(each, "L", held) for at, each in numbered}
                return {"kind": kind, "length": length, "elements": elements}
        return None


@lru_cache(maxsize=2 * (_MOST_LASTING + _MOST_NEAR))
def _primitive_elements(data: bytes, descriptor: str) -> State:
    """Most arrays are as they were a step ago. Bytes tell that quickly, and tell -0.0 from 0.0."""
    return {str(at): primitive_text(each, descriptor) for at, each in enumerate(array(TYPECODES[descriptor], data))}
