"""Walking a Java stack, which is the Java frames among a thread's Python frames."""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Iterator
from operator import itemgetter
from typing import TYPE_CHECKING

from pyjava.vm.execution.bodies import NATIVE_LINE, JavaFrame
from pyjava.vm.host.frames import PythonFrame, caller_of, calling_frame, java_positions, position_at
from pyjava.vm.ir.names import IN_MACHINE_CODE

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_FIRST = itemgetter(0)
_SitesByCompiler = dict[object, Iterator[tuple[JavaFrame, ...] | None]]


def java_frames(frame: PythonFrame | None = None) -> Iterator[JavaFrame]:
    """Every Java frame from `frame`, or from the caller, outwards. Hidden frames and natives are included."""
    return map(_FIRST, walk_stack(frame or calling_frame(), get_ident()))


def frames_from_here(vm: Machine) -> Iterator[JavaFrame]:
    """The same as they are now, for a walk that goes on while the thread calls deeper."""
    ident, compiler = get_ident(), vm.execution.compiler
    listed: _SitesByCompiler = {compiler: compiler.sites_of(ident, at_once=True)} if compiler else {}
    return map(_FIRST, walk_stack(calling_frame(2), ident, listed))  # the caller may hold the result


def walk_stack(
    top: PythonFrame | None, ident: int, listed: _SitesByCompiler | None = None
) -> Iterator[tuple[JavaFrame, PythonFrame | None]]:
    """A thread's Java frames, each with its Python frame unless it is machine code.

    A Python frame that is IN_MACHINE_CODE stands for the next stretch of such frames, unless it has yet to call them.
    """
    sites = listed or {}
    for found in java_positions(top):
        if found[0][1] != IN_MACHINE_CODE:
            yield found
            continue
        (body, _), frame = found
        if frame is top and ident != get_ident():
            yield (body, 0), None
            continue
        compiler = body.method.owner.vm.execution.compiler
        if compiler not in sites:
            sites[compiler] = compiler.sites_of(ident)
        for site in sites[compiler]:
            if site is None:
                break
            for each in site:
                yield each, None


def java_frame_at(frame: PythonFrame, line: int | None) -> JavaFrame | None:
    """The Java frame that a Python frame runs by itself."""
    found = position_at(frame, line)
    return found if found and found[1] != IN_MACHINE_CODE else None


def stack_when_raised(unwound: list[tuple[PythonFrame, int]]) -> list[JavaFrame]:
    """The Java stack as it was when a Python exception, now caught on this thread, began to unwind these frames."""
    frames = [found for frame, line in unwound if (found := java_frame_at(frame, line))]
    catcher = caller_of(unwound[-1][0]) if unwound else calling_frame()
    return [*frames, *java_frames(catcher)] if catcher else frames


def describe_frame(frame: JavaFrame) -> str:
    """`java.lang.Thread.run(Thread.java:1474)`."""
    body, offset = frame
    method, line = body.method, body.line_at(offset)
    place = body.pool.file.attributes.get("SourceFile", "Unknown Source") + (f":{line}" if line >= 0 else "")
    return f"{method.owner.java_name}.{method.name}({'Native Method' if line == NATIVE_LINE else place})"
