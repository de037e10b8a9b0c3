"""How long a stop waits for a better place than the one that its thread has reached."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from math import inf
from time import monotonic

from pyjava.vm.classfile.bytecode import Instruction, decode
from pyjava.vm.classfile.model import ACC_NATIVE
from pyjava.vm.execution.bodies import Body, JavaFrame
from pyjava.vm.host.frames import PythonFrame, module_of, outwards
from pyjava.vm.threads.frames import walk_stack
from pyjava.vm.threads.java_thread import JavaThread

# In seconds, for each reason to wait.
_PATIENCE = {
    "making a throwable": inf,  # the handlers that are about to get it would be skipped
    "linking": 5.0,
    "initialising": 0.5,
    "cleaning up": 0.5,
    "entering after a wait": 0.5,
    "leaving a queue": 0.5,
    "in the library": 0.02,  # so that the stop falls between two calls of a map, say, and not inside one
    "in a lock or a queue": 1.0,
}
_LONGEST_STEP = 0.005  # a longer gap between two places went on compiling, collecting or another process

_LINKING = ("<clinit>", "loadClass", "linkCallSite", "linkMethod")


class Patience:
    def __init__(self, thread: JavaThread) -> None:
        self.thread = thread
        self.has_interrupted = False
        self._left = dict(_PATIENCE)
        self._last_place = monotonic()
        self._clean_ups: dict[Body, set[int]] = {}

    def is_spent(self, top: PythonFrame, is_blocked: bool) -> bool:
        """If not, the time since the last place counts against one reason, so that none uses up another's share."""
        before, self._last_place = self._last_place, monotonic()
        for reason in self._reasons_to_wait(top, is_blocked):
            if self._left[reason] > 0:
                self._left[reason] -= min(self._last_place - before, _LONGEST_STEP)
                return False
        return True

    def _reasons_to_wait(self, top: PythonFrame, is_blocked: bool) -> Iterator[str]:
        if any(module_of(frame).startswith("pyjava.vm.exceptions.") for frame in outwards(top)):
            yield "making a throwable"
        frames = [frame for frame, _ in walk_stack(top, self.thread.ident)]
        methods = [body.method for body, _ in frames]
        library = list(takewhile(lambda method: method.owner.loader is method.owner.vm.classes.boot_loader, methods))
        if not is_blocked and any(method.name in _LINKING for method in library):
            yield "linking"
        if any(method.name == "<clinit>" for method in methods):
            yield "initialising"
        if any(map(self._is_cleaning_up, frames)):
            yield "cleaning up"
        if is_blocked:
            if self.thread.entering and methods and methods[0].flags & ACC_NATIVE:
                yield "entering after a wait"
            if self.has_interrupted:
                yield "leaving a queue"
        elif library:
            yield "in the library"
            if any(method.owner.name.startswith("java/util/concurrent/") for method in library):
                yield "in a lock or a queue"

    def _is_cleaning_up(self, frame: JavaFrame) -> bool:
        body, offset = frame
        if body not in self._clean_ups:
            self._clean_ups[body] = set(_clean_up_offsets(body))
        return offset in self._clean_ups[body]


def _clean_up_offsets(body: Body) -> Iterator[int]:
    """A `finally` block is a handler that ends by throwing what it caught, and a copy where each covered range ends."""
    code = body.java_code
    if not code or not code.handlers:
        return
    instructions = decode(code.bytecode)
    positions = {offset: position for position, (offset, _, _) in enumerate(instructions)}
    for _, end, handler, _ in code.handlers:
        block = _up_to_rethrow(instructions, positions[handler])
        if block and not any(opcode.name == "monitorexit" for _, opcode, _ in block[1:3]):
            yield from [offset for offset, _, _ in block]
            following = instructions[positions.get(end, len(instructions)) :]
            for (offset, copied, _), (_, original, _) in zip(following, block[1:], strict=False):
                if copied.family != original.family:
                    break
                yield offset


def _up_to_rethrow(instructions: list[Instruction], start: int) -> list[Instruction]:
    _, first, variable = instructions[start]
    for position in range(start + 1, len(instructions) - 1) if first.family == "store" else ():
        _, opcode, operand = instructions[position]
        if opcode.family == "store" and operand == variable:
            break
        if opcode.family == "load" and operand == variable and instructions[position + 1][1].name == "athrow":
            return instructions[start:position]
    return []
