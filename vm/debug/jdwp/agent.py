"""The agent's life: it finds a debugger, serves it until it leaves, and listens for the next."""

from __future__ import annotations

import socket
from _thread import allocate_lock
from typing import TYPE_CHECKING

from pyjava.vm import events
from pyjava.vm.debug.jdwp.commands import answer
from pyjava.vm.debug.jdwp.connection import BadPacket, Connection
from pyjava.vm.debug.jdwp.constants import SUSPEND_ALL, SUSPEND_NONE, EventKind
from pyjava.vm.debug.jdwp.listener import HANDLERS
from pyjava.vm.debug.jdwp.occurrences import Occurrence
from pyjava.vm.debug.jdwp.options import parse_options
from pyjava.vm.debug.jdwp.requests import Request
from pyjava.vm.debug.jdwp.session import Session
from pyjava.vm.debug.jdwp.transport import FailedHandshake, Server, TransportError, connect
from pyjava.vm.debug.stepper import Stepper
from pyjava.vm.heap.objects import VmStop
from pyjava.vm.tools.console import complain, say

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread

_NOT_INITIALISED = "ERROR: JDWP Transport dt_socket failed to initialize, TRANSPORT_INIT(510)"
_STATUS_WITHOUT_TRANSPORT, _STATUS_AFTER_TIMEOUT = 2, 0  # HotSpot's
_RETRY_SECONDS, _LAST_REPLY_SECONDS = 0.1, 2.0
# A debugger can name only prepared classes, and finds these in HotSpot from the start.
_PREPARED_EXCEPTIONS = (
    "java/lang/ArithmeticException", "java/lang/ArrayStoreException", "java/lang/ClassCastException",
    "java/lang/IllegalArgumentException", "java/lang/IllegalMonitorStateException", "java/lang/NullPointerException",
)  # fmt: skip


class Agent:
    def __init__(self, vm: Machine) -> None:
        """Before the VM starts."""
        self.vm = vm
        self.options = parse_options(vm.options.debugger or "")
        self._server: Server | None = None
        self._session: Session | None = None
        self._is_closed = False
        self._answering = allocate_lock()
        self._awaiting: JavaThread | None = None  # the main thread, until the start has been settled
        self._refusal: int | None = None  # the exit status, if it may not go on
        vm.state(Stepper).guard_all()

    @property
    def agent_properties(self) -> dict[str, str]:
        """How a debugger that attaches to a process finds the port."""
        server = self._server
        return {"sun.jdwp.listenerAddress": f"dt_socket:{server.port}" if server else ""}

    # On the main thread

    def start(self) -> bool:
        """Before the program runs. False if the VM must not start, for a reason that has been printed."""
        vm, main = self.vm, self.vm.threads.current()
        for name in _PREPARED_EXCEPTIONS:
            vm.classes.initialised(name)
        vm.events.listeners = [*vm.events.listeners, self._hear]
        self._awaiting = main
        vm.threads.start_service("JDWP Transport Listener: dt_socket", self._run)
        while self._awaiting:
            main.block()
        if self._refusal is not None:
            if not vm.options.owns_process:
                return False
            vm.threads.halt(self._refusal)
            raise VmStop
        if (session := self._session) and session.reporter.thread():  # which waits for as long as it is suspended
            self._hear(events.ThreadStarted())
        return True

    # On the agent's

    def _run(self) -> None:
        thread, options = self.vm.threads.current(), self.options
        try:
            try:
                first = None if options.listens else connect(thread, options.address, options.timeout)
                if not first:
                    self._listen()
            except TransportError as error:
                complain(self.vm, f"{error}\n{_NOT_INITIALISED}\n")
                self._refusal = _STATUS_WITHOUT_TRANSPORT
                return
            if first:
                self._serve(thread, first)
                return
            if not options.suspends:
                self._release_main()
            self._serve_one_after_another(thread)
        finally:
            self._release_main()
            self._stop_listening()

    def _serve_one_after_another(self, thread: JavaThread) -> None:
        try:
            self._serve(thread, self._accept(thread, self.options.timeout))
        except TransportError as error:
            complain(self.vm, f"{error}\n")
            self._refusal = _STATUS_AFTER_TIMEOUT
            if not self._awaiting:
                self.vm.threads.halt(_STATUS_AFTER_TIMEOUT)
            return
        try:
            while not self._is_closed:
                self._listen()
                self._serve(thread, self._accept(thread, None))
        except TransportError as error:  # the program runs on, though its port is now another's
            complain(self.vm, f"{error}\n")

    def _listen(self) -> None:
        self._server = Server(self.options.address, self.options.allowed)
        if not self.options.is_quiet:
            say(self.vm, f"Listening for transport dt_socket at address: {self._server.port}\n")

    def _accept(self, thread: JavaThread, timeout: float | None) -> socket.socket:
        """There is one debugger at a time, so the port is then closed."""
        while server := self._server:
            try:
                peer = server.accept(thread, timeout)
            except FailedHandshake as failure:
                complain(self.vm, f"Debugger failed to attach: {failure}\n")
            except OSError:
                thread.block(_RETRY_SECONDS)
            else:
                self._stop_listening()
                return peer
        raise VmStop

    def _serve(self, thread: JavaThread, peer: socket.socket) -> None:
        with peer:
            session = self._session = Session(thread, Connection(peer, thread), self.options)
            try:
                session.is_ending = self._is_closed
                self._report_start(session)
                while not session.is_ending and (packet := session.connection.next_command()):
                    with self._answering:
                        answer(session, packet)
                if session.exit_status is not None:
                    self._is_closed, self._session = True, None
                    self.vm.threads.halt(session.exit_status)
            except BadPacket as error:
                complain(self.vm, f"Debugger disconnected: {error}\n")
            finally:
                self._session = None
                session.end()

    def _report_start(self, session: Session) -> None:
        """Before any command is read, lest a resumption overtake the suspension."""
        if (main := self._awaiting) and not session.is_ending:
            automatic = Request(EventKind.VM_START, SUSPEND_ALL if self.options.suspends else SUSPEND_NONE)
            session.reporter.report(None, [Occurrence(EventKind.VM_START, (main.object,))], automatic)
            self._release_main()

    def _release_main(self) -> None:
        main, self._awaiting = self._awaiting, None
        if main:
            main.wake()

    def _stop_listening(self) -> None:
        server, self._server = self._server, None
        if server:
            server.socket.close()

    # On any

    def _hear(self, event: events.Event) -> None:
        session = self._session
        if handle := HANDLERS.get(type(event)):
            if session:
                handle(session, event)
        elif isinstance(event, events.VmHalting | events.CloseRequested):
            self._is_closed = True
            if session:
                _report_death(session, may_wait=isinstance(event, events.VmHalting))
                if self._answering.acquire(timeout=_LAST_REPLY_SECONDS):  # it may be the resumption that led here
                    self._answering.release()
                session.end()
        elif isinstance(event, events.ProcessForked):
            self._leave_to_parent()

    def _leave_to_parent(self) -> None:
        """In a forked child. Closing its copies of the sockets tells the debugger nothing."""
        session, self._session = self._session, None
        self._stop_listening()
        if session:
            session.connection.socket.close()
            session.end()

    def close(self) -> None:
        self._stop_listening()
        self.vm.events.listeners = [each for each in self.vm.events.listeners if each != self._hear]


def _report_death(session: Session, may_wait: bool) -> None:
    thread = session.reporter.thread() if may_wait else None
    session.reporter.report(thread, [Occurrence(EventKind.VM_DEATH, ())], Request(EventKind.VM_DEATH, SUSPEND_NONE))
