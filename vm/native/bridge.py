"""The machine code between Python and C. It gives up the interpreter lock for as long as C runs.

It belongs to the process and is never unloaded, since a library may keep any address that it was given.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable
from pathlib import Path
from string import Template
from struct import Struct
from typing import TYPE_CHECKING, Any

from pyjava.vm.host.c_api import ONE_ARGUMENT, new_builtin
from pyjava.vm.host.code import retain
from pyjava.vm.host.layout import WORD, slot_offset
from pyjava.vm.host.stack import counter_offset
from pyjava.vm.native.registers import FLOAT_RESULTS, FLOATS, INTEGER_RESULTS, INTEGERS, RESULTS, STACK, layout
from pyjava.vm.tier2.runtime.images import Image
from pyjava.vm.tier2.runtime.loading import Addresses, for_any_processor

if TYPE_CHECKING:
    from pyjava.vm.cache.classes import ClassCache

LAST_WORD = RESULTS  # of an answer: errno from a call, and a landing from a callback
NO_ANSWER = bytes((LAST_WORD + 1) * WORD)

_NOWHERE = 1  # as a landing
_STACK_WORDS = (2, 16, 256)  # a Java method has at most 255 parameters
_LEAST_ROOM = 60  # frames. C code cannot be expected to survive an overflow in a function that has no way to fail.
_HEADING = 2  # words before a call's block
_NAME = array("b", b"call_c\0")

Function = Callable[[int], bytes]  # from the address of a block to an answer


def answer_layout(codes: dict[int, str]) -> Struct:
    return layout(codes, LAST_WORD + 1)


def never_returning(landing: int = 0) -> bytes:
    """The answer that abandons the C code. The thread returns from its call into C, or if it made none, sleeps."""
    return answer_layout({LAST_WORD: "Q"}).pack(landing or _NOWHERE)


def no_answer(block: int) -> bytes:
    return NO_ANSWER


class Callback:
    """`address` is a C function that runs whatever `function` is at the time."""

    __slots__ = ("_image", "address", "function")

    def __init__(self, bridge: Bridge, function: Function) -> None:
        self.function = function
        imports = {"enter": bridge.enter, "cell": id(self) + slot_offset(Callback, "function")}
        self._image = Image(bridge.thunk, imports.__getitem__)
        self.address = self._image.address + bridge.thunk[3]["thunk"]
        retain(self)


class Bridge:
    def __init__(self, kept: ClassCache) -> None:
        text = "".join([_text("callback"), *[_text("call", stack_words=words) for words in _STACK_WORDS]])
        linked, self.thunk = for_any_processor(kept, text), for_any_processor(kept, _text("thunk"))
        self._image = Image(linked, Addresses(recursion_error=id(RecursionError)).__getitem__)
        exports = {name: self._image.address + offset for name, offset in linked[3].items()}
        self.enter = exports["enter"]
        self._calls = {words: _builtin(exports[f"call{words}"]) for words in _STACK_WORDS}
        self.spare_callbacks: list[Callback] = []
        retain(self)

    def callback(self, function: Function) -> Callback:
        try:
            callback = self.spare_callbacks.pop()
        except IndexError:
            return Callback(self, function)
        callback.function = function
        return callback

    def caller(self, codes: dict[int, str]) -> tuple[Callable[..., bytes], Callable[[bytes], bytes]]:
        """`pack` and `call`, for `call(pack(function, landing, *values))`. Values go in the order of their words."""
        stack_words = next(words for words in _STACK_WORDS if max(codes, default=0) < STACK + words)
        shifted = {0: "Q", 1: "Q"} | {word + _HEADING: code for word, code in codes.items()}
        return layout(shifted, _HEADING + STACK + stack_words).pack, self._calls[stack_words]


def _builtin(code: int) -> Callable[..., Any]:
    definition = array("Q", [_NAME.buffer_info()[0], code, ONE_ARGUMENT, 0])
    return new_builtin(definition.buffer_info()[0], definition, None)


def _text(name: str, **numbers: int) -> str:
    return Template((Path(__file__).parent / f"llvm/{name}.ll").read_text(encoding="utf-8")).substitute(
        numbers,
        integers=f"[{INTEGERS} x i64]",
        floats=f"[{FLOATS} x double]",
        results=f"{{[{INTEGER_RESULTS} x i64], [{FLOAT_RESULTS} x double]}}",
        answer_bytes=len(NO_ANSWER),
        room_offset=counter_offset(),
        nowhere=_NOWHERE,
        least_room=_LEAST_ROOM,
        most_stack_words=_STACK_WORDS[-1],
    )
