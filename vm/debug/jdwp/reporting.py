"""Telling the debugger of what it has asked for, and suspending as it has asked."""

from __future__ import annotations

from _thread import get_ident
from typing import TYPE_CHECKING, Any

from pyjava.vm.debug.jdwp.constants import SUSPEND_ALL, SUSPEND_EVENT_THREAD, SUSPEND_NONE
from pyjava.vm.debug.jdwp.encoding import byte, encode
from pyjava.vm.host.locks import is_held

if TYPE_CHECKING:
    from pyjava.vm.debug.jdwp.connection import Connection
    from pyjava.vm.debug.jdwp.ids import Ids
    from pyjava.vm.debug.jdwp.occurrences import Occurrence
    from pyjava.vm.debug.jdwp.requests import Request, Requests
    from pyjava.vm.debug.jdwp.suspension import Suspension
    from pyjava.vm.threads.java_thread import JavaThread

_HELD_EVENT_SECONDS = 0.01


class Reporter:
    def __init__(self, connection: Connection, ids: Ids, requests: Requests, suspension: Suspension) -> None:
        self._vm, self._connection, self._ids = suspension.vm, connection, ids
        self._requests, self._suspension = requests, suspension
        self.holds_events = False

    def thread(self, waits: bool = True) -> JavaThread | None:
        """The current one, once it is not suspended. None if it is no thread of the program's, or must not wait now."""
        suspension, thread = self._suspension, self._vm.threads.running.get(get_ident())
        if not thread or not thread.fields or not thread.is_stoppable:
            return None
        if thread is suspension.agent_thread or is_held(suspension.lock):
            return None
        if waits:
            suspension.hold(thread)
        return thread

    def report(self, thread: JavaThread | None, occurrences: list[Occurrence], unasked: Request | None = None) -> None:
        """As one composite event, on the thread where they happened. `unasked` stands for an automatic event."""
        if not unasked and not any(self._requests.of(each.kind) for each in occurrences):
            return
        with self._vm.stack.extended():
            while thread and self.holds_events:
                thread.block(_HELD_EVENT_SECONDS)
            with self._suspension.lock:
                matches = [(request, each) for each in occurrences for request in self._requests.wanting(each)]
                matches += [(unasked, occurrences[0])] if unasked else []
                if not matches:
                    return
                policy = self._suspend(thread, max(request.policy for request, _ in matches))
                events: list[Any] = [(byte(each.kind), request.id, each.data) for request, each in matches]
                data = encode(self._ids, (byte(policy), events))
            self._connection.send_events(data)
            if thread:
                self._suspension.hold(thread)

    def _suspend(self, thread: JavaThread | None, policy: int) -> int:
        """Gives the policy that was used: with no thread to suspend, it is all of them."""
        if policy == SUSPEND_NONE:
            return policy
        if thread:
            self._suspension.expect_at_event(thread)
        if thread and policy == SUSPEND_EVENT_THREAD:
            self._suspension.suspend(thread)
            return policy
        self._suspension.suspend_all()
        return SUSPEND_ALL
