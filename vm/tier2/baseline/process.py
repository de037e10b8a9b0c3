"""A compiler process, as its VM sees it."""

from __future__ import annotations

import marshal
import os
import subprocess
import sys
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any, cast

from pyjava.vm.cache.classes import ClassRecord
from pyjava.vm.host.threads import start_host_thread
from pyjava.vm.tier2.baseline.parts import Part

if TYPE_CHECKING:
    from pyjava.vm.tier2.runtime.environment import Runtime

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__}.worker import main; main()"
_LOWEST_PRIORITY = 19


class CompilerProcess:
    """Whatever becomes of it, its methods raise nothing but OSError."""

    def __init__(self, runtime: Runtime, is_background: bool) -> None:
        self._helpers = runtime.vm.execution.helper_processes
        pipe = subprocess.PIPE
        if not os.path.basename(sys.executable or "").startswith("python"):  # an application that embeds it
            raise OSError("there is no Python to start a compiler process with")
        command = [sys.executable, "-c", _PROGRAM, *map(str, sys.path)]
        # In a group of its own, it gets none of the terminal's signals.
        self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, process_group=0)
        self._input, self._output = cast(IO[bytes], self._child.stdin), cast(IO[bytes], self._child.stdout)
        self._helpers.add(self._child.pid)
        self._unsent: list[Any] = [runtime.numbers]
        if is_background:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._child.pid, _LOWEST_PRIORITY)
                os.sched_setscheduler(self._child.pid, os.SCHED_IDLE, os.sched_param(0))

    def compile(self, classes: list[tuple[ClassRecord, dict[int, str | None]]]) -> list[list[Part] | str]:
        """For each class, its parts or the reason why it has none."""
        request = [(ClassRecord("", record.file, {}, None).pack(), methods) for record, methods in classes]
        try:
            self._input.write(b"".join(map(marshal.dumps, [*self._unsent, request])))
            self._input.flush()
            self._unsent.clear()
            answers = marshal.load(self._output)
        except (BrokenPipeError, EOFError, ValueError, TypeError):
            raise OSError("the compiler process has ended") from None
        return [each if isinstance(each, str) else list(map(Part._make, each)) for each in answers]

    def kill(self) -> None:
        """From any thread."""
        self._child.kill()

    def close(self) -> None:
        """On a busy machine, a process of the lowest priority takes seconds even to end. So a thread waits for it."""
        self.kill()
        try:
            start_host_thread(self._reap, 0)
        except RuntimeError:
            self._reap()

    def _reap(self) -> None:
        with suppress(OSError), self._child:  # which closes the pipes, and waits
            pass
        self._helpers.discard(self._child.pid)

    def abandon(self) -> None:
        """In a forked child, whose copies of the pipes would keep the process from noticing the end of its VM."""
        with open(os.devnull, "r+b") as nothing:
            for stream in (self._input, self._output):
                if not stream.closed:
                    os.dup2(nothing.fileno(), stream.fileno(), inheritable=False)
