"""A VM's objects at one instant, by class, with what their fields held then.

No thread can be stopped at will. But none runs during a chain of C functions, so one such chain copies every field.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any

from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.host.collector import group_instances, include_start_up

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field
    from pyjava.vm.machine import Machine


@contextmanager
def settled_heap(vm: Machine, live: bool) -> Iterator[None]:
    """In which to take a snapshot: no collection runs. If `live`, one has just removed the garbage."""
    include_start_up()
    with vm.stack.extended(), vm.memory.lock:
        if live:
            vm.memory.collect(counts=False)
        yield


class Snapshot:
    """It keeps them all alive. The elements of primitive arrays are not copied, as that could double the heap."""

    def __init__(self, vm: Machine, with_values: bool) -> None:
        self._steps: list[Callable[[], object]] = []
        with vm.classes.lock:
            self.instances: dict[JavaClass, list[JavaObject]] = {klass: [] for klass in _all_classes(vm)}
            self.columns: dict[JavaClass, dict[Field, list[Any]]] = {}  # a value for each instance
            self.statics: dict[Field, list[Any]] = {}  # one value each
            self.lengths: dict[JavaClass, list[int]] = {}  # of its arrays
            self.elements: dict[JavaClass, list[Any]] = {}  # of all its arrays of references, end to end
            if with_values:
                for klass in self.instances:
                    self._plan_copies(klass)
            groups = {each: found for klass, found in self.instances.items() for each in _python_types(klass)}
            group_instances(groups, self._steps)
        self._steps.clear()

    def _plan_copies(self, klass: JavaClass) -> None:
        instances = self.instances[klass]
        for field in klass.fields.values():
            if field.is_static:
                self.statics[field] = self._copy(_read([field], "value", _zero_of(field)))
        if klass.component:
            self.lengths[klass] = self._copy(map(len, _read(instances, "data", ())))
            if not klass.component.is_primitive:
                self.elements[klass] = self._copy(chain.from_iterable(_read(instances, "data", ())))
        elif klass.python_type:
            self.columns[klass] = {
                field: self._copy(_read(instances, field.slot, _zero_of(field))) for field in klass.layout
            }

    def _copy(self, values: Iterable[Any]) -> list[Any]:
        """Empty until the instant."""
        copied: list[Any] = []
        self._steps.append(partial(copied.extend, values))
        return copied


def _read(holders: list[Any], slot: str, zero: object) -> Iterator[Any]:
    """A slot is unset while its object is being allocated, and a static field until its class is prepared."""
    return map(getattr, holders, repeat(slot), repeat(zero))


def _zero_of(field: Field) -> int | None:
    return None if field.descriptor[0] in "L[" else 0


def _all_classes(vm: Machine) -> Iterator[JavaClass]:
    klass: JavaClass | None
    for klass in [*vm.classes.loaded(), *vm.classes.primitives.values()]:
        while klass:
            if not klass.is_primitive and hasattr(klass, "mirror"):
                yield klass
            klass = klass.array_class


def _python_types(klass: JavaClass) -> list[type]:
    """What carries a record of the VM's, such as a backtrace, is an Object with a type of its own."""
    if not klass.python_type:
        return []
    return [klass.python_type, *(each for each in klass.python_type.__subclasses__() if each.vm_class is klass)]
