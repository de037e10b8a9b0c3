"""Where C passes values: the System V ABI for x86-64, and the Arm 64-bit procedure call standard, as Linux has them.

Both give integers and pointers one row of registers, floating-point values another, and the rest a word each on the
stack. `bridge.ll` moves registers to and from a *block* of words in that order, so a call is a `Struct` for its block.
A value's kind is its `struct` code.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from struct import Struct, calcsize
from typing import Any

from pyjava.vm.host.layout import WORD
from pyjava.vm.host.raw_memory import ADDRESS_SPACE

IS_X86 = os.uname().machine == "x86_64"
INTEGERS, FLOATS = 6 if IS_X86 else 8, 8  # registers for arguments
STACK = INTEGERS + FLOATS  # the first word after them
INTEGER_RESULTS, FLOAT_RESULTS = 2, 2 if IS_X86 else 4
RESULTS = INTEGER_RESULTS + FLOAT_RESULTS

# By the first letter of a descriptor. A reference is a handle.
CODES = {"Z": "?", "B": "b", "C": "H", "S": "h", "I": "i", "J": "q", "F": "f", "D": "d", "L": "Q", "[": "Q", "V": ""}

_VA_LIST = Struct("<IIQQ" if IS_X86 else "<QQQii")
_SAVED_FLOAT = 16  # bytes, in a va_list's copy of the registers
_POINTER = Struct("Q")

# What is left of a variadic call's arguments: the start and end of the integer registers, the same and the step for
# the floating-point ones, and the start of the stack.
Rest = tuple[int, int, int, int, int, int]


def is_float(code: str) -> bool:
    return code in ("f", "d")


def widened(code: str) -> str:
    """C compilers rely on the caller to extend a small integer."""
    return "q" if code and code in "?bHhi" else code


def words_for(codes: Iterable[str]) -> list[int]:
    """The word of the block that each argument takes."""
    rows = {False: iter(range(INTEGERS)), True: iter(range(INTEGERS, STACK))}
    words: list[int] = []
    stack = STACK
    for code in codes:
        words.append(next(rows[is_float(code)], stack))
        stack += words[-1] == stack
    return words


def result_word(code: str) -> int:
    return INTEGER_RESULTS * is_float(code)


def layout(codes: dict[int, str], words: int = 0) -> Struct:
    """For the values at these words, from the first word to the last. It has at least so many `words`."""
    at, parts = 0, []
    for word, code in sorted(codes.items()):
        parts.append(f"{word * WORD - at}x{code}")
        at = word * WORD + calcsize(code)
    return Struct(f"<{''.join(parts)}{max(words * WORD - at, 0)}x")


def stack_of(block: int) -> int:
    """A callback's block ends with the address of the arguments that are on the stack."""
    return _POINTER.unpack_from(ADDRESS_SPACE, block + STACK * WORD)[0]  # type: ignore[no-any-return]


def rest_of_block(block: int, named: int) -> Rest:
    """The arguments that follow so many named integers."""
    floats = block + INTEGERS * WORD
    return block + named * WORD, floats, floats, block + STACK * WORD, WORD, stack_of(block)


def rest_of_va_list(address: int) -> Rest:
    if IS_X86:
        integer, floating, stack, saved = _VA_LIST.unpack_from(ADDRESS_SPACE, address)
        integers_end = saved + INTEGERS * WORD
        return (
            saved + integer,
            integers_end,
            saved + floating,
            integers_end + FLOATS * _SAVED_FLOAT,
            _SAVED_FLOAT,
            stack,
        )
    stack, integers_end, floats_end, integer, floating = _VA_LIST.unpack_from(ADDRESS_SPACE, address)
    return integers_end + integer, integers_end, floats_end + floating, floats_end, _SAVED_FLOAT, stack


def read_rest(rest: Rest, readers: Sequence[tuple[Struct, bool]]) -> list[Any]:
    """A value for each of the readers, which comes with whether it `is_float`."""
    integer, integers_end, floating, floats_end, step, stack = rest
    values: list[Any] = []
    for reader, wants_float in readers:
        if wants_float and floating < floats_end:
            at, floating = floating, floating + step
        elif not wants_float and integer < integers_end:
            at, integer = integer, integer + WORD
        else:
            at, stack = stack, stack + WORD
        values += reader.unpack_from(ADDRESS_SPACE, at)
    return values
