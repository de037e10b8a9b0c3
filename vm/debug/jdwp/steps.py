"""Where a thread's step ends. It stops only at the places where it could end, so what it steps over runs freely."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise, starmap
from typing import TYPE_CHECKING

from pyjava.vm.debug.jdwp.constants import STEP_INTO, STEP_MIN, STEP_OUT
from pyjava.vm.debug.stepper import Stepper
from pyjava.vm.debug.watches import watch_of
from pyjava.vm.host.frames import PythonFrame, caller_of

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method
    from pyjava.vm.debug.activations import Activation
    from pyjava.vm.debug.jdwp.class_filter import ClassFilter
    from pyjava.vm.execution.bodies import Body
    from pyjava.vm.threads.java_thread import JavaThread


class Step:
    def __init__(self, thread: JavaThread, size: int, depth: int, classes: ClassFilter) -> None:
        self.thread, self._size, self._depth = thread, size, depth
        self._classes = classes
        self.goes_into = depth == STEP_INTO
        self.is_set_aside = False  # while its thread makes a call for the debugger
        self._stepper = thread.vm.state(Stepper)
        self._height = 0  # of the stack where it began
        self._start: tuple[Body, int] | None = None
        self._has_moved = self._enters_handler_unseen = False
        self._frames: set[PythonFrame | None] = set()
        self._stops: dict[Method, set[int]] = {}

    def begin(self, is_past_hook: bool) -> None:
        """From where the thread stands. A thread that has only paused there is yet to be asked about that place."""
        frames = self._stepper.activations(self.thread)
        stops: dict[Method, set[int]] = defaultdict(set)
        for body, offset in {(each.body, each.offset) for each in frames[1:] if each.body.offsets}:
            stops[body.method].update(_continuations(body, offset))
        self._start = (frames[0].body, frames[0].offset) if frames else None
        if frames and frames[0].body.offsets and self._depth != STEP_OUT:
            stops[frames[0].method].update(filter(self._is_far_enough, watch_of(frames[0].body).instructions))
        self._height, self._has_moved, self._stops = len(frames), is_past_hook, stops
        self._frames = {each.python_frame for each in frames}

    def stops_in(self, body: Body) -> set[int]:
        stops = self._stops.get(body.method, set())
        return stops | {0} if self._ends_on_entering(body) else stops

    def note_throw(self, here: Activation) -> None:
        """As in HotSpot, a throw from what is not being stepped ends the step only once the handler has stored it."""
        is_deeper = not self._may_have_been_running(here) or len(self._stepper.activations(self.thread)) > self._height
        self._enters_handler_unseen = is_deeper or self._depth == STEP_OUT

    def ends_at(self, here: Activation) -> bool:
        has_moved, self._has_moved = self._has_moved, True
        if not self.goes_into and not self._may_have_been_running(here):
            return False
        frames = self._stepper.activations(self.thread)
        if (height := len(frames)) > self._height:
            calls = pairwise(frames[: height - self._height + 1])
            return here.offset == 0 and self._ends_on_entering(here.body) and not any(starmap(_links, calls))
        if self._enters_handler_unseen and _starts_handler(here):
            return False
        if height < self._height or not self._start or here.method is not self._start[0].method:
            return True
        if self._depth == STEP_OUT or (here.offset == self._start[1] and not has_moved):
            return False
        return self._is_far_enough(here.offset)

    def _may_have_been_running(self, here: Activation) -> bool:
        """This spares a recursion the measuring of its stack. A frame that changes its form gets a second one."""
        frame = here.python_frame
        return frame is None or frame in self._frames or caller_of(frame) in self._frames

    def _is_far_enough(self, offset: int) -> bool:
        """In the frame where it began. Without line numbers, each instruction counts as a line."""
        assert self._start
        body, start = self._start
        return self._size == STEP_MIN or body.line_at(start) < 0 or body.line_at(offset) != body.line_at(start)

    def _ends_on_entering(self, body: Body) -> bool:
        if not self.goes_into:
            return False
        return self._size == STEP_MIN or (self._classes.admits(body.method.owner) and body.line_at(0) >= 0)


def _links(callee: Activation, caller: Activation) -> bool:
    """Whether the VM has made this call, to load, link or initialise for an instruction. HotSpot steps over those."""
    if not caller.body.offsets:
        return False
    _, opcode, operand = caller.instruction
    if opcode.family != "invoke" or callee.method.owner.name == "java/lang/invoke/MethodHandleNatives":
        return True
    called = caller.body.pool.entries[operand if isinstance(operand, int) else operand[0]][2]
    return callee.method.name in ("<clinit>", "loadClass") and callee.method.name != called


def _starts_handler(here: Activation) -> bool:
    return here.instruction[1].family == "store" and any(here.offset == each[2] for each in here.body.handlers)


def _continuations(body: Body, offset: int) -> list[int]:
    """Where a frame goes on once its callee has returned or thrown."""
    handlers = [handler for start, end, handler, _ in body.handlers if start <= offset < end]
    following = dict(pairwise(watch_of(body).instructions))
    return handlers + [following[at] for at in (offset, *handlers) if at in following]
