"""The links through which machine code calls methods: installing code behind them, and withdrawing it."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any, Protocol

from pyjava.vm.classes.selection import select_method
from pyjava.vm.execution.binding import missing_interface
from pyjava.vm.execution.machine_forms import AsRoutine, machine_form_of
from pyjava.vm.host.layout import slot_offset
from pyjava.vm.tier2.runtime.links import CODE, COUNTDOWN, Link, kinds_of
from pyjava.vm.tier2.runtime.records import MethodRecord, Unit

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.execution.dispatch import Dispatch
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.tier2.runtime.environment import Runtime


class Policy(Protocol):
    """The decisions that running code needs, and that are not the runtime's."""

    hot_calls: int  # from machine code, before a method asks to be compiled

    def reason_to_refuse(self, method: Method) -> str | None: ...

    def traps_allowed(self, unit: Unit) -> int:
        """How often one trap may be reached before `compile_again`."""

    def compile_again(self, unit: Unit) -> None: ...


class Methods:
    def __init__(self, runtime: Runtime, policy: Policy) -> None:
        self.runtime = runtime
        self.policy = policy
        self._lock = runtime.vm.classes.lock

    def record_of(self, method: Method) -> MethodRecord:
        with self._lock:
            if method.record is None:
                with self.runtime.vm.stack.extended():  # for importing its class's natives
                    self._begin_record(method, self.runtime.link_to(None, *kinds_of(method)))
            return method.record  # type: ignore[no-any-return]

    def _begin_record(self, method: Method, link: Link) -> None:
        record = MethodRecord(method, link, self.policy.reason_to_refuse(method))
        self._lead_to_python(record)
        link.subject = method.record = record

    def _lead_to_python(self, record: MethodRecord) -> None:
        method, link = record.method, record.link

        def bind_and_call(*arguments: Any) -> Any:
            function = method.entry()
            if method.function is function:  # unless it was replaced meanwhile
                link.lead_to(function)
            return function(*arguments)

        routine = form if isinstance(form := machine_form_of(method), AsRoutine) else None
        if routine and routine.reads_fields:
            link.lead_to(_with_field_places(self.runtime, method))
        else:
            link.lead_to(method.function or bind_and_call)
        link[CODE] = self.runtime.addresses[routine.name if routine else "call_python"]
        link[COUNTDOWN] = 0 if record.refusal or routine else self.policy.hot_calls

    def selector_of(self, dispatch: Dispatch) -> Link:
        """The link that a virtual call takes for a type of receiver that the table does not have yet."""

        def select_and_call(receiver: JavaObject, *arguments: Any) -> Any:
            if dispatch.through not in receiver.vm_supertypes:
                raise missing_interface(dispatch.through, receiver)
            with dispatch.through.vm.stack:
                selected = self.record_of(select_method(receiver.vm_class, dispatch.method)).link
                self.runtime.remember(type(receiver), dispatch.link.address, selected.address, dispatch)
            return getattr(receiver, dispatch.selector)(*arguments)

        if dispatch.link is None:
            dispatch.link = self.runtime.link_to(select_and_call, *kinds_of(dispatch.method))
        return dispatch.link  # type: ignore[no-any-return]

    def install(self, unit: Unit, inlined: list[MethodRecord], diverts_tier1: bool) -> None:
        """What can fail comes before anything leads to the unit."""
        record = unit.record
        with self._lock:
            if any(each.method.record is not each for each in (record, *inlined)):
                return  # one was redefined meanwhile
            record.units.append(unit)
            for each in inlined:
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
                record.unit = None
                record.restore_tier1()
                self._lead_to_python(record)

    def forget(self, method: Method) -> None:
        """The method has been given other code."""
        with self._lock:
            if former := method.record:
                self._begin_record(method, former.link)
                method.record.former = former  # whose code may still be running
                for unit in (*former.units, *former.inlined_in):
                    self.retire(unit)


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
