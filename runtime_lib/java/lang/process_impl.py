"""java.lang.ProcessImpl: starting a child process."""

from __future__ import annotations

import errno
import os
import subprocess
from typing import TYPE_CHECKING

from pyjava.runtime_lib.descriptors import open_pair, release, standard_stream
from pyjava.runtime_lib.host_locale import inherited_environment
from pyjava.runtime_lib.os_errors import IO_EXCEPTION, error_number, reason_for
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("java/lang/ProcessImpl")

_PIPE = -1
_DEFAULT_SEARCH_PATH = b":/bin:/usr/bin"

natives.constant(None, "init()V")


@natives.method("forkAndExec(I[B[B[BI[BI[B[IZ)I")
def start(
    vm: Machine,
    this: JavaObject,
    mechanism: int,
    helper: JavaArray,
    program: bytes,
    argument_block: bytes,
    argument_count: int,
    environment_block: bytes | None,
    variable_count: int,
    directory: bytes | None,
    streams: JavaArray,
    merge_errors: bool,
) -> int:
    """Each text ends in a NUL. `streams` brings the child's three descriptors, and takes back our ends of its pipes."""
    command = [program[:-1], *argument_block.split(b"\0")[:argument_count]]
    if environment_block is None:
        environment = inherited_environment()
    else:
        environment = dict(entry.partition(b"=")[::2] for entry in environment_block.split(b"\0")[:variable_count])
    ours, theirs = [_PIPE] * 3, [standard_stream(vm, fd) for fd in streams.data]
    lent: list[int] = []
    try:
        for number, fd in enumerate(theirs):
            if fd == _PIPE:
                source, sink = open_pair(vm, os.pipe)
                ours[number], theirs[number] = (source, sink) if number else (sink, source)
                lent.append(theirs[number])
        if merge_errors:
            theirs[2] = theirs[1]
        pid = _spawn(command, environment, directory and directory[:-1], theirs)
    except OSError as error:
        lent += [fd for fd in ours if fd != _PIPE]
        raise vm.exceptions.new(IO_EXCEPTION, _describe(vm, error)) from None
    finally:
        for fd in lent:
            release(vm, fd)
    streams.data[0], streams.data[1], streams.data[2] = ours
    return pid


def _describe(vm: Machine, error: OSError) -> str:
    if vm.release.exec_failure_names_its_step:
        return f"Exec failed, error: {error_number(error)} ({reason_for(error)}) "
    return f"error={error_number(error)}, {reason_for(error)}"


def _spawn(command: list[bytes], environment: dict[bytes, bytes], directory: bytes | None, streams: list[int]) -> int:
    def run(executable: bytes, arguments: list[bytes]) -> int:
        stdin, stdout, stderr = streams
        child = subprocess.Popen(arguments, 0, executable, stdin, stdout, stderr, cwd=directory, env=environment)
        child.returncode = 0  # the library waits for it, so `subprocess` must not
        return child.pid

    executable = _find_program(command[0], directory or b".")
    try:
        return run(executable, command)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
    return run(b"/bin/sh", [b"/bin/sh", executable, *command[1:]])  # a script with no `#!` line


def _find_program(name: bytes, directory: bytes) -> bytes:
    """Java searches its own PATH, where `subprocess` would search the child's."""
    if b"/" in name:
        return name
    folders = os.environb.get(b"PATH", _DEFAULT_SEARCH_PATH).split(b":") if name else []
    problem = errno.ENOENT
    for folder in folders:
        candidate = os.path.join(folder or b".", name)
        path = os.path.join(directory, candidate)
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return candidate
        if os.path.exists(path):
            problem = errno.EACCES
    raise OSError(problem, os.strerror(problem))
