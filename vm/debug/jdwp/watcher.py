"""The events that happen at a place in the code, from the stepper's hooks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.classfile.descriptors import split_method_descriptor
from pyjava.vm.debug.activations import Activation, catch_place
from pyjava.vm.debug.jdwp.constants import EventKind
from pyjava.vm.debug.jdwp.encoding import tagged_type
from pyjava.vm.debug.jdwp.locations import Location, is_declared, is_obsolete, location_of
from pyjava.vm.debug.jdwp.occurrences import Occurrence
from pyjava.vm.debug.jdwp.stops import EXITS, FIELD_EVENTS, KINDS_WITH_STOPS, Plan
from pyjava.vm.debug.jdwp.values import Value, tagged, typed
from pyjava.vm.debug.stepper import Stepper
from pyjava.vm.debug.watcher import Stops, Watcher
from pyjava.vm.heap.objects import JavaObject, Thrown

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method
    from pyjava.vm.debug.jdwp.reporting import Reporter
    from pyjava.vm.debug.jdwp.requests import Requests
    from pyjava.vm.debug.jdwp.steps import Step
    from pyjava.vm.execution.bodies import Body
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread

_HEARING_THROWS = (EventKind.EXCEPTION, EventKind.SINGLE_STEP)


class CodeWatcher(Watcher):
    def __init__(self, vm: Machine, requests: Requests, reporter: Reporter) -> None:
        self._vm, self._requests, self._reporter = vm, requests, reporter
        self._stepper = vm.state(Stepper)
        self._plan = Plan(requests)
        self._claimed: set[Method] = set()  # all of the boot loader, which unloads none
        self._entering: set[JavaThread] = set()

    def follow_requests(self, kind: EventKind) -> None:
        """Those of this kind have changed."""
        with self._vm.classes.lock:
            if kind in _HEARING_THROWS:
                requests = [each for kind in _HEARING_THROWS for each in self._requests.of(kind)]
                self._stepper.throws.hear(self, bool(requests), any(each.takes_caught for each in requests))
            if kind in KINDS_WITH_STOPS:
                self._plan = Plan(self._requests)
                self._stepper.refresh()
                library = list(self._vm.classes.boot_loader.defined)
                before, self._claimed = self._claimed, self._plan.claimed_among(library)
                if changed := before ^ self._claimed:
                    self._stepper.rebind(changed)

    def claims(self, method: Method) -> bool:
        is_claimed = self._plan.claims(method)
        if is_claimed:  # its class may be newer than the plan
            self._claimed.add(method)
        return is_claimed

    def stops_in(self, body: Body) -> Stops:
        return self._plan.stops_in(body)

    def paused(self, here: Activation) -> None:
        if is_declared(here.method):
            self._reporter.thread()

    def entered(self, here: Activation) -> None:
        """It is reported at the first instruction, in one composite with a step or a breakpoint there."""
        if thread := self._reporter.thread():
            self._entering.add(thread)

    def before(self, here: Activation) -> None:
        if not (thread := self._reporter.thread()):
            return
        self._reporter.report(thread, list(self._arrivals(thread, here)))
        _, opcode, operand = here.instruction
        if (kind := FIELD_EVENTS.get(opcode.name)) and self._requests.of(kind):
            self._reporter.report(thread, list(self._field_use(kind, thread, here, operand)))
        elif opcode.family == "return":
            self._reporter.report(thread, [_exit(kind, thread, here) for kind in EXITS if self._requests.of(kind)])

    def _arrivals(self, thread: JavaThread, here: Activation) -> Iterator[Occurrence]:
        if thread in self._entering:
            self._entering.remove(thread)
            if here.offset == 0:
                yield _at(EventKind.METHOD_ENTRY, thread, here)
        for step in self._steps_of(thread):
            if step.ends_at(here):
                step.begin(is_past_hook=True)  # for when a modifier refuses this place, or the request stays
                self.follow_requests(EventKind.SINGLE_STEP)
                occurrence = _at(EventKind.SINGLE_STEP, thread, here)
                occurrence.step = step
                yield occurrence
        if self._requests.of(EventKind.BREAKPOINT) and not is_obsolete(here.body):
            yield _at(EventKind.BREAKPOINT, thread, here)

    def _field_use(self, kind: EventKind, thread: JavaThread, here: Activation, index: int) -> Iterator[Occurrence]:
        """The instruction has yet to link. If it cannot, or has no object, it fails by itself and uses no field."""
        try:
            field = here.body.pool.field_at(index)
        except Thrown:
            return
        if field.is_static != here.instruction[1].name.endswith("static"):
            return
        if field.is_static:
            initialise_class(field.owner, here.instruction[1].name)
        stack = [value for _, value in here.stack()]
        stored = [typed(field.descriptor, stack.pop())] if kind == EventKind.FIELD_MODIFICATION else []
        holder = None if field.is_static else stack.pop()
        if field.is_static or holder is not None:
            occurrence = _at(kind, thread, here, tagged_type(field.owner), field, tagged(holder), *stored)
            occurrence.field, occurrence.holder = field, holder
            yield occurrence

    def thrown(self, here: Activation, throwable: JavaObject) -> None:
        if not is_declared(here.method) or not (thread := self._reporter.thread()):
            return
        for step in self._steps_of(thread):
            step.note_throw(here)
        catcher = catch_place(self._stepper.outwards_from(here), throwable)
        if any(
            each.takes_caught if catcher else each.takes_uncaught for each in self._requests.of(EventKind.EXCEPTION)
        ):
            handler = location_of(catcher[0])._replace(offset=catcher[1]) if catcher else Location(None)
            occurrence = _at(EventKind.EXCEPTION, thread, here, tagged(throwable), handler)
            occurrence.throwable, occurrence.is_caught = throwable, bool(catcher)
            self._reporter.report(thread, [occurrence])

    def _steps_of(self, thread: JavaThread) -> list[Step]:
        return [step for step in self._requests.steps_of(thread) if not step.is_set_aside]


def _at(kind: EventKind, thread: JavaThread, here: Activation, *more: object) -> Occurrence:
    return Occurrence(kind, (thread.object, location_of(here), *more), thread, here.method.owner, frame=here)


def _exit(kind: EventKind, thread: JavaThread, here: Activation) -> Occurrence:
    if kind == EventKind.METHOD_EXIT:
        return _at(kind, thread, here)
    result = split_method_descriptor(here.method.descriptor)[1]
    return _at(kind, thread, here, Value("V", None) if result == "V" else typed(result, here.stack()[-1][1]))
