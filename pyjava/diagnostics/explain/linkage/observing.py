"""Seeing the throwables that Java code makes, wraps and prints."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.following import follow

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method
    from pyjava.vm.heap.objects import JavaObject

Observer = Callable[["JavaObject"], None]

_ALL_CONSTRUCTORS = frozenset((
    "java/lang/LinkageError", "java/lang/IllegalAccessException", "java/lang/reflect/InaccessibleObjectException",
    "java/lang/reflect/InvocationTargetException", "java/util/ServiceConfigurationError",
))  # fmt: skip


def observe(klass: JavaClass, on_made: Observer, on_read: Observer) -> None:
    """For a class that was just loaded. A throwable may be reported as made more than once, as it gains a cause."""
    if klass.name == "java/lang/Throwable":
        for method in klass.methods.values():
            # A ClassNotFoundException passes a null cause.
            if method.name in ("<init>", "initCause") and "Ljava/lang/Throwable;" in method.descriptor:
                _follow(method, on_made)
        _follow(klass.methods["getOurStackTrace()[Ljava/lang/StackTraceElement;"], on_read)
    elif klass.name in _ALL_CONSTRUCTORS:
        for method in klass.methods.values():
            if method.name == "<init>":
                _follow(method, on_made)


def _follow(method: Method, observer: Observer) -> None:
    follow(method, lambda _, thrown, this, *__: None if thrown else observer(this))
