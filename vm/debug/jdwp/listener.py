"""The events of classes and threads, from those that the VM reports."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.vm import events
from pyjava.vm.debug.jdwp.constants import EventKind
from pyjava.vm.debug.jdwp.descriptions import signature_for, signature_of, status_of
from pyjava.vm.debug.jdwp.encoding import tagged_type
from pyjava.vm.debug.jdwp.occurrences import Occurrence

if TYPE_CHECKING:
    from collections.abc import Callable

    from pyjava.vm.debug.jdwp.session import Session


def _class_prepared(session: Session, event: events.ClassLinked) -> None:
    klass, thread = event.klass, session.reporter.thread()
    data = thread and thread.object, tagged_type(klass), signature_of(klass), status_of(klass)
    session.reporter.report(thread, [Occurrence(EventKind.CLASS_PREPARE, data, thread, klass)])


def _class_unloaded(session: Session, event: events.ClassUnloaded) -> None:
    """No thread may wait here, in the middle of a collection."""
    session.reporter.report(
        None, [Occurrence(EventKind.CLASS_UNLOAD, (signature_for(event.name),), unloaded_name=event.name)]
    )


def _class_redefined(session: Session, event: events.ClassRedefined) -> None:
    """Its offsets now mean other places. The debugger sets its breakpoints again."""

    def is_in_class(place: Any) -> bool:
        return bool(place and (method := place[0]()) and method.owner is event.klass)

    session.requests.remove(EventKind.BREAKPOINT, lambda request: is_in_class(request.place))


def _thread_started(session: Session, event: events.ThreadStarted) -> None:
    """It is told of even while the VM is suspended, since the debugger can already see it."""
    if thread := session.reporter.thread(waits=False):
        session.reporter.report(thread, [Occurrence(EventKind.THREAD_START, (thread.object,), thread)])
        session.suspension.hold(thread)


def _thread_ending(session: Session, event: events.ThreadEnding) -> None:
    if thread := session.reporter.thread():
        session.reporter.report(thread, [Occurrence(EventKind.THREAD_DEATH, (thread.object,), thread)])
        session.requests.remove(EventKind.SINGLE_STEP, lambda each: bool(each.step and each.step.thread is thread))
        session.suspension.forget(thread)


HANDLERS: dict[type[events.Event], Callable[[Session, Any], None]] = {
    events.ClassLinked: _class_prepared,
    events.ClassUnloaded: _class_unloaded,
    events.ClassRedefined: _class_redefined,
    events.ThreadStarted: _thread_started,
    events.ThreadEnding: _thread_ending,
}
