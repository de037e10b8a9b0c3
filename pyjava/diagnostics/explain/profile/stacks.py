"""From a thread's frames to a sample, which names methods but refers to nothing of the VM."""

from __future__ import annotations

from itertools import groupby, islice, takewhile
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from pyjava.diagnostics.explain.names import is_of_the_library
from pyjava.diagnostics.explain.profile import activities
from pyjava.diagnostics.explain.profile.activities import BASELINE, NATIVE, OPTIMISED, TIER1
from pyjava.diagnostics.explain.profile.frameless import Frameless
from pyjava.diagnostics.explain.profile.processor_time import name_of_thread
from pyjava.diagnostics.explain.profile.tally import MOST_FRAMES, MethodName, Sample
from pyjava.vm.host.frames import PythonFrame, instruction_of, java_code_of, module_of, outwards
from pyjava.vm.host.running_frame import Glimpse, record_of
from pyjava.vm.threads.frames import walk_stack

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.machine import Machine
    from pyjava.vm.tier2.policy.profiling import MachineCodeStops

_OWN_THREADS = "the VM's own threads"

_Walked = tuple["JavaFrame", PythonFrame | None]


class Stacks:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.machine_code: MachineCodeStops | None = None  # once there is any
        self._frameless = Frameless(vm)
        self._names: WeakKeyDictionary[Method, MethodName] = WeakKeyDictionary()

    def sample(self, ident: int, top: PythonFrame | None, glimpse: Glimpse, seconds: float) -> Sample | None:
        """None for what is the host program's time."""
        above = list(takewhile(lambda frame: not java_code_of(frame), outwards(top)))
        modules = list(map(module_of, above))
        thread = self.vm.threads.running.get(ident)
        if not (thread and thread.is_stoppable):
            is_compiler = any(each.startswith("pyjava.vm.tier2.") for each in modules)
            work = activities.COMPILING if is_compiler else activities.OTHER
            return Sample(_OWN_THREADS, [], work, seconds, 0) if is_compiler or self.vm.options.owns_process else None

        frames = list(islice(walk_stack(top, ident), MOST_FRAMES))
        is_cut, activity = len(frames) == MOST_FRAMES, activities.work_in(modules)
        innermost: Method | None = None
        if frames and (intrinsic := self._frameless.intrinsic_among(above, frames[0][0])):
            innermost, activity = intrinsic[0], activities.work_in(modules[: intrinsic[1]]) or NATIVE
        elif frames and not activity:
            if self._has_done_nothing(frames, top, modules):
                del frames[0]
            (body, _), frame = frames[0]
            activity = self._tier_of(frames[0], ident)
            if frame and record_of(frame) == glimpse.caller and activity == TIER1:
                innermost = self._frameless.leaf_under(body, glimpse)
        bodies = [body for body, _ in groupby([frame[0][0] for frame in frames])]  # recursion counts once
        methods = [*filter(None, [innermost]), *[body.method for body in bodies if not body.is_hidden]]
        names = list(map(self._name_of, reversed(methods)))
        return Sample(name_of_thread(thread), names, activity or activities.OTHER, seconds, 1, is_cut)

    def _has_done_nothing(self, frames: list[_Walked], top: PythonFrame | None, modules: list[str]) -> bool:
        """A thread can stop at the start of any method. The time until then is not that method's, but its caller's."""
        (body, offset), python_frame = frames[0]
        if len(frames) == 1:
            return False
        if python_frame:  # machine code that was running would have stopped before it called Python
            return python_frame is top and instruction_of(python_frame) == 0 and frames[1][1] is not None
        if not modules:  # a stub, before or after its machine code
            return True
        return offset == 0 and activities.is_polling(modules) and 0 not in self._frameless.shape_of(body).loops

    def _tier_of(self, walked: _Walked, ident: int) -> str:
        (body, _), python_frame = walked
        if python_frame:
            return TIER1 if body.offsets else NATIVE
        return BASELINE if self.machine_code and self.machine_code.is_in_baseline_code(ident) else OPTIMISED

    def _name_of(self, method: Method) -> MethodName:
        if not (name := self._names.get(method)):
            owner = method.owner
            name = self._names[method] = MethodName(
                owner.java_name, method.name, method.descriptor, owner.element.source, owner.module.name,
                is_of_the_library(owner),
            )  # fmt: skip
        return name
