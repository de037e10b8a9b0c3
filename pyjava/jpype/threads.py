"""Python's threads as Java's. A thread is attached by its first call, as a daemon."""

from __future__ import annotations

from _thread import get_ident
from typing import Any

from pyjava.api.gate import Caller, Gate
from pyjava.api.objects import JObject
from pyjava.jpype import running
from pyjava.jpype.classes import JClass
from pyjava.jpype.customizers import JImplementationFor


def isThreadAttachedToJVM() -> bool:
    return running.isJVMStarted() and get_ident() in running.machine().threads.running


def attachThreadToJVM() -> None:
    """To Java it is then no daemon, and neither are the threads that it starts. The VM's end does not wait for it."""
    if not isThreadAttachedToJVM():
        running.run(running.machine().threads.current).fields.daemon = 0


def detachThreadFromJVM() -> None:
    """End its Java thread, unless that is running Java code. Its next call makes a new one."""
    vm = running.machine()
    thread = vm.threads.running.get(get_ident())
    if isinstance(thread, Caller) and not thread.is_stoppable:
        del vm.state(Gate)._own.departure


@JImplementationFor("java.lang.Thread")
class _Thread:
    isAttached = staticmethod(isThreadAttachedToJVM)
    attach = staticmethod(attachThreadToJVM)
    detach = staticmethod(detachThreadFromJVM)

    @staticmethod
    def attachAsDaemon() -> None:
        running.run(running.machine().threads.current)


class synchronized:
    """A `with` block that holds the monitor of a Java object or class."""

    def __init__(self, obj: Any) -> None:
        if isinstance(type(obj), JClass) and obj._class.is_primitive:
            raise TypeError("Java primitives cannot be used to synchronize")
        target = obj.class_ if isinstance(obj, JClass) else obj
        if not isinstance(target, JObject) or target._java is None:
            raise TypeError("a Java object is required, and not null")
        self._target = target._java

    def __enter__(self) -> None:
        running.run(running.machine().monitors.enter, self._target)

    def __exit__(self, *_: object) -> None:
        running.run(running.machine().monitors.exit, self._target)
