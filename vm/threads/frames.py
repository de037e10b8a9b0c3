"""Walking a Java stack, which is the Java frames among a thread's Python frames."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from types import FrameType, TracebackType
from typing import Any

from pyjava.vm.classes.bodies import NATIVE_LINE, Body

# A method's body, and the bytecode offset that it has reached.
JavaFrame = tuple[Body, int]


def java_frames(frame: FrameType | None = None) -> Iterator[JavaFrame]:
    """Every Java frame from `frame`, or from the caller, outwards. Hidden frames and natives are included."""
    frame = frame or sys._getframe(1)
    while frame:
        if type(frame.f_builtins) is not dict and (found := java_frame_at(frame, frame.f_lineno)):
            yield found
        frame = frame.f_back


def java_frame_at(frame: FrameType, line: int | None) -> JavaFrame | None:
    scope: Any = frame.f_builtins
    body = None if type(scope) is dict else scope.bodies.get(id(frame.f_code))
    return body and (body, body.offsets[line or 0] if body.offsets else 0)


def unwound_frames(traceback: TracebackType | None) -> list[JavaFrame]:
    """The Java stack as it was when a Python exception, now caught on this thread, was raised."""
    catcher = traceback.tb_frame.f_back if traceback else None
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
