"""Memory that C code borrows."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING

from pyjava.vm.host.layout import WORD
from pyjava.vm.host.raw_memory import ADDRESS_SPACE

if TYPE_CHECKING:
    from pyjava.vm.native.environment import Environment


def say_whether_copied(is_copy: int, answer: bool) -> None:
    if is_copy:
        ADDRESS_SPACE[is_copy] = answer


def lend_copy(env: Environment, content: bytes, is_copy: int) -> int:
    """The address of a copy, with zeros after it. It lasts until it is taken out of `interface.lent`."""
    say_whether_copied(is_copy, True)
    copy = array("B", content)
    copy.frombytes(bytes(WORD))
    address = copy.buffer_info()[0]
    env.interface.lent[address] = copy
    return address
