"""java.lang.ProcessHandleImpl: waiting for processes, ending them, and what /proc says of them."""

from __future__ import annotations

import os
import pwd
import signal
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakMethod

from pyjava.runtime_lib.os_errors import as_java_reads
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.host.threads import start_host_thread
from pyjava.vm.host.turns import take_turns

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("java/lang/ProcessHandleImpl")
info_natives = NativeClass("java/lang/ProcessHandleImpl$Info")

_NOT_A_CHILD = -2
_KILLED_BY_SIGNAL = 0x80
_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_RETRY_SECONDS = 0.02

natives.constant(None, "initNative()V")
natives.leaf("getCurrentPid0()J")(os.getpid)


class Status(NamedTuple):
    parent: int
    start_milliseconds: int
    processor_nanoseconds: int


@cache
def _boot_milliseconds() -> int:
    with open("/proc/stat", "rb") as lines:
        return next(int(line.split()[1]) for line in lines if line.startswith(b"btime ")) * 1000


def _status_of(pid: int, start: int = 0) -> Status | None:
    """None if it has gone, which includes its number being reused since `start`."""
    take_turns()
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()  # proc(5)'s, from the third on
    except OSError:
        return None
    started = _boot_milliseconds() + int(fields[19]) * 1000 // _TICKS_PER_SECOND
    used = (int(fields[11]) + int(fields[12])) * 10**9 // _TICKS_PER_SECOND
    return Status(int(fields[1]), started, used) if start in (0, started) else None


@natives.method("waitForProcessExit0(JZ)I")
def wait_for_exit(vm: Machine, pid: int, reap: bool) -> int:
    try:
        while not (ending := os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | (0 if reap else os.WNOWAIT))):
            _wait_for_change(vm, pid)
    except ChildProcessError:
        return _NOT_A_CHILD
    return ending.si_status + (0 if ending.si_code == os.CLD_EXITED else _KILLED_BY_SIGNAL)


def _wait_for_change(vm: Machine, pid: int) -> None:
    """Nothing can wake a thread in `waitid`, and a pidfd is a descriptor. So a thread that holds no VM waits there."""
    thread = vm.threads.current()
    exits: list[int] = []
    wake = WeakMethod(thread.wake)

    def watch() -> None:
        with suppress(ChildProcessError):
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        exits.append(pid)
        if wake_waiter := wake():
            wake_waiter()

    try:
        start_host_thread(watch, 0)
    except RuntimeError:
        return thread.block(_RETRY_SECONDS)
    while not exits:
        thread.block()


@natives.leaf("isAlive0(J)J")
def start_time(pid: int) -> int:
    status = _status_of(pid)
    return status.start_milliseconds if status else -1


@natives.leaf("parent0(JJ)J")
def parent_of(pid: int, start: int) -> int:
    status = _status_of(pid, start)
    return status.parent if status else -1


@natives.leaf("destroy0(JJZ)Z")
def destroy(pid: int, start: int, forcibly: bool) -> bool:
    if _status_of(pid, start):
        with suppress(OSError):
            os.kill(pid, signal.SIGKILL if forcibly else signal.SIGTERM)
            return True
    return False


@natives.method("getProcessPids0(J[J[J[J)I")
def list_processes(
    vm: Machine, parent: int, pids: JavaArray, parents: JavaArray | None, starts: JavaArray | None
) -> int:
    """The children of `parent`, or all processes for 0. The count may exceed the arrays' room."""
    count = 0
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        status = _status_of(pid)
        if status and parent in (0, status.parent) and pid not in vm.execution.helper_processes:
            for array, value in ((pids, pid), (parents, status.parent), (starts, status.start_milliseconds)):
                if array and count < len(array.data):
                    array.data[count] = value
            count += 1
    return count


@info_natives.method("info0(J)V")
def describe(vm: Machine, this: JavaObject, pid: int) -> None:
    """What cannot be read stays unset."""
    if status := _status_of(pid):
        this.startTime, this.totalTime = status.start_milliseconds, status.processor_nanoseconds
    with suppress(OSError, KeyError):
        this.user = vm.strings.new(as_java_reads(pwd.getpwuid(os.stat(f"/proc/{pid}").st_uid).pw_name))
    with suppress(OSError), open(f"/proc/{pid}/cmdline", "rb") as file:
        if command_line := file.read():
            words = os.fsdecode(command_line).removesuffix("\0").split("\0")
            program, *arguments = map(as_java_reads, _command_of(vm, pid, words))
            this.command = vm.strings.new(program)
            this.commandLine = vm.strings.new(" ".join([program, *arguments]))
            this.arguments = vm.objects.string_array(arguments) if arguments else None


def _command_of(vm: Machine, pid: int, words: list[str]) -> list[str]:
    """To the system, this launcher and the others like it are Python."""
    if vm.options.own_command:
        launcher, python_words = vm.options.own_command(vm.home.path)
        if words[: len(python_words)] == python_words:
            return [launcher, *words[len(python_words) :]]
    try:
        return [os.readlink(f"/proc/{pid}/exe"), *words[1:]]
    except OSError:
        return words
