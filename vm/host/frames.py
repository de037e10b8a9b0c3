"""Python's frames, and which of them are Java's. Other packages pass frames on, and look at them only through this."""

from __future__ import annotations

import gc
import sys
from _thread import RLock
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from pyjava.vm.host.atomics import atomic
from pyjava.vm.host.code import CodeObject
from pyjava.vm.host.locks import hold_across_forks

PythonFrame = FrameType
Position = tuple[Any, int]  # a `JavaCode`, and the bytecode offset that a frame has reached in it


class JavaCode:
    """A code object whose frames count as Java's."""

    __slots__ = ("code", "offsets", "positions")

    def __init__(self, code: CodeObject, offsets: tuple[int, ...]) -> None:
        self.code = code
        self.offsets = offsets  # the bytecode offset for each line of `code`; empty for a native or an intrinsic
        self.positions: dict[int, Position] = {}  # by Python's instruction, as walks have met them


class JavaBuiltins(dict[str, Any]):
    """The `__builtins__` of such code, which leads from a frame back to it. Unlike a table, it dies with its class."""

    __slots__ = ("known",)

    def __init__(self) -> None:
        self.known: dict[int, JavaCode] = {}  # by the id of the code object

    def declare(self, java_code: JavaCode) -> None:
        self.known[id(java_code.code)] = java_code


def java_code_of(frame: PythonFrame) -> Any:
    """The one test for a Java frame: its `JavaCode`, or None."""
    names = frame.f_builtins
    return names.known.get(id(frame.f_code)) if isinstance(names, JavaBuiltins) else None


def java_code_in(function: Any) -> Any:
    """That of a function which has been declared."""
    return function.__builtins__.known[id(function.__code__)]


# The current thread


def calling_frame(depth: int = 1) -> PythonFrame:
    """The frame that called the caller, or one further out. At depth 0, the caller's own."""
    return sys._getframe(depth + 1)


def unwound_by(error: BaseException) -> list[tuple[PythonFrame, int]]:
    """The frames from the one that raised an error to the one that has caught it, each with its line at the time."""
    frames, traceback = [], error.__traceback__
    while traceback:
        frames.append((traceback.tb_frame, traceback.tb_lineno))
        traceback = traceback.tb_next
    return frames[::-1]


def catcher_of(error: BaseException) -> tuple[PythonFrame, int]:
    """The last of those."""
    assert error.__traceback__
    return error.__traceback__.tb_frame, error.__traceback__.tb_lineno


class CallWatch:
    """Has `on_call` see each new frame of the current thread before it begins. What that raises ends the watch.

    It takes the place of a tracer, so it does nothing while the thread has one. A profiler's place would not do: that
    is also called before C functions, which would break up atomic code.
    """

    def __init__(self, on_call: Callable[[PythonFrame], None]) -> None:
        self._on_call = on_call

    def __call__(self, frame: PythonFrame, *_: object) -> None:
        self._on_call(frame)

    def start(self) -> None:
        if sys.gettrace() is None:
            sys.settrace(self)

    def end(self) -> None:
        if sys.gettrace() is self:
            sys.settrace(None)


# Any thread


class AllStacks:
    """Gives the innermost Python frame of every thread, by ident, for as long as it is safe to walk them.

    Before 3.12, making the object for a frame can start a collection, during which that frame's thread may pop it.
    Wait for none of a VM's locks meanwhile: a fork takes those first, and then waits for this.
    """

    _lock = RLock()

    def __enter__(self) -> dict[int, PythonFrame]:
        self._lock.acquire()
        self._pauses_collector = sys.version_info < (3, 12) and gc.isenabled()
        if self._pauses_collector:
            gc.disable()
        return sys._current_frames()

    def __exit__(self, *_: object) -> None:
        if self._pauses_collector:
            gc.enable()
        self._lock.release()


hold_across_forks(AllStacks._lock)


def caller_of(frame: PythonFrame) -> PythonFrame | None:
    return frame.f_back


def outwards(frame: PythonFrame | None) -> Iterator[PythonFrame]:
    while frame:
        yield frame
        frame = frame.f_back


def java_positions(frame: PythonFrame | None) -> Iterator[tuple[Position, PythonFrame]]:
    """The Java frames from this frame outwards."""
    while frame:
        if java_code := java_code_of(frame):
            # Python searches a table for a frame's line, which is slow in a long method.
            yield java_code.positions.get(frame.f_lasti) or _remember_position(java_code, frame), frame
        frame = frame.f_back


@atomic
def _remember_position(java_code: JavaCode, frame: PythonFrame) -> Position:
    instruction, line = frame.f_lasti, frame.f_lineno  # Atomic, so the frame's thread cannot move on
    position = java_code.positions[instruction] = _position(java_code, line)
    return position


def position_at(frame: PythonFrame, line: int | None) -> Position | None:
    java_code = java_code_of(frame)
    return _position(java_code, line) if java_code else None


def _position(java_code: JavaCode, line: int | None) -> Position:
    return java_code, java_code.offsets[line or 0] if java_code.offsets else 0


def line_of(frame: PythonFrame) -> int | None:
    return frame.f_lineno


def instruction_of(frame: PythonFrame) -> int:
    return frame.f_lasti


def is_entering(frame: PythonFrame, instruction: int, function: object) -> bool:
    """Whether the frame is a call of this function that, at that instruction, has done nothing yet."""
    return instruction == 0 and is_call_of(frame, function)


def is_call_of(frame: PythonFrame, function: object) -> bool:
    return frame.f_code is getattr(function, "__code__", None)


def module_of(frame: PythonFrame) -> str:
    """Generated code has none."""
    return str(frame.f_globals.get("__name__", ""))


def mark_as_seen(frame: PythonFrame) -> bool:
    """Whether it had the mark already. That is a flag which only tracing uses."""
    was_seen, frame.f_trace_lines = not frame.f_trace_lines, False
    return was_seen
