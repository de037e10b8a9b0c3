"""The machine code between Python and C. It converts values, and gives up the interpreter lock for as long as C runs.

It belongs to the process and is never unloaded, since a library may keep any address that it was given.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

from pyjava.vm.host import layout
from pyjava.vm.host.c_api import FAST_CALL, new_builtin, object_at
from pyjava.vm.host.code import retain
from pyjava.vm.host.raw_memory import view
from pyjava.vm.host.stack import counter_offset
from pyjava.vm.native import registers
from pyjava.vm.native.handles import LOCAL
from pyjava.vm.tier2.runtime.images import Image
from pyjava.vm.tier2.runtime.loading import Addresses, for_any_processor

if TYPE_CHECKING:
    from pyjava.vm.cache.classes import ClassCache

# The words at a JNIEnv's address: the function table, the Environment, the innermost call's jump buffer, the list of
# local references, where the current frame starts in that, and whether C has used it in this call. A JavaVM has two.
ENV_WORDS = ("table", "owner", "landing", "held", "base", "was_used")
TABLE, OWNER, LANDING, HELD, BASE, WAS_USED = range(len(ENV_WORDS))

_NOWHERE = 1  # as a landing
_LEAST_ROOM = 60  # frames. C code cannot be expected to survive an overflow in a function that has no way to fail.
_NAME = array("b", b"call_c\0")
_NOTHING = registers.plan("", "V")


def never_returning(landing: int = 0) -> bytes:
    """The answer that abandons the C code. The thread returns from its call into C, or if it made none, sleeps."""
    return array("Q", [0] * registers.LAST_WORD + [landing or _NOWHERE]).tobytes()


def owner_of(address: int) -> Any:
    """Of a JNIEnv or a JavaVM. None once its VM is closed."""
    return object_at(view(address + OWNER * layout.WORD, layout.WORD).cast("Q")[0])


class Callback:
    """`address` is a C function."""

    def __init__(self, bridge: Bridge) -> None:
        self._cell = array("Q", [0, 0])
        imports = {"enter": bridge.enter, "cell": self._cell.buffer_info()[0]}
        self._image = Image(bridge.thunk, imports.__getitem__)
        self.address = self._image.address + bridge.thunk[3]["thunk"]
        retain(self)

    def lead_to(self, function: Callable[..., Any], plan: bytes) -> None:
        """The function returns the result, None for zeros, or a whole answer as bytes."""
        target = function, array("q", plan)
        self._cell[:], self._target = array("Q", [id(function), target[1].buffer_info()[0]]), target

    def lead_nowhere(self) -> None:
        self.lead_to(type(None), _NOTHING)


class Bridge:
    def __init__(self, kept: ClassCache) -> None:
        linked = for_any_processor(kept, _text("values", "call", "callback"))
        self.thunk = for_any_processor(kept, _text("thunk"))
        imports = Addresses(none=id(None), bytes_type=id(bytes), recursion_error=id(RecursionError))
        self._image = Image(linked, imports.__getitem__)
        self.enter, call = (self._image.address + linked[3][name] for name in ("enter", "call"))
        self._definition = array("Q", [_NAME.buffer_info()[0], call, FAST_CALL, 0])
        self.spare_callbacks: list[Callback] = []
        retain(self)

    def callback(self, function: Callable[..., Any], plan: bytes) -> Callback:
        try:
            callback = self.spare_callbacks.pop()
        except IndexError:
            callback = Callback(self)
        callback.lead_to(function, plan)
        return callback

    def caller(self, plan: bytes, conclude: Callable[[Any, Any], Any]) -> Callable[..., Any]:
        """`call(JNIEnv, function, *values)`. See call.ll."""
        return new_builtin(self._definition.buffer_info()[0], (plan, conclude), None)


def _text(*names: str) -> str:
    text = "".join([(Path(__file__).parent / f"llvm/{name}.ll").read_text(encoding="utf-8") for name in names])
    return Template(text).substitute(
        {f"kind_{kind}": ord(kind) for kind in "ZBCSIJFDVLOPA"}
        | {f"env_{name}": at for at, name in enumerate(ENV_WORDS)},
        integers=f"[{registers.INTEGERS} x i64]",
        floats=f"[{registers.FLOATS} x double]",
        results=f"{{[{registers.INTEGER_RESULTS} x i64], [{registers.FLOAT_RESULTS} x double]}}",
        result_address=registers.RESULT_ADDRESS,
        result_register="rax" if registers.IS_X86 else "x8",
        stack=registers.STACK,
        few_stack_words=registers.FEW_STACK_WORDS,
        most_stack_words=registers.MOST_STACK_WORDS,
        short_block=registers.STACK + registers.FEW_STACK_WORDS,
        last_word=registers.LAST_WORD,
        answer_bytes=registers.ANSWER_BYTES,
        object_type=layout.TYPE,
        room_offset=counter_offset(),
        least_room=_LEAST_ROOM,
        nowhere=_NOWHERE,
        local=LOCAL,
    )
