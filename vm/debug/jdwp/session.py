"""One debugger's time with the VM, as a directory of its parts.

They all lock the VM's class lock. The stepper takes that too, so a second one would need an order.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.debug.jdwp.constants import Error, Refusal
from pyjava.vm.debug.jdwp.ids import Ids
from pyjava.vm.debug.jdwp.reporting import Reporter
from pyjava.vm.debug.jdwp.requests import Requests
from pyjava.vm.debug.jdwp.suspension import Suspension
from pyjava.vm.debug.jdwp.watcher import CodeWatcher
from pyjava.vm.debug.stepper import Stepper
from pyjava.vm.threads.java_thread import JavaThread

if TYPE_CHECKING:
    from pyjava.vm.debug.jdwp.connection import Connection
    from pyjava.vm.debug.jdwp.options import AgentOptions
    from pyjava.vm.heap.objects import JavaObject


class Session:
    def __init__(self, agent_thread: JavaThread, connection: Connection, options: AgentOptions) -> None:
        vm = self.vm = agent_thread.vm
        self.connection, self.options = connection, options
        self.lock = vm.classes.lock
        self._stepper = vm.state(Stepper)
        self.ids = Ids(vm)
        self.requests = Requests(self.lock)
        self.suspension = Suspension(agent_thread, self.ids)
        self.reporter = Reporter(connection, self.ids, self.requests, self.suspension)
        self.is_ending = False  # once the reply to this command is sent
        self.exit_status: int | None = None  # with which the VM is to end then
        self._watcher = CodeWatcher(vm, self.requests, self.reporter)
        self.requests.on_change = self._watcher.follow_requests
        self._stepper.add(self._watcher, makes_claims=False)

    def end(self) -> None:
        """The program goes on as if no debugger had been there."""
        self.connection.hang_up()
        with self.lock:
            self.reporter.holds_events = False
            self.requests.end()
            self._stepper.remove(self._watcher)
            self.suspension.end()
            self.ids.clear()

    def threads(self) -> list[JavaThread]:
        """Those that the debugger is shown."""
        threads = [each for each in self.vm.threads.all() if each is not self.suspension.agent_thread]
        return [each for each in threads if self.options.lists_virtual or not each.is_virtual]

    def live_thread(self, thread_object: JavaObject) -> JavaThread:
        thread = thread_object.vm_peer
        if not isinstance(thread, JavaThread) or thread is self.suspension.agent_thread:
            raise Refusal(Error.INVALID_THREAD)
        return thread
