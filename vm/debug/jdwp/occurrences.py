"""Something that has happened in the program, which becomes an event for each request that wants it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field
    from pyjava.vm.debug.activations import Activation
    from pyjava.vm.debug.jdwp.constants import EventKind
    from pyjava.vm.debug.jdwp.steps import Step
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.threads.java_thread import JavaThread


@dataclass(slots=True)
class Occurrence:
    kind: EventKind
    data: tuple[Any, ...]  # what the event holds after its request's id
    # The rest is what modifiers test.
    thread: JavaThread | None = None
    klass: JavaClass | None = None  # the one that was prepared, or whose code is running
    unloaded_name: str = ""
    frame: Activation | None = None
    field: Field | None = None
    holder: JavaObject | None = None  # of that field
    throwable: JavaObject | None = None
    is_caught: bool = False
    step: Step | None = None  # the one that has ended

    @property
    def class_name(self) -> str:
        return self.klass.java_name if self.klass else self.unloaded_name


def receiver_of(frame: Activation) -> JavaObject | None:
    kind, value = frame.locals().get(0, ("", None))
    return value if kind == "A" and not frame.method.is_static else None
