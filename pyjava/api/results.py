"""From Java values to Python values, and exceptions in both directions."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from pyjava.api.makers import Makers
from pyjava.api.objects import JClass, JException
from pyjava.api.primitives import JByte, JChar, JFloat, JLong, JShort
from pyjava.vm.heap.objects import JavaObject, Thrown, VmFault, VmStop
from pyjava.vm.heap.strings import text_of

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.machine import Machine

Reader = Callable[[Any], Any]

_MAX_CAUSES = 100
_CARRIED_ERROR = 2  # its place in the peer of a backtrace

# A wrapper's number keeps its Java type unless that is the one that a plain number gets, so it can go back unchanged.
VALUE_READERS: dict[str, Reader] = {
    "java/lang/String": text_of,
    "java/lang/Boolean": lambda boxed: bool(boxed.value),
    "java/lang/Character": lambda boxed: JChar(chr(boxed.value)),
    "java/lang/Byte": lambda boxed: JByte(boxed.value),
    "java/lang/Short": lambda boxed: JShort(boxed.value),
    "java/lang/Integer": lambda boxed: int(boxed.value),
    "java/lang/Long": lambda boxed: JLong(boxed.value),
    "java/lang/Float": lambda boxed: JFloat(boxed.value),
    "java/lang/Double": lambda boxed: boxed.value,
}


def facade_of(klass: JavaClass) -> JClass:
    if klass.facade is None:
        with klass.vm.stack.extended(), klass.vm.classes.lock:
            klass.facade = klass.facade or klass.vm.state(Makers).facade(klass)
    return klass.facade  # type: ignore[no-any-return]


def from_java(value: JavaObject | None) -> Any:
    if value is None:
        return None
    return (value.vm_class.facade or facade_of(value.vm_class))._from_java(value)


def wrap(value: JavaObject) -> Any:
    """The object itself, even if it is a string or a number."""
    return facade_of(value.vm_class)._wrap(value)


def reader_for(descriptor: str) -> Reader | None:
    """None where the Java value is the Python value."""
    return _READERS.get(descriptor[0])


_READERS: dict[str, Reader] = {"Z": bool, "C": chr, "L": from_java, "[": from_java}


def exception_for(throwable: JavaObject) -> BaseException:
    """With its chain of causes. A Python exception that has passed through Java is itself again."""
    vm = throwable.vm_class.vm
    chain: dict[JavaObject, BaseException] = {}
    current: JavaObject | None = throwable
    while current is not None and current not in chain and len(chain) < _MAX_CAUSES:
        peer = current.backtrace.vm_peer if current.backtrace else ()
        if len(peer) > _CARRIED_ERROR:
            chain[current] = peer[_CARRIED_ERROR]
            break
        facade = facade_of(current.vm_class)
        if facade._wrap is not exception_for:  # its class is Python's
            chain[current] = facade._wrap(current)
            break
        exception: Any = Exception.__new__(facade)  # type: ignore[arg-type]
        exception._java, exception.__suppress_context__ = current, True
        chain[current], current = exception, None
        message = exception._java.detailMessage
        with suppress(Thrown):  # both methods may be the user's, or fail for the reason that the call did
            message = vm.calls.virtual(exception._java, "getLocalizedMessage()Ljava/lang/String;")
            current = vm.calls.virtual(exception._java, "getCause()Ljava/lang/Throwable;")
        if message:
            exception.args = (text_of(message),)
    exceptions = list(chain.values())
    for effect, cause in pairwise(exceptions):
        effect.__cause__ = effect._java_cause = cause  # type: ignore[attr-defined]
    return exceptions[0]


def thrown_for(vm: Machine, error: BaseException) -> BaseException:
    """What Java code sees of an error that a Python function raised."""
    if vm.threads.has_ended:
        return VmStop()
    if isinstance(error, (Thrown, VmStop, VmFault, *vm.options.interruptions)):
        return error
    if isinstance(error, JException) and isinstance(type(error), JClass) and error._class.vm is vm:
        return Thrown(error._java)
    with vm.stack.extended():
        thrown = vm.exceptions.new("java/lang/RuntimeException", f"{type(error).__name__}: {error}")
    thrown.throwable.backtrace = vm.objects.opaque((*thrown.throwable.backtrace.vm_peer, error))  # it may be shared
    return thrown
