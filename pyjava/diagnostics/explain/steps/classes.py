"""The classes whose states and statics a recording shows."""

from __future__ import annotations

from typing import TYPE_CHECKING
from weakref import ref

from pyjava.diagnostics.explain.listing import short_type
from pyjava.diagnostics.explain.names import loader_name
from pyjava.diagnostics.explain.steps.objects import MOST_MEMBERS
from pyjava.vm.classes.java_class import LOADED

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.steps.objects import Objects
    from pyjava.diagnostics.explain.steps.states import State
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject

_MOST_BYSTANDERS = 40  # classes of the program that are shown though no recorded instruction has used them
_STATES = ("loaded", "linked", "being initialised", "initialised", "erroneous")


class Classes:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._shown: dict[tuple[int, str], tuple[ref[JavaClass], State]] = {}  # by loader and name
        self._loaders: dict[str, int] = {}  # how many have defined each name
        self.has_left_some_out = False

    def has(self, loader_serial: int, name: str) -> bool:
        return (loader_serial, name) in self._shown

    def add(self, klass: JavaClass) -> None:
        if not self.has(klass.loader.serial, name := klass.java_name):
            superclass = {"superclass": klass.superclass.java_name} if klass.superclass else {}
            facts = {"name": name, "loader": loader_name(klass.loader), **superclass}
            self._shown[klass.loader.serial, name] = ref(klass), facts
            self._loaders[name] = self._loaders.get(name, 0) + 1

    def add_if_there_is_room(self, klass: JavaClass) -> None:
        if len(self._shown) < _MOST_BYSTANDERS:
            self.add(klass)
        else:
            self.has_left_some_out = True

    def title(self, loader_serial: int, name: str) -> str:
        """With its loader, if the name alone could mean two classes."""
        if self._loaders.get(name, 0) > 1 and self.has(loader_serial, name):
            return f"{name} of {self._shown[loader_serial, name][1]['loader']}"
        return name

    def described(self, held: list[JavaObject]) -> State:
        """The objects that their statics refer to are added to `held`."""
        return {
            str(number): {**facts, **self._now(klass(), held)}
            for number, (klass, facts) in enumerate(self._shown.values())
        }

    def _now(self, klass: JavaClass | None, held: list[JavaObject]) -> State:
        if klass is None:
            return {"state": "unloaded"}
        fields = [each for each in klass.fields.values() if each.is_static] if klass.state != LOADED else []
        statics = {
            str(at): [each.name, short_type(each.descriptor), self._objects.value(each.value, each.descriptor, held)]
            for at, each in enumerate(fields[:MOST_MEMBERS])
        }
        cut = {"cut": len(fields) - MOST_MEMBERS} if len(fields) > MOST_MEMBERS else {}
        return {"state": _STATES[klass.state], **({"statics": statics} if statics else {}), **cut}
