"""jdk.internal.misc.Signal. Python lets only its main thread handle signals, so that thread passes them on."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import `enum` at every start
import os
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/misc/Signal")

# How the library names handlers.
_REFUSED, _DEFAULT, _IGNORE, _JAVA = -1, 0, 1, 2

_RESERVED = (_signal.SIGFPE, _signal.SIGILL, _signal.SIGSEGV, _signal.SIGQUIT, _signal.SIGKILL, _signal.SIGSTOP)
_SHUTDOWN = (_signal.SIGHUP, _signal.SIGINT, _signal.SIGTERM)


class JavaHandler:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm

    def __call__(self, number: int, frame: object) -> None:
        vm = self.vm
        if host := vm.threads.host:
            host.post(lambda: vm.threads.start_service("Signal Dispatcher", lambda: self._dispatch(number)))

    def _dispatch(self, number: int) -> None:
        self.vm.calls.static("jdk/internal/misc/Signal", "dispatch(I)V", number)


@natives.method("findSignal0(Ljava/lang/String;)I")
def find_signal(vm: Machine, name: str) -> int:
    return getattr(_signal, f"SIG{name}", -1) if name.isalnum() else -1


@natives.method("handle0(IJ)J")
def handle(vm: Machine, number: int, wanted: int) -> int:
    """Gives the previous handler. A VM that may not take signals refuses, as HotSpot does with -Xrs."""
    host = vm.threads.host
    if not host or not vm.options.handle_signals or number in _RESERVED:
        return _REFUSED
    previous = _signal.getsignal(number)
    if previous == _signal.SIG_IGN and number in _SHUTDOWN:
        return _IGNORE  # as `nohup` asked
    handler: Any = {_DEFAULT: _signal.SIG_DFL, _IGNORE: _signal.SIG_IGN, _JAVA: vm.state(JavaHandler)}[wanted]
    thread = vm.threads.current()

    def install() -> None:
        _signal.signal(number, handler)
        thread.wake()

    host.post(install)
    while _signal.getsignal(number) != handler:
        thread.block()
    return _JAVA if isinstance(previous, JavaHandler) else _IGNORE if previous == _signal.SIG_IGN else _DEFAULT


@natives.leaf("raise0(I)V")
def raise_signal(number: int) -> None:
    os.kill(os.getpid(), number)
