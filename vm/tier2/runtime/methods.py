"""The links through which machine code calls methods: installing code behind them, and withdrawing it."""

from __future__ import annotations

from array import array
from time import perf_counter
from typing import TYPE_CHECKING, Any, Protocol
from weakref import WeakSet

from pyjava.vm.execution.machine_forms import AS_BYTECODE, AsRoutine, machine_form_of
from pyjava.vm.host.layout import slot_offset
from pyjava.vm.tier2.runtime.links import CODE, COUNTDOWN, Link, kinds_of
from pyjava.vm.tier2.runtime.records import MethodRecord, Unit

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.tier2.runtime.environment import Runtime

_SECONDS_OF_A_CALL = 3e-6  # of a typical one from machine code to tier 1


class Policy(Protocol):
    """The decisions that running code needs, and that are not the runtime's."""

    hot_calls: int  # from machine code, before a method asks to be compiled

    def reason_to_refuse(self, method: Method) -> str | None: ...

    def baseline_of(self, record: MethodRecord) -> int:
        """The address of its baseline code, or 0."""

    def traps_allowed(self, unit: Unit) -> int:
        """How often one trap may be reached before `compile_again`."""

    def compile_again(self, unit: Unit) -> None: ...


class Methods:
    def __init__(self, runtime: Runtime, policy: Policy) -> None:
        self.runtime = runtime
        self.policy = policy
        self._lock = runtime.vm.classes.lock
        self._initialisers: dict[JavaClass, array[int]] = {}

    def initialiser_of(self, klass: JavaClass) -> array[int]:
        """A word with the ident of the thread that is initialising the class. It is 0 once that has ended."""
        with self._lock:
            if not (thread := klass.initialising_thread):
                return array("q", [0])
            return self._initialisers.setdefault(klass, array("q", [thread.ident]))

    def initialisation_ended(self, klass: JavaClass) -> None:
        if cell := self._initialisers.pop(klass, None):
            cell[0] = 0

    def record_of(self, method: Method) -> MethodRecord:
        if method.record is None:
            with self.runtime.vm.stack.extended(), self._lock:  # the room is for importing its class's natives
                if method.record is None:
                    self._begin_record(method, self.runtime.link_to(None, *kinds_of(method)))
        return method.record  # type: ignore[no-any-return]

    def _begin_record(self, method: Method, link: Link) -> None:
        record = MethodRecord(method, link, self.policy.reason_to_refuse(method))
        record.baseline = self.policy.baseline_of(record)
        self._lead_link(record)
        link.subject = method.record = record

    def _lead_link(self, record: MethodRecord) -> None:
        """To the best code that is not optimised."""
        method, link = record.method, record.link
        if record.baseline:
            link[CODE] = record.baseline
            return

        def bind_and_call(*arguments: Any) -> Any:
            function = method.entry()
            if method.function is function:  # unless it was replaced meanwhile
                link.lead_to(function)
            return function(*arguments)

        routine = form if isinstance(form := machine_form_of(method), AsRoutine) else None
        if routine and routine.reads_fields:
            link.lead_to(_with_field_places(self.runtime, method))
        elif form is AS_BYTECODE and not record.refusal:
            link.lead_to(_counting_time(link, method))
        else:
            link.lead_to(method.function or bind_and_call)
        link[CODE] = self.runtime.addresses[routine.name if routine else "call_python"]
        link[COUNTDOWN] = 0 if record.refusal or routine else self.policy.hot_calls

    def kept_function(self, method: Method) -> Function | None:
        """For a method that is about to be translated, a stub that runs its machine code instead."""
        record = self.record_of(method)
        with self._lock:
            if not record.baseline or record is not self.record_of(method):
                return None
            return record.new_stub(record.unit.function if record.unit else self._baseline_function(record))

    def _baseline_function(self, record: MethodRecord) -> Function:
        return self.runtime.builtin_for(record.baseline, *kinds_of(record.method), record)

    def adopt_baseline(self, method: Method) -> None:
        """Baseline code may have arrived for a method that has run."""
        record = self.record_of(method)
        with self._lock:
            if method.record is not record:
                return
            record.baseline = record.baseline or self.policy.baseline_of(record)
            if record.baseline and not record.unit:
                self._withdraw_unit(record)

    def _withdraw_unit(self, record: MethodRecord) -> None:
        if not record.baseline:
            record.restore_tier1()
        elif record.tier1_function:
            record.divert_tier1(self._baseline_function(record))
        record.unit = None
        self._lead_link(record)

    def install(self, unit: Unit, inlined: list[MethodRecord], diverts_tier1: bool) -> None:
        """What can fail comes before anything leads to the unit."""
        record = unit.record
        with self._lock:
            is_redefined = any(each.method.record is not each for each in (record, *inlined))
            if is_redefined or self.runtime.vm.execution.stays_in_tier1:  # since the compilation began
                return
            record.units.append(unit)
            for each in inlined:
                each.inlined_in = each.inlined_in or WeakSet()
                each.inlined_in.add(unit)
            if unit.loop_offset is not None:
                record.set_loops_hot(True)
                record.loop_units[unit.loop_offset] = unit
                return
            if diverts_tier1 or record.own_code:
                record.divert_tier1(unit.function)
            if record.unit:
                record.unit.is_stale[0] = 1
            record.unit, record.link[CODE] = unit, unit.address

    def retire(self, unit: Unit) -> None:
        record = unit.record
        unit.is_stale[0] = 1
        with self._lock:
            if unit.loop_offset is not None and record.loop_units.get(unit.loop_offset) is unit:
                del record.loop_units[unit.loop_offset]
            elif record.unit is unit and record.method.record is record:
                self._withdraw_unit(record)

    def withdraw_all(self) -> None:
        with self._lock:
            for klass in self.runtime.vm.classes.loaded():
                for record in filter(None, [method.record for method in klass.methods.values()]):
                    for unit in record.units:
                        self.retire(unit)

    def forget(self, method: Method) -> None:
        """The method has been given other code."""
        with self._lock:
            if former := method.record:
                self._begin_record(method, former.link)
                method.record.former = former  # whose code may still be running
                for unit in (*former.units, *(former.inlined_in or ())):
                    self.retire(unit)


def _counting_time(link: Link, method: Method) -> Function:
    """An intrinsic may work through a long array, so its time counts towards the calls after which it is compiled."""

    def call(*arguments: Any) -> Any:
        function, started = method.entry(), perf_counter()
        result = function(*arguments)
        if (remaining := link[COUNTDOWN]) > 0:
            link[COUNTDOWN] = max(remaining - int((perf_counter() - started) / _SECONDS_OF_A_CALL), 1)
        elif method.function is function:  # unless it was replaced meanwhile
            link.lead_to(function)
        return result

    return call


def _with_field_places(runtime: Runtime, method: Method) -> Function:
    """An accessor of Unsafe that also tells its routine where the fields of the base's class are."""
    key = runtime.addresses["places_name"]

    def access(unsafe: Any, base: Any, *arguments: Any) -> Any:
        if base is not None and not runtime.recall(type(base), key):
            kinds = [(each.slot, each.descriptor[0].replace("[", "L")) for each in base.vm_class.layout]
            places = array("q", [slot_offset(type(base), slot) << 8 | ord(kind) for slot, kind in kinds])
            runtime.remember(type(base), key, id(places), places)
        return method.entry()(unsafe, base, *arguments)

    return access
