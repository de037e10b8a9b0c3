"""What flags ask for at the first OutOfMemoryError, in HotSpot's order: a heap dump, commands, and a crash."""

from __future__ import annotations

import os
from _thread import RLock
from functools import partial
from typing import TYPE_CHECKING

from pyjava.vm.events import Event, MemoryExhausted
from pyjava.vm.tools.console import say

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


class ExhaustionActions:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self._lock = RLock()  # another thread that runs out must not end the VM before the dump is whole
        self._has_acted = False
        vm.events.listeners.append(self._notice)

    def _notice(self, event: Event) -> None:
        if not isinstance(event, MemoryExhausted):
            return
        flags, error = self.vm.options.flags, f"java.lang.OutOfMemoryError: {event.area}"
        with self._lock:
            if self._has_acted:
                return
            self._has_acted = True
            if flags.get("HeapDumpOnOutOfMemoryError"):
                say(self.vm, f"{error}\n")
                self._dump_heap(str(flags.get("HeapDumpPath", "")), int(flags.get("HeapDumpGzipLevel", 0)))
            if commands := flags.get("OnOutOfMemoryError"):
                say(self.vm, f'#\n# {error}\n# -XX:OnOutOfMemoryError="{commands}"\n')
                self._run(str(commands))
            if flags.get("CrashOnOutOfMemoryError"):
                say(self.vm, f"Aborting due to {error}\n")
                self._crash()

    def _dump_heap(self, path: str, gzip_level: int) -> None:
        from pyjava.vm.tools.heap_dump import dump_and_tell

        path = with_process_number(path)
        if not path or os.path.isdir(path):
            path = os.path.join(path, f"java_pid{os.getpid()}.hprof{'.gz' * bool(gzip_level)}")
        dump_and_tell(self.vm, partial(say, self.vm), path, live=False, gzip_level=gzip_level)

    def _run(self, commands: str) -> None:
        import subprocess

        _, output, errors = self.vm.options.standard_streams
        for command in filter(None, map(str.lstrip, with_process_number(commands).replace("\n", ";").split(";"))):
            say(self.vm, f'#   Executing /bin/sh -c "{command}"...\n')
            try:
                subprocess.run(["/bin/sh", "-c", command], stdout=output, stderr=errors, check=False)
            except OSError as error:
                say(self.vm, f"The command could not be run: {error.strerror}\n")

    def _crash(self) -> None:
        from pyjava.vm.native.crashes import abort

        abort(self.vm)


def with_process_number(text: str) -> str:
    return "%".join(part.replace("%p", str(os.getpid())) for part in text.split("%%"))
