"""Ctrl-C during a call. Python would raise it anywhere, such as between taking a monitor and entering its block."""

from __future__ import annotations

import threading
from signal import SIGINT
from typing import Any

from pyjava.api.errors import Signalled
from pyjava.vm.host.frames import PythonFrame
from pyjava.vm.host.signal_handlers import handler_cell
from pyjava.vm.threads.java_thread import JavaThread
from pyjava.vm.threads.stopping import is_in_callback, stop_threads


def own_handler_cell() -> list[Any]:
    """Where the current thread's handler of SIGINT is. Only the main thread runs one."""
    return handler_cell(SIGINT) if threading.current_thread() is threading.main_thread() else [None]


class Deferral:
    """Stands in for the program's `handler` during a call. It runs that at once, but holds back what it raises."""

    __slots__ = ("handler", "thread")

    def __init__(self, thread: JavaThread) -> None:
        self.thread = thread
        self.handler: object = None

    def __call__(self, number: int, frame: PythonFrame) -> None:
        thread, handler = self.thread, self.handler
        while isinstance(handler, Deferral):  # of another VM, whose callback has called this one
            handler = handler.handler
        with thread.vm.stack.extended():
            try:
                if callable(handler):
                    handler(number, frame)
            except BaseException as error:
                if not thread.is_stoppable or is_in_callback(thread, frame):
                    raise
                stop = error if isinstance(error, KeyboardInterrupt | Signalled) else Signalled(error)
                if not thread.pending:
                    stop_threads({thread: stop})
                    return
                thread.interruption = thread.pending.take()  # the user insists, so no handler is to see this one
                raise stop from None
