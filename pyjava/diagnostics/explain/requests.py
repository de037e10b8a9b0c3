"""Following each request for a class: why it was made, and which loaders it went to."""

from __future__ import annotations

from _thread import get_ident
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import dropwhile
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.names import dotted, innermost_and_own, loader_name, visible_frames
from pyjava.vm import events
from pyjava.vm.threads.frames import describe_frame

if TYPE_CHECKING:
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.execution.bodies import JavaFrame

_REASONS = {
    "supertype": "it is a supertype of {}",
    "verification": "the verifier needed it for {}",
    "resolution": "a reference to it was resolved",
    "reflection": "reflection asked for it",
    "native code": "native code asked for it with FindClass",
    "the VM": "the VM or the launcher needed it",
}


@dataclass
class Request:
    name: str
    reason: str
    subject: str | None
    asked: list[Loader] = field(default_factory=list)


class Requests:
    def __init__(self) -> None:
        self._open: dict[int, list[Request]] = defaultdict(list)  # the VM's own, by thread
        self._direct: dict[int, dict[str, Request]] = defaultdict(dict)  # those that Java code makes of a loader

    def note(self, event: events.Event) -> Request | None:
        """Gives the request that an event belongs to."""
        if isinstance(event, events.LoadEnded):
            return self._open[get_ident()].pop()
        if not isinstance(event, events.LoadStarted | events.LoaderAsked):
            return None
        is_new = isinstance(event, events.LoadStarted) and event.reason != "delegation"
        request = self.current(event.name)
        if isinstance(event, events.LoadStarted):
            if is_new and not (request and request in self._open[get_ident()]):
                request = Request(event.name, event.reason, event.subject)
            self._open[get_ident()].append(request := request or self._made_directly(event.name))
        request = request or self._made_directly(event.name)
        if event.loader not in request.asked:
            request.asked.append(event.loader)
        return request

    def _made_directly(self, name: str) -> Request:
        direct = self._direct[get_ident()]
        if len(direct) > 100:  # requests that found nothing never end
            del direct[next(iter(direct))]
        return direct.setdefault(name, Request(name, "loader", None))

    def current(self, name: str) -> Request | None:
        own = (each for each in reversed(self._open[get_ident()]) if each.name == name)
        return next(own, None) or self._direct[get_ident()].get(name)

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
        return [loader_name(each) for each in request.asked] if request else []


def _is_loading(frame: JavaFrame) -> bool:
    method = frame[0].method
    if method.owner.name.startswith(
        ("jdk/internal/loader/", "java/security/AccessController", "java/net/URLClassLoader")
    ):
        return True
    if method.owner.name in ("java/lang/Class", "java/lang/System$1", "java/lang/System$2"):
        return method.name.startswith(("forName", "findBootstrap", "defineClass"))
    return method.owner.vm.classes.boot_class("java/lang/ClassLoader") in method.owner.supertypes
