"""The EventRequest set."""

from __future__ import annotations

from pyjava.vm.debug.jdwp.commands.table import Byte, command
from pyjava.vm.debug.jdwp.constants import MONITOR_EVENT_KINDS, SUSPEND_POLICIES, Error, EventKind, require
from pyjava.vm.debug.jdwp.modifiers import read_modifier
from pyjava.vm.debug.jdwp.reader import Reader
from pyjava.vm.debug.jdwp.requests import Request
from pyjava.vm.debug.jdwp.session import Session

SET = 15

# What a request of each kind has no meaning without.
_NEEDS = {
    EventKind.BREAKPOINT: "place",
    EventKind.SINGLE_STEP: "step",
    EventKind.FIELD_ACCESS: "field",
    EventKind.FIELD_MODIFICATION: "field",
}


def _event_kind(number: int) -> EventKind:
    require(number not in MONITOR_EVENT_KINDS, Error.NOT_IMPLEMENTED)
    require(number in list(EventKind), Error.INVALID_EVENT_TYPE)
    return EventKind(number)


@command(SET, 1)
def set_request(session: Session, kind: Byte, policy: Byte, reader: Reader) -> int:
    require(policy in SUSPEND_POLICIES, Error.ILLEGAL_ARGUMENT)
    request = Request(_event_kind(kind), policy)
    reader.repeated(lambda: read_modifier(session, request, reader))
    require(request.kind not in _NEEDS or getattr(request, _NEEDS[request.kind]), Error.ILLEGAL_ARGUMENT)
    if not (step := request.step):
        session.requests.add(request)
        return request.id
    suspension = session.suspension
    suspension.suspend(step.thread)  # so that it has a place to start from
    try:
        suspension.settle()
        step.begin(is_past_hook=suspension.state_of(step.thread).is_at_event)
        session.requests.add(request)
    finally:
        suspension.resume(step.thread)
    return request.id


@command(SET, 2)
def clear(session: Session, kind: Byte, request_id: int) -> None:
    session.requests.remove(_event_kind(kind), lambda request: request.id == request_id)


@command(SET, 3)
def clear_all_breakpoints(session: Session) -> None:
    session.requests.remove(EventKind.BREAKPOINT, lambda _: True)
