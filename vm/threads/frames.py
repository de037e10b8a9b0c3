"""Walking a Java stack, which is the Java frames among a thread's Python frames."""

from __future__ import annotations

import gc
import os
import sys
from _thread import RLock, get_ident
from collections.abc import Iterator
from operator import itemgetter
from types import FrameType, TracebackType
from typing import Any

from pyjava.vm.execution.bodies import NATIVE_LINE, Body
from pyjava.vm.host.code import IN_MACHINE_CODE

# A method's body, and the bytecode offset that it has reached.
JavaFrame = tuple[Body, int]

_FIRST = itemgetter(0)


class AllStacks:
    """Gives the innermost Python frame of every thread, by ident, for as long as it is safe to walk them.

    Before 3.12, making the object for a frame can start a collection, during which that frame's thread may pop it.
    """

    _lock = RLock()

    def __enter__(self) -> dict[int, FrameType]:
        self._lock.acquire()
        self._pauses_collector = sys.version_info < (3, 12) and gc.isenabled()
        if self._pauses_collector:
            gc.disable()
        return sys._current_frames()

    def __exit__(self, *_: object) -> None:
        if self._pauses_collector:
            gc.enable()
        self._lock.release()


os.register_at_fork(
    before=AllStacks._lock.acquire,
    after_in_parent=AllStacks._lock.release,
    after_in_child=AllStacks._lock._at_fork_reinit,  # type: ignore[attr-defined]
)


def java_frames(frame: FrameType | None = None) -> Iterator[JavaFrame]:
    """Every Java frame from `frame`, or from the caller, outwards. Hidden frames and natives are included."""
    return map(_FIRST, walk_stack(frame or sys._getframe(1), get_ident()))


def walk_stack(frame: FrameType | None, ident: int) -> Iterator[tuple[JavaFrame, FrameType | None]]:
    """A thread's Java frames, each with its Python frame unless it is machine code.

    A Python frame that is IN_MACHINE_CODE stands for the next stretch of such frames, unless it has yet to call them.
    """
    sites: dict[object, Iterator[tuple[JavaFrame, ...] | None]] = {}
    is_innermost = ident != get_ident()
    while frame:
        scope: Any = frame.f_builtins
        if type(scope) is not dict and (body := scope.bodies.get(id(frame.f_code))):
            # Python searches a table for a frame's line, which is slow in a long method.
            if not (found := body.frames.get(frame.f_lasti)):
                found = _remember_place(body, frame)
            if found[1] != IN_MACHINE_CODE:
                yield found, frame
            elif is_innermost:
                yield (found[0], 0), None
            else:
                jit: Any = found[0].method.owner.vm.jit
                if jit not in sites:
                    sites[jit] = iter(jit.runtime.sites_of(ident))
                for site in sites[jit]:
                    if site is None:
                        break
                    for each in site:
                        yield each, None
        frame, is_innermost = frame.f_back, False


def _remember_place(body: Body, frame: FrameType) -> JavaFrame:
    instruction, line = frame.f_lasti, frame.f_lineno  # with no call between, the frame's thread cannot move on
    found = body.frames[instruction] = (body, body.offsets[line or 0] if body.offsets else 0)
    return found


def java_frame_at(frame: FrameType, line: int | None) -> JavaFrame | None:
    """The Java frame that a Python frame runs by itself."""
    found = _frame_at(frame, line)
    return found if found and found[1] != IN_MACHINE_CODE else None


def _frame_at(frame: FrameType, line: int | None) -> JavaFrame | None:
    scope: Any = frame.f_builtins
    body = None if type(scope) is dict else scope.bodies.get(id(frame.f_code))
    return body and (body, body.offsets[line or 0] if body.offsets else 0)


def unwound_frames(traceback: TracebackType | None) -> list[JavaFrame]:
    """The Java stack as it was when a Python exception, now caught on this thread, was raised."""
    catcher = traceback.tb_frame.f_back if traceback else sys._getframe(1)
    frames = []
    while traceback:
        if found := java_frame_at(traceback.tb_frame, traceback.tb_lineno):
            frames.append(found)
        traceback = traceback.tb_next
    frames.reverse()
    return [*frames, *java_frames(catcher)] if catcher else frames


def describe_frame(frame: JavaFrame) -> str:
    """`java.lang.Thread.run(Thread.java:1474)`."""
    body, offset = frame
    method, line = body.method, body.line_at(offset)
    place = body.pool.file.attributes.get("SourceFile", "Unknown Source") + (f":{line}" if line >= 0 else "")
    return f"{method.owner.java_name}.{method.name}({'Native Method' if line == NATIVE_LINE else place})"
