"""Where C passes values: the System V ABI for x86-64, and the Arm 64-bit procedure call standard, as Linux has them.

Both give integers and pointers one row of registers, floating-point values another, and the rest a word each on the
stack. A *block* has a word for each of those, in that order. An *answer* has the registers of a result, and one
more word. A value's kind is the letter of a Java primitive, `V`, or one of those below.
"""

from __future__ import annotations

import os
from array import array
from collections.abc import Sequence
from itertools import chain
from struct import Struct
from typing import Any

from pyjava.vm.host.layout import WORD
from pyjava.vm.host.raw_memory import ADDRESS_SPACE

IS_X86 = os.uname().machine == "x86_64"
INTEGERS, FLOATS = 6 if IS_X86 else 8, 8  # registers for arguments
RESULT_ADDRESS = INTEGERS + FLOATS  # x8, where Arm has the address for a large struct. x86-64 passes it as an argument.
STACK = RESULT_ADDRESS + 1  # the first word after the registers
INTEGER_RESULTS, FLOAT_RESULTS = 2, 2 if IS_X86 else 4
LAST_WORD = INTEGER_RESULTS + FLOAT_RESULTS  # of an answer: errno from a call, and a landing from a callback
ANSWER_BYTES = (LAST_WORD + 1) * WORD
FEW_STACK_WORDS, MOST_STACK_WORDS = 8, 256  # a call passes one or the other. A Java method has at most 255 parameters.

POINTER = "Q"
REFERENCE = "L"  # an object on its way to C, which gets a handle. On the way from C, that handle.
OWNER = "O"  # a JNIEnv, as its Environment
PLACE = "P"  # not the word, but its address
ANSWER = "A"  # a call's whole answer, as bytes

_VA_LIST = Struct("IIQQ" if IS_X86 else "QQQii")
_SAVED_FLOAT = 16  # bytes, in a va_list's copy of the registers
_STACK_ADDRESS = Struct(f"{STACK * WORD}xQ")  # which ends a callback's block

# What is left of a variadic call's arguments: the start and end of the integer registers, the same and the step for
# the floating-point ones, and the start of the stack.
Rest = tuple[int, int, int, int, int, int]


def words_for(kinds: str) -> list[int]:
    """The word of the block that each argument takes."""
    rows = {False: iter(range(INTEGERS)), True: iter(range(INTEGERS, INTEGERS + FLOATS))}
    words: list[int] = []
    stack = STACK
    for kind in kinds:
        words.append(next(rows[kind in "FD"], stack))
        stack += words[-1] == stack
    return words


def plan(kinds: str, result: str, words: Sequence[int] | None = None) -> bytes:
    """For the bridge: the number of values, the size of a block, and the kind and word of the result and of each."""
    words = words_for(kinds) if words is None else words
    is_short = max(words, default=0) < STACK + FEW_STACK_WORDS and RESULT_ADDRESS not in words
    size = STACK + (FEW_STACK_WORDS if is_short else MOST_STACK_WORDS)
    steps = zip(map(ord, result + kinds), (INTEGER_RESULTS * (result in "FD"), *words), strict=True)
    return array("q", [len(kinds), size, *chain.from_iterable(steps)]).tobytes()


def rest_from(place: int, word: int) -> Rest:
    """The arguments of a callback from this integer register on, given with its place in the block."""
    block = place - word * WORD
    floats = block + INTEGERS * WORD
    return place, floats, floats, floats + FLOATS * WORD, WORD, _STACK_ADDRESS.unpack_from(ADDRESS_SPACE, block)[0]


def rest_of_va_list(address: int) -> Rest:
    if IS_X86:
        integer, floating, stack, saved = _VA_LIST.unpack_from(ADDRESS_SPACE, address)
        floats = saved + INTEGERS * WORD
        return saved + integer, floats, saved + floating, floats + FLOATS * _SAVED_FLOAT, _SAVED_FLOAT, stack
    stack, integers_end, floats_end, integer, floating = _VA_LIST.unpack_from(ADDRESS_SPACE, address)
    return integers_end + integer, integers_end, floats_end + floating, floats_end, _SAVED_FLOAT, stack


def read_rest(rest: Rest, readers: Sequence[tuple[Struct, bool]]) -> list[Any]:
    """A value for each of the readers, which comes with whether that is in floating point."""
    integer, integers_end, floating, floats_end, step, stack = rest
    values: list[Any] = []
    for reader, is_float in readers:
        if is_float and floating < floats_end:
            at, floating = floating, floating + step
        elif not is_float and integer < integers_end:
            at, integer = integer, integer + WORD
        else:
            at, stack = stack, stack + WORD
        values += reader.unpack_from(ADDRESS_SPACE, at)
    return values
