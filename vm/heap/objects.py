"""Java values as Python values.

null is `None`. Every integral type, boolean and char included, is an `int` in its Java range (a `bool` passes for
0 or 1); float and double are `float`. An object is an instance of a slotted Python class, one slot a field.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from pyjava.vm.host.atomics import filling_first_slot

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass

# CPython does not cache the look-up of a longer attribute name, and 3.11 then specialises it wrongly: for the version
# tag 0, which any other class that was just changed has too.
MAX_ATTRIBUTE_LENGTH = 100


class Header:
    """What an object gains when it is first hashed or locked."""

    __slots__ = ("__weakref__", "anchor", "entrants", "identity_hash", "owner", "recursions", "waiters")

    anchor: Any  # the object itself, while it is a weakened referent (see `references`)

    def __init__(self) -> None:
        self.identity_hash = 0
        self.owner: Any = None
        self.recursions = 0
        self.entrants: Any = None
        self.waiters: Any = None


class JavaObject:
    """A field is the attribute of the same name, unless that name is taken or no identifier (see `Field.slot`).

    Names that start with `vm_` belong to the VM. Objects of the classes in `well_known.CLASSES_WITH_PEER` also have
    `vm_peer`, the VM's own record of what they stand for: a mirror's peer is its `JavaClass`.
    """

    __slots__ = ("vm_header",)  # unset until needed, so that allocation does not pay for it

    vm_header: Header
    vm_class: ClassVar[JavaClass]
    vm_supertypes: ClassVar[frozenset[JavaClass]]
    vm_selections: ClassVar[dict[Any, Any]]  # what machine code's virtual calls reach on this class

    if TYPE_CHECKING:  # at run time these would slow every field access

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


class JavaString(JavaObject):
    """A `java.lang.String`."""

    __slots__ = ()


class JavaArray(JavaObject):
    """`data` is an exact `list` of references or an exact `array.array`, and never changes its length."""

    __slots__ = ("data",)

    data: Any
    vm_component: ClassVar[JavaClass]


header_of: Callable[[JavaObject], Header] = filling_first_slot("vm_header", Header)


class Thrown(Exception):
    """A Java throwable on its way up the stack."""

    __slots__ = ()

    @property
    def throwable(self) -> JavaObject:
        return self.args[0]  # type: ignore[no-any-return]

    def is_a(self, class_name: str) -> bool:
        """Whether the throwable is an instance of this class of the boot loader."""
        klass = self.throwable.vm_class
        return klass.vm.classes.boot_loader.classes.get(class_name) in klass.supertypes


class VmStop(BaseException):
    """Unwinds a thread of a VM that is ending. No Java `catch` or `finally` sees it."""


class VmFault(BaseException):
    """A fault in pyjava itself, with the Python error as its `__cause__`. Java code cannot catch it."""

    def __init__(self, summary: str, java_stack: list[str]) -> None:
        super().__init__(summary)
        self.summary = summary
        self.java_stack = java_stack
