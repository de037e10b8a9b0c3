"""Writing the lines of `-Xlog`, with HotSpot's decorations."""

from __future__ import annotations

import os
import time
from _thread import get_native_id
from contextlib import suppress

from pyjava.diagnostics.errors import DiagnosticsError
from pyjava.diagnostics.log_output import TAG_SETS, LogOutput


class LogWriter:
    def __init__(self, output: LogOutput, descriptor: int) -> None:
        self.wanted = output.tag_sets
        self._descriptor = descriptor
        self._start = time.monotonic_ns()
        self._widths = dict.fromkeys(output.decorators, 0)  # like HotSpot, pad each to the widest that it has been

    def write(self, tags: str, message: str) -> None:
        if tags not in self.wanted:
            return
        prefix = ""
        for name, width in self._widths.items():
            decoration = str(self._decoration(name, tags)).ljust(width)
            self._widths[name] = len(decoration)
            prefix += f"[{decoration}]"
        line = f"{prefix} {message}\n" if prefix else f"{message}\n"
        with suppress(OSError):  # a reader that has left is no reason to stop the program
            os.write(self._descriptor, line.encode(errors="surrogatepass"))

    def _decoration(self, name: str, tags: str) -> object:
        uptime, now = time.monotonic_ns() - self._start, time.time_ns() // 10**6
        match name:
            case "time" | "utctime":
                moment = (time.localtime if name == "time" else time.gmtime)(now // 1000)
                return time.strftime(f"%Y-%m-%dT%H:%M:%S.{now % 1000:03}%z", moment)
            case "uptime":
                return f"{uptime / 1e9:.3f}s"
            case "timemillis":
                return f"{now}ms"
            case "uptimemillis":
                return f"{uptime // 10**6}ms"
            case "timenanos":
                return f"{time.monotonic_ns()}ns"
            case "uptimenanos":
                return f"{uptime}ns"
            case "hostname":
                return os.uname().nodename
            case "pid":
                return os.getpid()
            case "tid":
                return get_native_id()
            case "level":
                return TAG_SETS[tags]
        return tags


def open_log_file(pattern: str) -> int:
    path = pattern.replace("%p", str(os.getpid())).replace("%t", time.strftime("%Y-%m-%d_%H-%M-%S"))
    try:
        if os.path.isfile(path) and not os.path.islink(path):
            os.replace(path, f"{path}.0")  # like HotSpot, keep the log of the run before
        return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
    except OSError as error:
        raise DiagnosticsError(f"Error opening log file '{path}': {error.strerror}") from None
