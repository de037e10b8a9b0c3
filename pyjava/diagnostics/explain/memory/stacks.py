"""Each thread's own areas: its pc register (JVMS 2.5.1), its stack (2.5.2), and its native frames (2.5.6)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.occasions import thread_name
from pyjava.vm.classfile.model import ACC_NATIVE
from pyjava.vm.classfile.opcodes import OPCODES
from pyjava.vm.host.frames import AllStacks, PythonFrame
from pyjava.vm.host.stack import BYTES_PER_FRAME
from pyjava.vm.threads.frames import describe_frame, walk_stack

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.output import Answer
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread


def thread_areas(vm: Machine) -> list[Answer]:
    with AllStacks() as tops:
        return [_describe(thread, tops.get(thread.ident)) for thread in vm.threads.all()]


def _describe(thread: JavaThread, top: PythonFrame | None) -> Answer:
    stack = list(walk_stack(top, thread.ident))
    frames = [frame for frame, _ in stack]
    innermost = next(filter(_runs_bytecode, frames), None)
    return {
        "name": thread_name(thread),
        "is_virtual": thread.is_virtual,
        "frames": len(frames),
        "native_frames": sum(body.method.flags & ACC_NATIVE != 0 for body, _ in frames),
        "machine_code_frames": sum(python_frame is None for _, python_frame in stack),
        "stack_bytes": thread.stack_size or None,
        "limit_frames": thread.stack_size // BYTES_PER_FRAME or None,
        "current_method": describe_frame(frames[0]) if frames else None,
        "pc": frames[0][1] if frames and innermost is frames[0] else None,
        "last_instruction": innermost and _instruction(innermost),
    }


def _runs_bytecode(frame: JavaFrame) -> bool:
    """A native does not, and nor does an intrinsic."""
    return bool(frame[0].offsets) and not frame[0].method.flags & ACC_NATIVE


def _instruction(frame: JavaFrame) -> Answer:
    body, offset = frame
    bytecode = code.bytecode if (code := body.java_code) else b""
    name = OPCODES[bytecode[offset]].name if 0 <= offset < len(bytecode) else ""
    return {"frame": describe_frame(frame), "offset": offset, "opcode": name}
