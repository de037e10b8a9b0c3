"""Which method or loop is optimised next, and having that done."""

from __future__ import annotations

from _thread import RLock, get_ident
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from time import monotonic, perf_counter, sleep
from typing import TYPE_CHECKING, Any

from pyjava.vm.events import CompilerFailed, MethodCompiled
from pyjava.vm.execution.binding import bindings_of
from pyjava.vm.execution.functions import runs_own_bytecode
from pyjava.vm.host.address_space import NoLlvm
from pyjava.vm.host.frames import PythonFrame, java_code_of
from pyjava.vm.host.locks import is_held
from pyjava.vm.host.variables import clear_variables, variable_names, variables_of
from pyjava.vm.ir.names import hot_flag
from pyjava.vm.ir.variables import is_reference
from pyjava.vm.threads.right_of_way import is_aloof
from pyjava.vm.tier2.baseline.finding import KeptCode
from pyjava.vm.tier2.policy.compile_only import compile_only_patterns, is_chosen
from pyjava.vm.tier2.policy.crowding import Crowding
from pyjava.vm.tier2.policy.failures import SHORTAGES, excuse
from pyjava.vm.tier2.policy.poll_sampler import Request, sample_poll
from pyjava.vm.tier2.policy.refusals import reason_to_give_up, reason_to_refuse
from pyjava.vm.tier2.policy.sampler import Sampler, tells_of_program
from pyjava.vm.tier2.runtime.environment import Runtime
from pyjava.vm.tier2.runtime.links import COUNTDOWN
from pyjava.vm.tier2.runtime.methods import Methods
from pyjava.vm.tier2.runtime.records import MethodRecord, Unit

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method
    from pyjava.vm.machine import Machine
    from pyjava.vm.tier2.compile.analysis import Analyses
    from pyjava.vm.tier2.policy.breadth import Breadth

_HOT_TURNS = 200  # of a loop that finds no machine code
_TRAPS_ALLOWED = 100  # and twice as many after each compilation
_SMALLEST_WORTH_ENTERING = 25  # bytes of bytecode; less is done sooner in Python than the crossing is
_MANY_HOT = 40  # methods that have asked to be optimised, after which baseline code is the quicker way
_REST = 1.0  # seconds without compiling, once memory or descriptors have run short
_LONGEST_WAIT, _WAIT_AT_A_POLL, _NAP = 0.4, 0.01, 0.002  # seconds that a Java thread leaves to the compiler
_HOT_CALLS_SECONDS = 0.002  # about what so many calls to tier 1 take


class Scheduler:
    """It is the VM's `Compiler`, and the runtime's `Policy`."""

    hot_calls = 4000
    reason_to_refuse = staticmethod(reason_to_refuse)

    def __init__(self, vm: Machine, sampler: Sampler) -> None:
        self.vm = vm
        self.sampler = sampler
        self.requests: dict[Request, None] = {}  # in order
        self.runtime: Runtime = Runtime(vm, self._polled)
        self.methods = Methods(self.runtime, self)
        self.kept = KeptCode(self.methods)
        self.breadth: Breadth | None = None  # once the program has turned out to be broad
        self.forget = self.methods.forget
        self.withdraw_all = self.methods.withdraw_all
        self.forget_types = self.runtime.forget_types
        self.initialisation_ended = self.kept.initialisation_ended
        self.sites_of = self.runtime.sites_of
        self.locks_of = self.runtime.locks_of
        self.words_of = self.runtime.words_of
        self._is_eager = vm.options.compilation == "compiled"
        self._has_baseline = not self._is_eager and vm.execution.form == "plain"  # which has no checkpoints
        self._may_broaden = vm.options.compiles_in_background and self._has_baseline
        self._eager_patterns = compile_only_patterns(vm.options.flags) if self._is_eager else []
        self._crowding = Crowding()
        self._analyses: Analyses | None = None
        self._lock = RLock()  # held while compiling
        self._is_at_work = False  # in the background
        self._rests_until, self._llvm_failures, self._compilations = 0.0, 0, 0

    def take_over(self) -> None:
        """From here on, a method starts in its baseline code. One that has run moves there once a sample finds it."""
        execution = self.vm.execution
        execution.compiler = self
        if self._has_baseline:
            execution.kept_function = self.methods.kept_function
            self.sampler.on_sample = self._sampled

    def _sampled(self, method: Method, seconds: float) -> bool:
        """Whether its calls now go to baseline code."""
        self.methods.adopt_baseline(method)
        if self.breadth:
            self.breadth.backlog.credit(method, seconds)
        return bool(method.record.baseline)

    def baseline_of(self, record: MethodRecord) -> int:
        address = self.kept.address_of(record) if self._has_baseline else 0
        if address and tells_of_program(record.method):
            self.sampler.has_proved_broad = True
        return address

    def broaden_if_due(self) -> None:
        if self._may_broaden and self._compilations + len(self.requests) + len(self.runtime.hot_links) >= _MANY_HOT:
            self.sampler.has_proved_broad = True
        if self._may_broaden and self.sampler.is_broad:
            from pyjava.vm.tier2.policy.breadth import Breadth, has_spare_processor

            self._may_broaden = False
            if self.vm.cache.store.is_writable and has_spare_processor(self.vm):
                self.breadth = Breadth(self.kept)
                self.breadth.start()

    def forget_lost_threads(self) -> None:
        self._lock, self._is_at_work = RLock(), False
        self.runtime.forget_lost_threads()
        for process in self.breadth.processes if self.breadth else ():
            process.abandon()
        self.breadth, self._may_broaden = None, False

    def close(self) -> None:
        self._may_broaden = False
        if self.breadth:
            self.breadth.close()
        self.runtime.close()

    # Asking for code

    @property
    def _compiles_at_once(self) -> bool:
        is_welcome = self._is_eager and not self.vm.execution.stays_in_tier1
        return is_welcome and not self._crowding.is_crowded and monotonic() >= self._rests_until

    def first_called(self, method: Method) -> None:
        if self.breadth:
            self.breadth.backlog.note(method)
        elif self._is_eager and runs_own_bytecode(method):
            self.translated(method)

    def translated(self, method: Method) -> None:
        """-Xcomp compiles a method at its first call. What has run during start-up is compiled as it gets hot."""
        if self._compiles_at_once and not is_held(self._lock):
            with self.vm.stack.extended():
                try:
                    from pyjava.vm.tier2.compile.dropped_arguments import drops_an_argument

                    if not is_chosen(method, self._eager_patterns) or drops_an_argument(method):
                        return
                    record = self.methods.record_of(method)
                except Exception as error:
                    self._report(method, None, perf_counter(), excuse(error, f"compiling {method.source_signature}"))
                else:
                    self.compile(record, None, self.vm.options.flags.get("TieredCompilation", True) is True)

    def request(self, method: Method) -> None:
        record = self.methods.record_of(method)
        if not record.units and not record.was_turned_down:
            self.requests[record, None] = None

    def watch_loops(self, method: Method) -> None:
        """Have the method's running loops ask for machine code."""
        record = self.methods.record_of(method)
        if not record.refusal and not any(each is record and at is not None for each, at in list(self.requests)):
            record.set_loops_hot(True)

    def loop_entry(self, frame: PythonFrame, offset: int) -> Callable[[], Any] | None:
        body = java_code_of(frame)
        record = body.method.record  # whose flag led here
        is_outdated = record.body.pool is not body.pool  # the frame is older than a redefinition
        if is_outdated or record.refusal or self.vm.execution.stays_in_tier1:
            bindings_of(body.pool).globals[hot_flag(body.index)] = False
            return None
        if unit := record.loop_units.get(offset):
            variables = variables_of(frame)
            rest = partial(unit.function, [variables[name] for name in unit.state_names])
            with self.vm.stack.extended():  # an overflow half-way would leave its handlers without their variables
                clear_variables(frame, list(filter(is_reference, variable_names(frame))))
            return rest
        turns = record.loop_turns[offset] = record.loop_turns.get(offset, 0) + 1
        if turns >= _HOT_TURNS:
            record.loop_turns.clear()
            record.set_loops_hot(False)
            self.requests[record, offset] = None
            self._wait_while(lambda: (record, offset) in self.requests or self._is_at_work, _LONGEST_WAIT)
        return None

    def _polled(self, is_sample: int) -> int:
        if is_sample:
            return sample_poll(self.runtime, self.sampler, self.requests)
        if self._is_at_work:  # and this thread has been in Python, most likely in what is being compiled
            self._wait_while(lambda: self._is_at_work, _WAIT_AT_A_POLL)
        return 0

    def _wait_while(self, is_worth_it: Callable[[], bool], seconds: float) -> None:
        """Hot code in tier 1 does little with its half of the interpreter lock, and doubles the compiler's time."""
        deadline, thread = monotonic() + seconds, self.vm.threads.current()
        if not is_aloof(thread):  # others are waiting for it
            return
        while not self.sampler.is_broad and self._rests_until < monotonic() < deadline and is_worth_it():
            if thread.pending or self.vm.threads.has_ended:
                return
            sleep(_NAP)

    def traps_allowed(self, unit: Unit) -> int:
        return _TRAPS_ALLOWED << len(unit.record.units)

    def compile_again(self, unit: Unit) -> None:
        """For code that often reaches a block that was left out."""
        if unit.loop_offset is not None:
            self.methods.retire(unit)
        elif unit.record.unit is unit and self._compiles_at_once:
            self.compile(unit.record, None)
        elif unit.record.unit is unit:
            unit.is_outdated = True
            self.requests[unit.record, None] = None

    def next_request(self) -> Request | None:
        if monotonic() < self._rests_until:
            return None
        if self.requests:
            waiting = list(self.requests)
            request = next((each for each in waiting if each[1] is not None), waiting[0])  # loops come first
            self.requests.pop(request, None)
            record, loop_offset = request
            is_done = loop_offset in record.loop_units or (
                loop_offset is None and record.unit and not record.unit.is_outdated
            )
            return self.next_request() if is_done else request
        links = self.runtime.hot_links
        while links and self.breadth and self.breadth.backlog.is_wanted:
            self.breadth.backlog.credit(links.pop().subject.method, _HOT_CALLS_SECONDS)
        while links:
            hottest = min(links.copy(), key=lambda link: link[COUNTDOWN])
            links.remove(hottest)
            if not (hottest.subject.unit or hottest.subject.baseline):
                return hottest.subject, None
        return None

    # Making it

    def compile_next(self) -> bool:
        """Whether there was a request."""
        self._is_at_work = True
        try:
            if request := self.next_request():
                self._compilations += 1
                self.compile(*request)
            return request is not None
        finally:
            self._is_at_work = False

    def compile(self, record: MethodRecord, loop_offset: int | None, is_quick: bool = False) -> None:
        """However that fails, the method goes on with the code that it had."""
        started, refusal = perf_counter(), None
        # In the background, the program is meant to go on computing.
        holds_up_program = get_ident() in self.vm.threads.running
        with self.vm.stack.extended():
            try:
                with self._lock, self._crowding.measured() if holds_up_program else nullcontext():
                    self._compile(record, loop_offset, is_quick)
                refusal = record.refusal
            except NoLlvm as error:
                self._rests_until, self._llvm_failures = (
                    monotonic() + _REST * 2**self._llvm_failures,
                    self._llvm_failures + 1,
                )
                self.requests[record, loop_offset] = None
                self.vm.events.report(CompilerFailed(excuse(error, "tier 2")))
                return
            except Exception as error:
                refusal = excuse(error, f"compiling {record.method.source_signature}")
                if isinstance(error, SHORTAGES):
                    self._rests_until = monotonic() + _REST
                    self.requests[record, loop_offset] = None
                else:
                    record.refusal = refusal
            record.was_turned_down = record.refusal is not None
            self._report(record.method, loop_offset, started, refusal)

    def _compile(self, record: MethodRecord, loop_offset: int | None, is_quick: bool) -> None:
        from pyjava.vm.tier2.compile.analysis import Analyses, NotCompilable  # a run in baseline code needs neither
        from pyjava.vm.tier2.compile.compilation import Compilation

        self._analyses = self._analyses or Analyses()
        try:
            if objection := reason_to_give_up(record):
                raise NotCompilable(objection)
            compilation = Compilation(self.methods, self._analyses, record, loop_offset, is_quick)
        except NotCompilable as reason:
            record.refusal = str(reason)
            return
        unit, inlined = compilation.load(), compilation.frame.inlined
        is_substantial = record.size >= _SMALLEST_WORTH_ENTERING or inlined or unit.has_calls or unit.has_loops
        self.methods.install(unit, inlined, diverts_tier1=bool(is_substantial) or self._is_eager)

    def _report(self, method: Method, loop_offset: int | None, started: float, refusal: str | None) -> None:
        if self.vm.events.listeners:
            self.vm.events.report(MethodCompiled(method, loop_offset, perf_counter() - started, refusal))
