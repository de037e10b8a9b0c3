"""The record of the stack that a throwable keeps."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import dropwhile
from typing import TYPE_CHECKING

from pyjava.vm.threads.frames import JavaFrame, java_frames

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

DEFAULT_MAX_DEPTH = 1024


def fill_in(vm: Machine, throwable: JavaObject, frames: Iterable[JavaFrame] | None = None) -> None:
    """Record `frames`, or the current stack below the throwable's own construction."""
    if frames is None:
        frames = java_frames()
        for name in ("fillInStackTrace", "<init>"):
            frames = _without_own_frames(frames, throwable, name)
    limit = int(vm.options.flags.get("MaxJavaStackTraceDepth", DEFAULT_MAX_DEPTH))
    shows_hidden = vm.options.flags.get("ShowHiddenFrames")
    kept: list[JavaFrame] = []
    top_is_shown = True
    for frame in frames:
        if frame[0].is_hidden and not shows_hidden:
            top_is_shown = top_is_shown and bool(kept)
            continue
        kept.append(frame)
        if len(kept) == limit:
            break
    throwable.backtrace = vm.opaque((kept, top_is_shown))
    throwable.depth = len(kept)


def _without_own_frames(frames: Iterable[JavaFrame], throwable: JavaObject, name: str) -> Iterable[JavaFrame]:
    supertypes = throwable.vm_supertypes
    return dropwhile(lambda frame: frame[0].method.name == name and frame[0].method.owner in supertypes, frames)


def frames_of(backtrace: JavaObject) -> list[JavaFrame]:
    return backtrace.vm_peer[0]  # type: ignore[no-any-return]


def is_implicit_at_top(backtrace: JavaObject) -> bool:
    """Whether the first recorded frame is the one that threw, and not the caller of a hidden one."""
    return backtrace.vm_peer[1]  # type: ignore[no-any-return]
