"""What pyjava knows of a Java exception's cause, as notes at the end of its Python traceback."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from pyjava.api.class_path import ClassPath
from pyjava.api.objects import JException

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject

_NOT_FOUND = ("java.lang.ClassNotFoundException", "java.lang.NoClassDefFoundError")


def add_notes(throwable: JavaObject, exception: BaseException) -> None:
    if not isinstance(exception, JException):
        return
    vm = throwable.vm_class.vm
    remedy = None
    with vm.stack.extended(), suppress(OSError, ImportError, MemoryError):  # descriptors or memory have run out
        from pyjava.diagnostics.remedies import API_OPTION, remedy_for

        remedy = remedy_for(vm, throwable, API_OPTION)
    missing = vm.state(ClassPath).missing
    for note in filter(None, [remedy, *(missing if missing and _comes_of_a_missing_class(exception) else ())]):
        if f"pyjava: {note}" not in exception.__notes__:  # one of a Python class may cross more than once
            exception.add_note(f"pyjava: {note}")


def _comes_of_a_missing_class(exception: BaseException | None) -> bool:
    while isinstance(exception, JException) and exception.java_class_name not in _NOT_FOUND:
        exception = exception._java_cause
    return isinstance(exception, JException)
