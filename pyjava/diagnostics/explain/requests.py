"""Following each request for a class: why it was made, and which loaders it went to."""

from __future__ import annotations

from _thread import get_ident
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import dropwhile
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.names import dotted, innermost_and_own, loader_name, visible_frames
from pyjava.vm import events
from pyjava.vm.threads.frames import describe_frame, java_frames

if TYPE_CHECKING:
    from pyjava.vm.execution.bodies import JavaFrame

_REASONS = {
    "supertype": "it is a supertype of {}",
    "verification": "the verifier needed it for {}",
    "resolution": "a reference to it was resolved",
    "reflection": "reflection asked for it",
    "native code": "native code asked for it with FindClass",
    "the VM": "the VM or the launcher needed it",
}
_MOST_DIRECT = 100  # for each thread


@dataclass
class Request:
    name: str
    reason: str
    subject: str | None
    asked: list[str] = field(default_factory=list)  # names, which keep no loader from being unloaded
    stack: list[tuple[int, int]] = field(default_factory=list)  # where Java code made it, outermost frame first
    callers: int = 0  # how many of those frames are not the loader's own


class Requests:
    def __init__(self) -> None:
        self._open: dict[int, list[Request]] = defaultdict(list)  # the VM's own, by thread
        self._direct: dict[int, dict[str, Request]] = defaultdict(dict)  # those that Java code makes of a loader

    def note(self, event: events.Event) -> None:
        if isinstance(event, events.LoadEnded):
            self._open[get_ident()].pop()
        elif isinstance(event, events.LoadStarted | events.LoaderAsked):
            request = self._own(event.name) or self._continued(event.name) or self._begun(event)
            if isinstance(event, events.LoadStarted):
                self._open[get_ident()].append(request)
            if (loader := loader_name(event.loader)) not in request.asked:
                request.asked.append(loader)

    def _own(self, name: str) -> Request | None:
        return next((each for each in reversed(self._open[get_ident()]) if each.name == name), None)

    def _continued(self, name: str) -> Request | None:
        """Nothing tells the end of a request that Java code made, so it lasts while its callers are on the stack."""
        if request := self._direct[get_ident()].get(name):
            stack = _places(list(java_frames()))
            if stack[: request.callers] == request.stack[: request.callers] and stack != request.stack:
                return request
        return None

    def _begun(self, event: events.LoadStarted | events.LoaderAsked) -> Request:
        if isinstance(event, events.LoadStarted) and event.reason != "delegation":
            return Request(event.name, event.reason, event.subject)
        direct, frames = self._direct[get_ident()], list(java_frames())
        if len(direct) > _MOST_DIRECT:
            del direct[next(iter(direct))]
        callers = len(list(dropwhile(_is_loading, frames)))
        direct[event.name] = Request(event.name, "loader", None, stack=_places(frames), callers=callers)
        return direct[event.name]

    def current(self, name: str) -> Request | None:
        return self._own(name) or self._continued(name)

    def finish(self, name: str) -> None:
        self._direct[get_ident()].pop(name, None)

    def causes(self, name: str) -> list[str]:
        """Why this thread is loading a class, from the nearest cause to the user's own code."""
        lines, request, passed = [], self.current(name), set()
        while request and request.name not in passed:
            passed.add(request.name)
            reason = _REASONS.get(request.reason, "Java code asked a loader for it").format(
                dotted(request.subject or "")
            )
            lines.append(reason if request.name == name else f"which was being loaded because {reason}")
            request = self.current(request.subject or "") if request.reason == "supertype" else None
        frames = innermost_and_own(dropwhile(_is_loading, visible_frames()))
        return [*(lines or ["Java code defined it"]), *(f"at {describe_frame(each)}" for each in frames)]

    def loaders_asked(self, name: str) -> list[str]:
        request = self.current(name)
        return list(request.asked) if request else []


def _places(frames: list[JavaFrame]) -> list[tuple[int, int]]:
    return [(id(body.method), offset) for body, offset in reversed(frames)]


def _is_loading(frame: JavaFrame) -> bool:
    method = frame[0].method
    if method.owner.name.startswith(
        ("jdk/internal/loader/", "java/security/AccessController", "java/net/URLClassLoader")
    ):
        return True
    if method.owner.name in ("java/lang/Class", "java/lang/System$1", "java/lang/System$2"):
        return method.name.startswith(("forName", "findBootstrap", "defineClass"))
    # Early in start-up it is not loaded yet, and watching must not load it.
    return method.owner.vm.classes.boot_loader.classes.get("java/lang/ClassLoader") in method.owner.supertypes
