"""What a stack tells of a failure: whose it is, and whether it is only a step of the library's or a loader's work."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.names import innermost_and_own, is_of_the_library, source_of, visible_frames
from pyjava.vm.exceptions.backtrace import frames_of
from pyjava.vm.threads.frames import describe_frame

if TYPE_CHECKING:
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.heap.objects import JavaObject

_HANDLE_NATIVES = "java/lang/invoke/MethodHandleNatives"


def recorded_in(throwable: JavaObject) -> list[JavaFrame]:
    return frames_of(throwable.backtrace) if throwable.backtrace else []


def is_constructor_of(throwable: JavaObject, frame: JavaFrame) -> bool:
    return frame[0].method.name == "<init>" and frame[0].method.owner in throwable.vm_supertypes


def caller_in(frames: Sequence[JavaFrame]) -> tuple[str | None, str | None]:
    """The innermost of the program's own frames that is not loading a class, or else the library's. With its source."""
    last = outermost_load(frames, 0, of_any_class=True)
    found = innermost_and_own(visible_frames(frames if last is None else frames[last + 1 :]))
    return (describe_frame(found[-1]), source_of(found[-1][0].method.owner)) if found else (None, None)


def outermost_load(frames: Sequence[JavaFrame], depth: int, of_any_class: bool = False) -> int | None:
    """The depth of the `loadClass` for which a frame runs. Defining a class begins other loads, of its supertypes."""
    found = None
    for at in range(depth, len(frames)):
        method = frames[at][0].method
        is_defining = method.name.startswith("defineClass") and is_of_the_library(method.owner)
        if method.name == "<clinit>" or (is_defining and not of_any_class):
            break
        if method.name == "loadClass" and any(each.name == "java/lang/ClassLoader" for each in method.owner.supertypes):
            found = at
    return found


def is_a_look_up(frames: Sequence[JavaFrame]) -> bool:
    """Method handles look members up by letting resolution fail, and then throw an exception of their own."""
    top = frames[0][0].method if frames else None
    return bool(top and (top.owner.name, top.name) == (_HANDLE_NATIVES, "resolve")) and not user_of_method_handle(
        frames
    )


def is_speculative(frames: Sequence[JavaFrame]) -> bool:
    """The library only asks whether a member exists. The native drops the error, and returns null."""
    names = [(body.method.owner.name, body.method.name) for body, _ in frames[:3]]
    return names[:1] == [(_HANDLE_NATIVES, "resolve")] and names[-1][1] == "resolveOrNull"


def user_of_method_handle(frames: Sequence[JavaFrame]) -> int:
    """The depth of a frame whose constant the library is linking, and to which it passes the VM's error. Or else 0."""
    for depth, (body, _) in enumerate(frames):
        if not body.method.owner.name.startswith("java/lang/invoke/"):
            break
        if (body.method.owner.name, body.method.name) == (_HANDLE_NATIVES, "linkMethodHandleConstant"):
            return depth + 1
    return 0
