"""The record of the stack that a throwable keeps."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, islice
from typing import TYPE_CHECKING

from pyjava.vm.execution.bodies import JavaFrame
from pyjava.vm.threads.frames import java_frames

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

DEFAULT_MAX_DEPTH = 1024


def fill_in(vm: Machine, throwable: JavaObject, frames: Iterable[JavaFrame] | None = None) -> None:
    """Record `frames`, or the current stack below the throwable's own construction."""
    flags = vm.options.flags
    limit, shows_hidden = int(flags.get("MaxJavaStackTraceDepth", DEFAULT_MAX_DEPTH)), flags.get("ShowHiddenFrames")
    frames = _below_own_frames(throwable) if frames is None else frames
    rest = iter(frames)
    top = list(islice(rest, 1))
    shown: Iterable[JavaFrame] = chain(top, rest)
    top_is_shown = bool(shows_hidden or not top or not top[0][0].is_hidden)
    if not shows_hidden:
        shown = (frame for frame in shown if not frame[0].is_hidden)
    kept = list(islice(shown, limit if limit > 0 else None))
    throwable.backtrace = vm.objects.opaque((kept, top_is_shown))
    throwable.depth = len(kept)


def _below_own_frames(throwable: JavaObject) -> Iterable[JavaFrame]:
    frames, supertypes, skipped = java_frames(), throwable.vm_supertypes, ("fillInStackTrace", "<init>")
    for frame in frames:
        method = frame[0].method
        if method.name not in skipped or method.owner not in supertypes:
            return chain((frame,), frames)
        if method.name == "<init>":
            skipped = ("<init>",)  # type: ignore[assignment]
    return ()


def frames_of(backtrace: JavaObject) -> list[JavaFrame]:
    return backtrace.vm_peer[0]  # type: ignore[no-any-return]


def is_implicit_at_top(backtrace: JavaObject) -> bool:
    """Whether the first recorded frame is the one that threw, and not the caller of a hidden one."""
    return backtrace.vm_peer[1]  # type: ignore[no-any-return]
