"""Memory that C code borrows."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, NamedTuple

from pyjava.vm.host.raw_memory import ADDRESS_SPACE

if TYPE_CHECKING:
    from pyjava.vm.native.environment import Environment


_END = b"\0\0\xab\xab\xab\xab\xab\xab"  # a terminator for either kind of string, and a guard


class Loan(NamedTuple):
    copy: array[int]
    returned_by: tuple[str, ...]  # how the names of the functions that may release it end

    def is_overrun(self) -> bool:
        return self.copy[-len(_END) :].tobytes() != _END


def say_whether_copied(is_copy: int, answer: bool) -> None:
    if is_copy:
        ADDRESS_SPACE[is_copy] = answer


def lend_copy(env: Environment, content: bytes, is_copy: int, *returned_by: str) -> int:
    """The address of a copy. It lasts until it is taken out of `interface.lent`."""
    say_whether_copied(is_copy, True)
    copy = array("B", content)
    copy.frombytes(_END)
    address = copy.buffer_info()[0]
    env.interface.lent[address] = Loan(copy, returned_by)
    return address
