"""Seeing the throwables that Java code makes, wraps and prints, for which the VM has no event.

A few methods of the library get a Python function in front, before their first call. Both tiers call a method through
its function, and neither inlines one that was replaced. So machine code is seen too, and other runs pay nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from pyjava.vm.execution.functions import own_function

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Function, Method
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
    """`replace_function` is not used, since it would make intrinsics step aside, and so change what is loaded."""
    earlier = method.function
    find: Callable[[], Function] = (lambda: earlier) if earlier else cache(partial(own_function, method))

    def call_and_tell(this: JavaObject, *arguments: Any) -> Any:
        result = find()(this, *arguments)
        observer(this)
        return result

    method.function = call_and_tell
    method.owner.vm.execution.replaced_methods.add(method)
