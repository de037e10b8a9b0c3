"""What machine code calls. A link leads to other machine code, or to a Python function."""

from __future__ import annotations

import ctypes
from array import array
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self

from pyjava.vm.classfile.descriptors import KINDS, split_method_descriptor
from pyjava.vm.classfile.model import ACC_STATIC
from pyjava.vm.host.c_api import FAST_CALL, new_builtin
from pyjava.vm.tier2.runtime.convention import WORD_KINDS

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method

# The words of a link. `DEFINITION` starts a PyMethodDef, and `KINDS_START` the kind of each argument. Words that its
# code needs may follow those.
CODE, FUNCTION, COUNTDOWN, SELF, COUNT, RESULT, DEFINITION = range(7)
KINDS_START = DEFINITION + 4
# After its one kind, a table of baseline code has the address of the words that it has put aside, and then its own.
TABLE_ASIDE, TABLE_WORDS = KINDS_START + 1, KINDS_START + 2
_NAME = ctypes.create_string_buffer(b"machine_code")


class Link(array):  # type: ignore[type-arg]
    """Machine code reads its words. `subject` is kept alive for as long as the link is."""

    __slots__ = ("function", "subject")
    __eq__, __hash__ = object.__eq__, object.__hash__  # type: ignore[assignment]

    function: Function | None
    subject: Any

    @classmethod
    def to(cls, code: int, kinds: str, result: str, function: Function | None, subject: Any = None) -> Self:
        link = cls("q", _blank_words(kinds, result))
        link[CODE], link[FUNCTION], link[SELF] = code, id(function), id(link)
        link.function, link.subject = function, subject
        return link

    @property
    def address(self) -> int:
        return self.buffer_info()[0]

    def lead_to(self, function: Function | None) -> None:
        self[FUNCTION] = id(function)
        self.function = function

    def as_builtin(self, enter: int) -> Function:
        """A Python function that runs this link's code."""
        self[DEFINITION], self[DEFINITION + 1], self[DEFINITION + 2] = ctypes.addressof(_NAME), enter, FAST_CALL
        return new_builtin(self.address + DEFINITION * self.itemsize, self, None)


@lru_cache(1 << 10)
def _blank_words(kinds: str, result: str) -> bytes:
    words = [0] * KINDS_START + [WORD_KINDS[kind] for kind in kinds]
    words[COUNT], words[RESULT] = len(kinds), WORD_KINDS[result]
    return array("q", words).tobytes()


def kinds_of(method: Method) -> tuple[str, str]:
    return kinds_in(method.descriptor, not method.flags & ACC_STATIC)


@lru_cache(1 << 13)
def kinds_in(descriptor: str, has_receiver: bool) -> tuple[str, str]:
    """The kinds of a method's arguments, receiver included, and that of its result."""
    parameters, result = split_method_descriptor(descriptor)
    return "A" * has_receiver + "".join([KINDS[each[0]] for each in parameters]), KINDS[result[0]]
