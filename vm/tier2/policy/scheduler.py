"""Installing machine code, and withdrawing it. Importing this loads LLVM."""

from __future__ import annotations

from _thread import RLock
from collections.abc import Callable
from functools import partial
from time import perf_counter
from types import FrameType
from typing import TYPE_CHECKING, Any

from pyjava.vm.events import MethodCompiled
from pyjava.vm.execution.binding import linker_of
from pyjava.vm.threads.temporaries import clear_variables
from pyjava.vm.tier2.compile.analysis import NotCompilable
from pyjava.vm.tier2.compile.compilation import Compilation
from pyjava.vm.tier2.runtime.links import CODE, COUNTDOWN
from pyjava.vm.tier2.runtime.methods import MethodRecord, Methods, Unit
from pyjava.vm.tier2.runtime.runtime import Runtime

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method
    from pyjava.vm.machine import Machine

Request = tuple[MethodRecord, int | None]  # with the offset of a loop, or None for the whole method

_MAX_COMPILATIONS = 20  # of one method
_HOT_TURNS = 200  # of a loop that finds no machine code
_SMALLEST_WORTH_ENTERING = 25  # bytes of bytecode; less is done sooner in Python than the crossing is


class Jit:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.runtime = Runtime(vm)
        self.methods = Methods(self.runtime)
        self.requests: dict[Request, None] = {}  # in order
        self._lock = RLock()  # held while compiling

    def resume_after_fork(self) -> None:
        self._lock = RLock()
        self.runtime.start_ticking()

    # Asking for code

    def compile_at_first_call(self) -> None:
        """-Xcomp. What has run during start-up is compiled as it gets hot."""
        is_quick = self.vm.options.flags.get("TieredCompilation", True) is True

        def compile_now(method: Method) -> None:
            if not self._lock._is_owned():  # type: ignore[attr-defined]
                self.compile(self.methods.record_of(method), None, is_quick)

        self.vm.on_translated = compile_now

    def request(self, method: Method) -> None:
        record = self.methods.record_of(method)
        if record.unit is None and not record.units:
            self.requests[record, None] = None

    def watch_loops(self, method: Method) -> None:
        """Have the method's running loops ask for machine code."""
        record = self.methods.record_of(method)
        if not record.refusal and not any(each is record and at is not None for each, at in list(self.requests)):
            _set_loops_hot(record, True)

    def loop_entry(self, frame: FrameType, offset: int) -> Callable[[], Any] | None:
        """What runs the rest of a tier 1 frame that is at the top of a loop, if anything does yet."""
        scope: Any = frame.f_builtins
        body = scope.bodies[id(frame.f_code)]
        record = self.methods.record_of(body.method)
        if record.body.pool is not body.pool or record.refusal:  # the frame is older than a redefinition
            scope.globals[f"hot{body.index}"] = False
            return None
        if unit := record.loop_units.get(offset):
            variables = frame.f_locals
            state = [variables[name] for name in unit.state_names]
            clear_variables(frame, [name for name in frame.f_code.co_varnames if name.startswith(("a", "sa", "ta"))])
            return partial(unit.function, state)
        turns = record.loop_turns[offset] = record.loop_turns.get(offset, 0) + 1
        if turns >= _HOT_TURNS:
            record.loop_turns.clear()
            _set_loops_hot(record, False)
            self.requests = {(record, offset): None, **self.requests}
        return None

    def compile_again(self, unit: Unit) -> None:
        """For code that often reaches a block that was left out."""
        if unit.loop_offset is not None:
            self.retire(unit)
        elif unit.record.unit is unit and self.vm.options.compilation == "compiled":
            self.compile(unit.record, None)
        elif unit.record.unit is unit:
            self.requests[unit.record, None] = None

    def next_request(self) -> Request | None:
        if self.requests:
            request = next(iter(self.requests.copy()))
            self.requests.pop(request, None)
            return request
        links = self.runtime.hot_links
        while links:
            hottest = min(links.copy(), key=lambda link: link[COUNTDOWN])
            links.remove(hottest)
            if hottest.subject.unit is None:
                return hottest.subject, None
        return None

    # Making it

    def compile(self, record: MethodRecord, loop_offset: int | None, is_quick: bool = False) -> None:
        started, refusal = perf_counter(), None
        with self._lock, self.vm.stack.extended():
            try:
                if len(record.units) >= _MAX_COMPILATIONS:
                    raise NotCompilable("it has been compiled too often")
                compilation = Compilation(self.methods, record, loop_offset, is_quick)
                self._install(compilation.load(), compilation.frame.inlined)
            except NotCompilable as reason:
                record.refusal = refusal = str(reason)
        if self.vm.events.listeners:
            self.vm.events.report(MethodCompiled(record.method, loop_offset, perf_counter() - started, refusal))

    def _install(self, unit: Unit, inlined: list[MethodRecord]) -> None:
        record = unit.record
        with self.vm.class_lock:
            if any(each.method.record is not each for each in (record, *inlined)):
                return  # one was redefined meanwhile
            record.units.append(unit)
            for each in inlined:
                each.inlined_in.add(unit)
            if unit.loop_offset is not None:
                record.loop_units[unit.loop_offset] = unit
                _set_loops_hot(record, True)
                return
            if record.unit:
                record.unit.is_stale[0] = 1
            record.unit, record.link[CODE] = unit, unit.address
            is_substantial = record.size >= _SMALLEST_WORTH_ENTERING or inlined or unit.has_calls or unit.has_loops
            if is_substantial or self.vm.options.compilation == "compiled":
                record.divert_tier1(unit.function)

    # Withdrawing it

    def retire(self, unit: Unit) -> None:
        record = unit.record
        unit.is_stale[0] = 1
        with self.vm.class_lock:
            if unit.loop_offset is not None and record.loop_units.get(unit.loop_offset) is unit:
                del record.loop_units[unit.loop_offset]
            elif record.unit is unit and record.method.record is record:
                record.unit = None
                record.restore_tier1()
                self.methods.lead_to_python(record)

    def forget(self, method: Method) -> None:
        """The method has been given other code."""
        with self.vm.class_lock:
            if record := method.record:
                self.methods.start_again(method)
                for unit in (*record.units, *record.inlined_in):
                    self.retire(unit)


def _set_loops_hot(record: MethodRecord, is_hot: bool) -> None:
    linker_of(record.body.pool).globals[f"hot{record.body.index}"] = is_hot
