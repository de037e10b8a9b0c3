"""Why a class is being initialised (JVMS 5.5)."""

from __future__ import annotations

from _thread import get_ident
from collections import defaultdict

from pyjava.diagnostics.explain.names import innermost_and_own, visible_frames
from pyjava.vm import events
from pyjava.vm.threads.frames import describe_frame

_TRIGGERS = {
    "new": "an instance was created (new)",
    "getstatic": "a static field was read (getstatic)",
    "putstatic": "a static field was written (putstatic)",
    "invokestatic": "a static method was called (invokestatic)",
    "reflection": "reflection or a method handle used it",
    "native code": "native code used it through JNI",
    "subclass": "its subclass {} was being initialised",
    "implementing class": "it has default methods, and {}, which implements it, was being initialised",
    "call site": "a call site was linked",
    "the VM": "the VM or the launcher used it",
}


class Triggers:
    def __init__(self) -> None:
        self._initialising: dict[int, list[str]] = defaultdict(list)  # by thread, outermost first

    def note(self, event: events.Event) -> None:
        if isinstance(event, events.InitialisationStarted):
            self._initialising[get_ident()].append(event.klass.java_name)
        elif isinstance(event, events.InitialisationEnded):
            del self._initialising[get_ident()][-1:]  # listening may have begun after it started

    def causes(self, event: events.InitialisationStarted) -> list[str]:
        """Of the event that has just been noted: the trigger, and then the code that pulled it."""
        frames = [f"at {describe_frame(each)}" for each in innermost_and_own(visible_frames())]
        return [_TRIGGERS[event.trigger].format(*self._initialising[get_ident()][-2:-1]), *frames]
