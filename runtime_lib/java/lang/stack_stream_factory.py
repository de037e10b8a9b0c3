"""StackWalker: the VM fills the library's buffer with frames, a batch at a time, while the walker's own frame waits."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import dropwhile, islice
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.bodies import JavaFrame
from pyjava.vm.invoke.reflection import METHOD_MODIFIERS
from pyjava.vm.threads.frames import frames_from_here
from pyjava.vm.well_known import CALLER_SENSITIVE

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

_WALKER = "java/lang/StackStreamFactory$AbstractStackWalker"
factory_natives = NativeClass("java/lang/StackStreamFactory")
natives = NativeClass(_WALKER)

_GET_CALLER_CLASS, _SHOW_HIDDEN_FRAMES = 0x4, 0x20
_IS_METHOD, _IS_CONSTRUCTOR, _IS_CALLER_SENSITIVE, _IS_HIDDEN = 0x1_0000, 0x2_0000, 0x10_0000, 0x40_0000
_RETAIN_CLASS_REFERENCE = 0x800_0000
_CONTINUATION = "Ljdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;"
_BUFFER = "II[Ljava/lang/Object;"

factory_natives.constant(True, "checkStackWalkModes()Z")


class Walks:
    """The frames that remain to each walk in progress, by the number that the library calls its anchor."""

    def __init__(self, vm: Machine) -> None:
        self.remaining: dict[int, Iterator[JavaFrame]] = {}


@natives.method(f"callStackWalk(JI{_BUFFER})Ljava/lang/Object;")
def walk(vm: Machine, this: JavaObject, mode: int, skip: int, size: int, start: int, buffer: JavaArray) -> Any:
    walker = vm.classes.boot_class(_WALKER)

    def belongs_to_walker(frame: JavaFrame) -> bool:
        owner = frame[0].method.owner
        return walker in owner.supertypes or owner.name == "java/lang/StackWalker"

    frames: Iterator[JavaFrame] = islice(dropwhile(belongs_to_walker, frames_from_here(vm)), skip, None)
    if mode & _GET_CALLER_CLASS or not mode & _SHOW_HIDDEN_FRAMES:
        frames = (frame for frame in frames if not frame[0].is_hidden)
    walks, anchor = vm.state(Walks).remaining, id(frames)
    walks[anchor] = frames
    try:
        count = _fill(vm, frames, size, start, buffer, refuses_sensitive=bool(mode & _GET_CALLER_CLASS))
        batch = count if vm.release.stack_walk_counts_frames else size
        return vm.calls.exact(
            walker.methods["doStackWalk(JIIII)Ljava/lang/Object;"], this, anchor, skip, batch, start, start + count
        )
    finally:
        del walks[anchor]


@natives.method(
    f"callStackWalk(JI{_CONTINUATION}{_BUFFER})Ljava/lang/Object;",
    f"callStackWalk(II{_CONTINUATION}{_BUFFER})Ljava/lang/Object;",
)
def walk_in_scope(
    vm: Machine,
    this: JavaObject,
    mode: int,
    skip: int,
    scope: JavaObject | None,
    continuation: JavaObject | None,
    size: int,
    start: int,
    buffer: JavaArray,
) -> Any:
    """This VM runs no continuations, so a thread's stack is always walked whole."""
    return walk(vm, this, mode, skip, size, start, buffer)


@natives.method(f"fetchStackFrames(JJ{_BUFFER})I")
def fetch_to_index(
    vm: Machine, this: JavaObject, mode: int, anchor: int, size: int, start: int, buffer: JavaArray
) -> int:
    return start + fetch_counted(vm, this, mode, anchor, 0, size, start, buffer)


@natives.method(f"fetchStackFrames(IJI{_BUFFER})I")
def fetch_counted(
    vm: Machine, this: JavaObject, mode: int, anchor: int, last_count: int, size: int, start: int, buffer: JavaArray
) -> int:
    return _fill(vm, vm.state(Walks).remaining[anchor], size, start, buffer)


def _fill(
    vm: Machine, frames: Iterator[JavaFrame], size: int, start: int, buffer: JavaArray, refuses_sensitive: bool = False
) -> int:
    batch = list(islice(frames, size - start if vm.release.stack_walk_counts_frames else size))
    if refuses_sensitive and batch and (method := batch[0][0].method).is_annotated(CALLER_SENSITIVE):
        message = f"StackWalker::getCallerClass called from @CallerSensitive '{method.source_signature}' method"
        raise vm.exceptions.new("java/lang/UnsupportedOperationException", message)
    for index, frame in enumerate(batch, start):
        if buffer.vm_component.name == "java/lang/Class":
            buffer.data[index] = frame[0].method.owner.mirror
        else:
            _describe(vm, buffer.data[index], frame)
    return len(batch)


def _describe(vm: Machine, info: JavaObject, frame: JavaFrame) -> None:
    body, offset = frame
    method, mirror = body.method, body.method.owner.mirror
    flags = method.flags & METHOD_MODIFIERS | (_IS_CONSTRUCTOR if method.name == "<init>" else _IS_METHOD)
    info.vm_peer = frame
    if not vm.release.stack_walk_counts_frames:
        member, info.bci = info.memberName, offset
        member.clazz, member.flags, member.vm_peer = mirror, flags, method
        member.name, member.type = vm.strings.literal(method.name), vm.strings.new(method.descriptor)
        return
    flags |= _IS_CALLER_SENSITIVE * method.is_annotated(CALLER_SENSITIVE) | _IS_HIDDEN * body.is_hidden
    info.flags = info.flags & _RETAIN_CLASS_REFERENCE | flags
    if info.vm_class.name == "java/lang/ClassFrameInfo":
        info.classOrMemberName = mirror
    else:
        resolved = info.classOrMemberName = vm.objects.allocate("java/lang/invoke/ResolvedMethodName")
        resolved.vmholder, info.bci = mirror, offset
