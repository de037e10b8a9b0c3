"""Virtual calls as Python method calls.

A method that has been called virtually has a `selector`: an attribute name that only instances of the type that it
was called through have. On each class the attribute starts as a stub, which selects the method (JVMS 5.4.6) and
puts that in its own place. No table is built for methods that are never called, or classes never instantiated.
"""

from __future__ import annotations

import sys
from types import FunctionType
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from pyjava.vm.classes.selection import select_method
from pyjava.vm.execution.handover import handover
from pyjava.vm.heap.objects import MAX_ATTRIBUTE_LENGTH

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.heap.objects import JavaObject


class Dispatch:
    __slots__ = ("method", "selector", "stub", "through")

    def __init__(self, through: JavaClass, method: Method) -> None:
        self.through = through
        self.method = method
        selector = self.selector = sys.intern(
            f"{next(through.vm.classes.serials)}:{method.name}"[:MAX_ATTRIBUTE_LENGTH]
        )

        def select_and_call(receiver: JavaObject, *arguments: Any) -> Any:
            klass = receiver.vm_class
            with klass.vm.stack:
                selected = select_method(klass, method)
                function = selected.entry()
                installed = _as_method(function)
                if selected.function is function:  # unless it was replaced meanwhile
                    setattr(klass.python_type, selector, installed)
            items = [receiver, *arguments]
            del receiver, arguments
            return handover(len(items))(function, items)

        self.stub = select_and_call


def _as_method(function: Function) -> Any:
    """Only a Python function takes its receiver from an attribute access."""
    return function if isinstance(function, FunctionType) else lambda *arguments: function(*arguments)


def selector_for(method: Method, referenced: JavaClass | None = None) -> str:
    """The attribute that calls `method` virtually. Only instances of a `referenced` interface have it."""
    through = referenced if referenced and referenced.is_interface else method.owner
    if dispatch := through.dispatches.get(method):
        return dispatch.selector
    with through.vm.classes.lock:
        if method not in through.dispatches:
            dispatch = Dispatch(through, method)
            for klass in through.instantiated_subtypes or ():
                setattr(klass.python_type, dispatch.selector, dispatch.stub)
            through.dispatches[method] = dispatch
        return through.dispatches[method].selector


def enable_virtual_calls(klass: JavaClass) -> None:
    """Called under the class lock, before the first instance of `klass` is made."""
    for supertype in klass.supertypes:
        if supertype.instantiated_subtypes is None:
            supertype.instantiated_subtypes = WeakSet()
        supertype.instantiated_subtypes.add(klass)
        for dispatch in supertype.dispatches.values():
            setattr(klass.python_type, dispatch.selector, dispatch.stub)


def forget_selections(method: Method) -> None:
    """Make every class that may have selected `method` select again."""
    with method.owner.vm.classes.lock:
        for klass in method.owner.instantiated_subtypes or ():
            for supertype in klass.supertypes:
                for resolved, dispatch in supertype.dispatches.items():
                    if resolved.name == method.name and resolved.descriptor == method.descriptor:
                        setattr(klass.python_type, dispatch.selector, dispatch.stub)
