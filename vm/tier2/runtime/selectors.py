"""Virtual calls from machine code. The routine `dispatch` finds the link that a selector means for a receiver."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.selection import select_method
from pyjava.vm.classfile.model import ACC_FINAL, ACC_PRIVATE
from pyjava.vm.execution.binding import missing_interface
from pyjava.vm.tier2.runtime.links import Link

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.tier2.runtime.methods import Methods


class Selector:
    """A method as it is called through a type: an interface that the receiver must implement, or its own class."""

    __slots__ = ("link", "method", "methods", "through")

    def __init__(self, methods: Methods, through: JavaClass, method: Method) -> None:
        self.methods = methods
        self.through = through
        self.method = method
        self.link = Link.to(methods.runtime.addresses["dispatch"], "A", "J", self.select)

    def select(self, receiver: JavaObject) -> int:
        """The address of the link to call. The receiver's type keeps it, so that Python is asked only once."""
        if self.through not in receiver.vm_supertypes:
            raise missing_interface(self.through, receiver)
        with self.through.vm.stack:
            selected = self.methods.record_of(select_method(receiver.vm_class, self.method)).link
        receiver.vm_selections[self.link] = selected
        return selected.address

    def has_met(self, klass: JavaClass) -> bool:
        """Whether either tier has made this call on an instance of that class."""
        dispatch, python_type = self.through.dispatches.get(self.method), klass.python_type
        is_selected_in_tier1 = dispatch is not None and vars(python_type).get(dispatch.selector) is not dispatch.stub
        return is_selected_in_tier1 or self.link in python_type.vm_selections


def is_final(method: Method) -> bool:
    return bool((method.flags | method.owner.flags) & ACC_FINAL or method.flags & ACC_PRIVATE)


def virtual_callee(methods: Methods, method: Method, referenced: JavaClass) -> Method | Selector:
    """The method itself, where no receiver can make a difference."""
    through = referenced if referenced.is_interface else method.owner
    if is_final(method) and not through.is_interface:
        return method
    if through.selectors is None:
        through.selectors = {}
    selectors: dict[Method, Selector] = through.selectors
    return selectors.get(method) or selectors.setdefault(method, Selector(methods, through, method))
