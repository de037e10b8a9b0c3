"""A call for an expression, which a thread makes from where an event has suspended it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.vm.classfile.descriptors import split_method_descriptor
from pyjava.vm.debug.jdwp.constants import INVOKE_SINGLE_THREADED, Error, require
from pyjava.vm.debug.jdwp.encoding import encode
from pyjava.vm.debug.jdwp.values import Value, checked, tagged, typed
from pyjava.vm.heap.objects import JavaObject, Thrown

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method
    from pyjava.vm.debug.jdwp.session import Session


def checked_arguments(method: Method, given: list[Value]) -> list[Any]:
    parameters = split_method_descriptor(method.descriptor)[0]
    require(len(given) == len(parameters), Error.ILLEGAL_ARGUMENT)
    return [checked(value, parameter, method.owner.loader) for value, parameter in zip(given, parameters, strict=True)]


class Invocation:
    """`result` is the descriptor of what `work` gives. The thread itself sends the reply."""

    def __init__(
        self, session: Session, thread: JavaObject, options: int, result: str, work: Callable[[], Any]
    ) -> None:
        self._session, self._thread = session, session.live_thread(thread)
        self._state = session.suspension.state_of(self._thread)
        self._is_alone = options & INVOKE_SINGLE_THREADED
        self._result, self._work = result, work

    def start(self, packet_id: int) -> None:
        state, suspension = self._state, self._session.suspension
        with suspension.lock:
            require(not state.is_invoking, Error.ALREADY_INVOKING)
            require(state.is_at_event and state.count, Error.INVALID_THREAD)
            state.call, state.is_invoking = lambda: self._run(packet_id), True
            if self._is_alone:
                suspension.resume(self._thread)
            else:
                suspension.resume_all()

    def _run(self, packet_id: int) -> None:
        session, thread = self._session, self._thread
        steps = session.requests.steps_of(thread)
        try:
            for step in steps:
                step.is_set_aside = True
            outcome = typed(self._result, self._work()), tagged(None)
        except Thrown as thrown:
            outcome = typed(self._result, None if self._result[0] in "L[" else 0), tagged(thrown.throwable)
        except BaseException:
            session.connection.reply(packet_id, Error.INTERNAL)
            raise
        finally:
            self._state.is_invoking = False
            for step in steps:
                step.is_set_aside = False
        with session.lock:
            session.suspension.expect_at_event(thread)
            if self._is_alone:
                session.suspension.suspend(thread)
            else:
                session.suspension.suspend_all()
        session.connection.reply(packet_id, Error.NONE, encode(session.ids, outcome))
