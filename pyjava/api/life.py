"""Starting, running and ending a VM that shares its process."""

from __future__ import annotations

import math
import os
import threading
import time
from collections.abc import Callable

from pyjava.api.errors import StartError, TimeLimitExceeded
from pyjava.api.gate import Gate, attach
from pyjava.launcher.errors import LaunchError
from pyjava.launcher.java_main import destroy_vm, run_program, start_vm
from pyjava.launcher.program import Program
from pyjava.vm.classes.loading import system_loader
from pyjava.vm.forking import survive_forks
from pyjava.vm.machine import Machine
from pyjava.vm.threads.java_thread import JavaThread

_PATIENCE = 5  # seconds for the threads of an ended VM to unwind
_PATIENCE_WITH_C = 0.2  # nothing can wake a thread that is blocked there


def start(vm: Machine) -> None:
    """The main thread ends once the VM has started. From then on, callers bring their own threads."""

    def boot() -> None:
        start_vm(vm)
        vm.threads.detach()

    _run_on_own_thread(vm, boot)
    if vm.threads.has_ended:
        raise vm.state(Gate).ending()
    survive_forks(vm)


def run_to_end(vm: Machine, program: Program, is_started: bool, timeout: float | None) -> int:
    """What the launcher does, to the end of the VM."""
    expired = threading.Event()

    def java_main() -> None:
        if is_started:
            attach(JavaThread(vm), "main", is_daemon=False)
        else:
            start_vm(vm)
        destroy_vm(vm, run_program(vm, program))

    def expire() -> None:
        if not vm.threads.has_ended:
            expired.set()
            vm.threads.halt(1)

    timer = threading.Timer(timeout or 0, expire)
    try:
        if timeout is not None:
            timer.start()
        _run_on_own_thread(vm, java_main)
    finally:
        timer.cancel()
    if expired.is_set():
        raise TimeLimitExceeded(f"{program.target} ran past its time limit of {timeout} seconds")
    if vm.threads.fault:
        raise vm.state(Gate).ending()
    return vm.threads.exit_status or 0


def _run_on_own_thread(vm: Machine, work: Callable[[], None]) -> None:
    try:
        vm.threads.run_on_new_stack(work)
    except BaseException as error:
        vm.state(Gate).is_closed = True
        vm.threads.halt(1)
        if isinstance(error, LaunchError):
            raise StartError(str(error) or "the VM did not start, and has printed why") from None
        raise


def append_to_class_path(vm: Machine, path: str | os.PathLike[str]) -> None:
    vm.calls.virtual(
        system_loader(vm), "appendToClassPathForInstrumentation(Ljava/lang/String;)V", vm.strings.new(os.fspath(path))
    )


def release(vm: Machine, then: Callable[[], None]) -> None:
    """Free what an ended VM holds, once no thread is in it. For a thread that is slow to leave, another waits."""
    running = vm.threads.running

    def wait_and_free(patience: float, patience_with_c: float) -> bool:
        started, pause = time.monotonic(), 0.0005
        while inside := [each for each in list(running.values()) if each.is_in_vm()]:
            is_all_in_c = all(each.is_in_c() for each in inside)
            if time.monotonic() - started >= (patience_with_c if is_all_in_c else patience):
                return False
            time.sleep(pause := min(2 * pause, 0.1))
        callers = list(running.values())  # kept until the VM has closed their JNIEnvs, which C may still hold
        for caller in callers:
            caller.is_stoppable = False
            vm.threads.forget(caller)
        vm.close()
        then()
        return True

    own = running.get(threading.get_ident())
    if not wait_and_free(0 if own and own.is_stoppable else _PATIENCE, _PATIENCE_WITH_C):
        threading.Thread(target=wait_and_free, args=[math.inf] * 2, name="pyjava closing", daemon=True).start()
