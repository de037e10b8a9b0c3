"""One debugger's time with the VM: what it has asked for, and the reporting of that."""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.vm.debug.jdwp.constants import SUSPEND_ALL, SUSPEND_EVENT_THREAD, SUSPEND_NONE, Error, EventKind, Refusal
from pyjava.vm.debug.jdwp.encoding import byte, encode
from pyjava.vm.debug.jdwp.ids import Ids
from pyjava.vm.debug.jdwp.occurrences import Occurrence
from pyjava.vm.debug.jdwp.requests import Request, Requests
from pyjava.vm.debug.jdwp.stops import KINDS_WITH_STOPS
from pyjava.vm.debug.jdwp.suspension import Suspension
from pyjava.vm.debug.jdwp.watcher import CodeWatcher
from pyjava.vm.debug.stepper import Stepper
from pyjava.vm.host.locks import is_held
from pyjava.vm.threads.java_thread import JavaThread

if TYPE_CHECKING:
    from pyjava.vm.debug.jdwp.connection import Connection
    from pyjava.vm.debug.jdwp.options import AgentOptions
    from pyjava.vm.heap.objects import JavaObject

_HEARING_THROWS = (EventKind.EXCEPTION, EventKind.SINGLE_STEP)
_HELD_EVENT_SECONDS = 0.01


class Session:
    def __init__(self, agent_thread: JavaThread, connection: Connection, options: AgentOptions) -> None:
        self.vm, self.agent_thread = agent_thread.vm, agent_thread
        self.connection, self.options = connection, options
        self.stepper = self.vm.state(Stepper)
        self.ids = Ids(self.vm)
        self.requests = Requests()
        self.suspension = Suspension(agent_thread)
        self.lock = self.vm.classes.lock  # the stepper takes it too, so a second one would need an order
        self.holds_events = False
        self.exit_status: int | None = None  # with which the debugger has asked the VM to end
        self.is_ending = False  # once the reply to this command is sent
        self._watcher = CodeWatcher(self)
        self.stepper.add(self._watcher, makes_claims=False)

    def end(self) -> None:
        """The program goes on as if no debugger had been there."""
        self.connection.hang_up()
        with self.lock:
            self.holds_events = False
            for kind in EventKind:
                self.requests.remove(kind)
            self.stepper.remove(self._watcher)
            self.suspension.end()
            self.ids.clear()

    # Threads

    def threads(self) -> list[JavaThread]:
        """Those that the debugger is shown."""
        threads = [each for each in self.vm.threads.all() if each is not self.agent_thread]
        return [each for each in threads if self.options.lists_virtual or not each.is_virtual]

    def live_thread(self, thread_object: JavaObject) -> JavaThread:
        thread = thread_object.vm_peer
        if not isinstance(thread, JavaThread) or thread is self.agent_thread:
            raise Refusal(Error.INVALID_THREAD)
        return thread

    def reporting_thread(self) -> JavaThread | None:
        """The current thread, once it is not suspended. None if it is no thread of the program's, or not yet."""
        thread = self.vm.threads.running.get(get_ident())
        if not thread or not thread.fields or not thread.is_stoppable or thread is self.agent_thread:
            return None
        if is_held(self.lock):  # it must not wait with that
            return None
        self.suspension.hold(thread)
        return thread

    def suspend_all(self) -> None:
        self.ids.keep_what_is_sent(True)
        self.suspension.suspend_all()

    # Requests

    def add_request(self, request: Request) -> None:
        with self.lock:
            self.requests.add(request)
            self._follow_requests(request.kind)

    def remove_requests(self, kind: EventKind, is_meant: Callable[[Request], bool]) -> None:
        with self.lock:
            self.requests.remove(kind, is_meant)
            self._follow_requests(kind)

    def _follow_requests(self, kind: EventKind) -> None:
        if kind in _HEARING_THROWS:
            self.stepper.hear_throws(self._watcher, any(map(self.requests.of, _HEARING_THROWS)))
        if kind in KINDS_WITH_STOPS:
            self._watcher.follow_requests()

    # Events

    def report(self, thread: JavaThread | None, occurrences: list[Occurrence], unasked: Request | None = None) -> None:
        """As one composite event, on the thread where they happened. `unasked` stands for an automatic event."""
        if not unasked and not any(self.requests.of(each.kind) for each in occurrences):
            return
        with self.vm.stack.extended():
            while thread and self.holds_events:
                thread.block(_HELD_EVENT_SECONDS)
            with self.lock:
                matches = [(request, each) for each in occurrences for request in self._wanting(each)]
                matches += [(unasked, occurrences[0])] if unasked else []
                if not matches:
                    return
                policy = self._suspend_for(thread, max(request.policy for request, _ in matches))
                events: list[Any] = [(byte(each.kind), request.id, each.data) for request, each in matches]
                data = encode(self.ids, (byte(policy), events))
            self.connection.send_events(data)
            if thread:
                self.suspension.hold(thread)

    def _wanting(self, occurrence: Occurrence) -> list[Request]:
        requests = self.requests.of(occurrence.kind)
        found = [each for each in requests if each.wants(occurrence)]
        if any(each.has_expired for each in requests):
            self.remove_requests(occurrence.kind, lambda request: request.has_expired)
        return found

    def _suspend_for(self, thread: JavaThread | None, policy: int) -> int:
        """Gives the policy that was used: with no thread to suspend, it is all of them."""
        if policy == SUSPEND_NONE:
            return policy
        if thread:
            self.suspension.expect_at_event(thread)
        if thread and policy == SUSPEND_EVENT_THREAD:
            self.suspension.suspend(thread)
            return policy
        self.suspend_all()
        return SUSPEND_ALL
