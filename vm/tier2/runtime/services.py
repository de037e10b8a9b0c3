"""What machine code leaves to Python: contended monitors, and the exceptions that instructions throw by themselves."""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

from pyjava.vm.exceptions.implicit import link_before_null_check
from pyjava.vm.execution.allocators import object_copier
from pyjava.vm.heap.objects import JavaObject, Thrown
from pyjava.vm.tier2.runtime.offsets import MOST_BACKTRACES

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine
    from pyjava.vm.tier2.runtime.records import Site

_NULL, _ZERO, _INDEX = range(1, 4)  # subjects for a stack's key, which no type's address equals


class Stacks(Protocol):
    """What they need of the runtime."""

    vm: Machine
    backtraces: dict[bytes | None, Any]
    key_of_stack: Function

    def innermost_sites(self, ident: int, limit: int) -> list[Site | None]: ...


def services(runtime: Stacks) -> dict[str, tuple[str, str, Function]]:
    """By name: the kinds of the arguments and of the result, and the function."""
    vm = runtime.vm

    def overflow() -> None:
        raise vm.exceptions.new("java/lang/StackOverflowError")

    def fail_allocation() -> None:
        raise MemoryError

    def null_error() -> Thrown:
        if site := runtime.innermost_sites(get_ident(), 1)[0]:
            link_before_null_check(site[0])
        return vm.exceptions.new("java/lang/NullPointerException")

    def fail_null(_: int, __: int, frame: int) -> None:
        raise _repeated(runtime, frame, _NULL, null_error)

    def fail_zero(_: int, __: int, frame: int) -> None:
        raise _repeated(runtime, frame, _ZERO, lambda: vm.exceptions.new("java/lang/ArithmeticException", "/ by zero"))

    def fail_index(index: int, length: int, frame: int) -> None:
        message = vm.exceptions.index_message(index, length)
        raise _repeated(runtime, frame, _INDEX, lambda: vm.exceptions.index_error(index, length), message)

    def fail_store(stored: JavaObject) -> None:
        raise vm.exceptions.new("java/lang/ArrayStoreException", stored.vm_class.java_name)

    return {
        "overflow": ("", "V", overflow),
        "memory": ("", "V", fail_allocation),
        "null": ("JJJ", "V", fail_null),
        "zero": ("JJJ", "V", fail_zero),
        "index": ("IIJ", "V", fail_index),
        "store": ("A", "V", fail_store),
        "cast": ("AA", "V", vm.exceptions.fail_cast),
        "enter": ("A", "V", vm.monitors.enter),
        "exit": ("A", "V", vm.monitors.exit),
    }


def _repeated(
    runtime: Stacks, frame: int, subject: int, make: Callable[[], Thrown], message: str | None = None
) -> Thrown:
    """A check that has failed with this very stack before gets a copy of the exception as it was made then."""
    vm, known = runtime.vm, runtime.backtraces
    key = None if vm.execution.expects_redefinition else runtime.key_of_stack(frame, subject)  # a hook may be watching
    if found := known.get(key):
        copy, model = found
        throwable = copy(model)
        throwable.cause = throwable
        throwable.detailMessage = vm.strings.new(message) if message else model.detailMessage
        return Thrown(throwable)
    thrown = make()
    if key:
        if len(known) >= MOST_BACKTRACES:
            known.clear()
        copy = object_copier(thrown.throwable.vm_class)
        model = copy(thrown.throwable)
        model.cause = None
        known[key] = copy, model
    return thrown
