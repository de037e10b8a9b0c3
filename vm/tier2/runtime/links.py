"""What machine code calls. A link leads to other machine code, or to a Python function."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pyjava.vm.classfile.descriptors import KINDS, split_method_descriptor
from pyjava.vm.tier2.runtime.convention import WORD_KINDS

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method

# The words of a link. `DEFINITION` starts a PyMethodDef, and `KINDS_START` the kind of each argument.
CODE, FUNCTION, COUNTDOWN, SELF, COUNT, RESULT, DEFINITION = range(7)
KINDS_START = DEFINITION + 4
_METH_FASTCALL = 0x80
_NAME = ctypes.create_string_buffer(b"machine_code")
_new_builtin = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)


class Link(array):  # type: ignore[type-arg]
    """Machine code reads its words. `subject` is kept alive for as long as the link is."""

    __slots__ = ("function", "subject")
    __eq__, __hash__ = object.__eq__, object.__hash__  # type: ignore[assignment]

    function: Function | None
    subject: Any

    @classmethod
    def to(cls, code: int, kinds: Iterable[str], result: str, function: Function | None, subject: Any = None) -> Link:
        words = [WORD_KINDS[kind] for kind in kinds]
        link = cls("q", [code, 0, 0, 0, len(words), WORD_KINDS[result], 0, 0, 0, 0, *words])
        link[SELF], link.subject = id(link), subject
        link.lead_to(function)
        return link

    @property
    def address(self) -> int:
        return self.buffer_info()[0]

    def lead_to(self, function: Function | None) -> None:
        self[FUNCTION] = id(function)
        self.function = function

    def as_builtin(self, enter: int) -> Function:
        """A Python function that runs this link's code."""
        self[DEFINITION], self[DEFINITION + 1], self[DEFINITION + 2] = ctypes.addressof(_NAME), enter, _METH_FASTCALL
        return _new_builtin(self.address + DEFINITION * self.itemsize, self, None)  # type: ignore[no-any-return]


def kinds_of(method: Method) -> tuple[str, str]:
    """The kinds of its arguments, receiver included, and that of its result."""
    parameters, result = split_method_descriptor(method.descriptor)
    return "A" * (not method.is_static) + "".join([KINDS[each[0]] for each in parameters]), KINDS[result[0]]
