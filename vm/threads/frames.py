"""Walking a Java stack, which is the Java frames among a thread's Python frames."""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING

from pyjava.vm.execution.bodies import NATIVE_LINE, JavaFrame
from pyjava.vm.host.frames import PythonFrame, caller_of, calling_frame, java_positions, position_at
from pyjava.vm.ir.names import MOVED

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_FIRST = itemgetter(0)
_Stretch = tuple[Iterable[JavaFrame], PythonFrame | None]  # the Java frames that a Python frame stands for
_SitesByCompiler = dict[object, Iterator[tuple[JavaFrame, ...] | None]]


def java_frames(frame: PythonFrame | None = None) -> Iterator[JavaFrame]:
    """Every Java frame from `frame`, or from the caller, outwards. Hidden frames and natives are included."""
    # The caller's own frame is Python's alone. If that held the result too, the whole stack would become a cycle.
    return _flattened(_stretches(frame or calling_frame(2), get_ident(), {}))


def frames_from_here(vm: Machine) -> Iterator[JavaFrame]:
    """The same as they are now, for a walk that goes on while the thread calls deeper."""
    ident, compiler = get_ident(), vm.execution.compiler
    listed: _SitesByCompiler = {compiler: compiler.sites_of(ident, at_once=True)} if compiler else {}
    return _flattened(_stretches(calling_frame(2), ident, listed))


def walk_stack(top: PythonFrame | None, ident: int) -> Iterator[tuple[JavaFrame, PythonFrame | None]]:
    """A thread's Java frames, each with its Python frame unless it is machine code."""
    return ((each, frame) for stretch, frame in _stretches(top, ident, {}) for each in stretch)


def _flattened(stretches: Iterator[_Stretch]) -> Iterator[JavaFrame]:
    return chain.from_iterable(map(_FIRST, stretches))


def _stretches(top: PythonFrame | None, ident: int, sites: _SitesByCompiler) -> Iterator[_Stretch]:
    """A Python frame that is IN_MACHINE_CODE stands for the next run of such frames, unless it has yet to call them."""
    for position, frame in java_positions(top):
        body, offset = position
        if offset >= 0:
            yield (position,), frame
        elif offset == MOVED:
            continue
        elif frame is top and ident != get_ident():
            yield ((body, 0),), None
        else:
            compiler = body.method.owner.vm.execution.compiler
            if compiler not in sites:
                sites[compiler] = compiler.sites_of(ident)
            yield chain.from_iterable(iter(sites[compiler].__next__, None)), None


def java_frame_at(frame: PythonFrame, line: int | None) -> JavaFrame | None:
    """The Java frame that a Python frame runs by itself."""
    found = position_at(frame, line)
    return found if found and found[1] >= 0 else None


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


def printed_frame(frame: JavaFrame) -> str:
    """As HotSpot prints it by itself, with the module."""
    module = frame[0].method.owner.module
    place = "@".join(filter(None, (module.name, module.version)))
    return "\tat " + describe_frame(frame).replace("(", f"({place}/" if place else "(", 1)


def printed_stack() -> list[str]:
    return [printed_frame(frame) for frame in java_frames() if not frame[0].is_hidden]
