"""What tier 2 keeps for each method that it has met, and the links through which machine code calls methods."""

from __future__ import annotations

from array import array
from functools import cache
from types import CodeType
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from pyjava.vm.classes.selection import select_method
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_NATIVE
from pyjava.vm.execution.binding import linker_of, missing_interface
from pyjava.vm.execution.bodies import Body
from pyjava.vm.execution.functions import runs_own_bytecode
from pyjava.vm.host.code import IN_MACHINE_CODE, compile_function
from pyjava.vm.ir.builder import build_graph
from pyjava.vm.ir.entries import numbered_blocks
from pyjava.vm.tier2.compile.analysis import Analysis
from pyjava.vm.tier2.compile.intrinsics import native_routine, with_field_places
from pyjava.vm.tier2.runtime.links import CODE, COUNTDOWN, Link, kinds_of
from pyjava.vm.well_known import CLASSES_WITH_COMPILABLE_INTRINSICS, METHODS_WHOSE_VARIABLES_ARE_READ

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.execution.dispatch import Dispatch
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.tier2.runtime.runtime import Runtime

HOT_CALLS = 4000  # from machine code, before a method asks to be compiled


class Unit:
    """The result of one compilation."""

    address: int
    function: Function  # how Python calls it

    def __init__(self, record: MethodRecord, loop_offset: int | None) -> None:
        self.record = record
        self.loop_offset = loop_offset  # of the loop that it is entered at, if it is not entered at the top
        self.is_stale = array("q", [0])  # once set, its running loops go back to tier 1
        self.sites: list[Any] = []
        self.referents: list[object] = []
        self.library: Any = None
        self.has_calls = self.has_loops = False
        self.state_names: list[str] = []  # the variables that it takes at a loop


class MethodRecord:
    """It belongs to one version of the method: redefinition starts a new record, and keeps the link."""

    def __init__(self, method: Method, link: Link) -> None:
        self.method = method
        self.link = link
        arguments = len(kinds_of(method)[0])
        stub = _stub_template(arguments).replace(co_names=(f"machine{method.index}",), co_name=method.name)
        self.body = Body(method, stub, (IN_MACHINE_CODE,) * 2)
        code = method.code
        self.size = len(code.bytecode) if code else 0
        self.units: list[Unit] = []  # all of them, since frames may still be running an old one
        self.unit: Unit | None = None  # the one that calls reach
        self.loop_units: dict[int, Unit] = {}
        self.loop_turns: dict[int, int] = {}  # counted while its loops look for machine code
        self.inlined_in: WeakSet[Unit] = WeakSet()
        self.resumptions: dict[int, Function] = {}  # tier 1 from a block on, by the block's number
        self.own_code: CodeType | None = None  # tier 1's, while the stub stands in for it
        self.refusal = _reason_to_refuse(method)
        self.former: MethodRecord | None = None
        self._analysis: Analysis | None = None

    @property
    def analysis(self) -> Analysis:
        if self._analysis is None:
            graph = build_graph(self.body.pool.file, self.body.index)
            numbered_blocks(graph)
            self._analysis = Analysis(graph)
        return self._analysis

    @property
    def tier1_function(self) -> Any:
        """The method's function, if that is a translation of its bytecode."""
        return self.method.function if runs_own_bytecode(self.method) else None

    def divert_tier1(self, function: Function) -> None:
        """Make the tier 1 function, wherever it is bound, call machine code. Its frame marks that on the stack."""
        if translation := self.tier1_function:
            linker, stub = linker_of(self.body.pool), self.body.code
            linker.globals[stub.co_names[0]] = function
            linker.bodies[id(stub)] = self.body
            if self.own_code is None:
                self.own_code, translation.__code__ = translation.__code__, stub

    def restore_tier1(self) -> None:
        if self.own_code and (translation := self.tier1_function):
            translation.__code__, self.own_code = self.own_code, None


@cache
def _stub_template(arguments: int) -> CodeType:
    names = ", ".join([f"argument{number}" for number in range(arguments)])
    return compile_function(f"def method({names}): return machine({names})")


def _reason_to_refuse(method: Method) -> str | None:
    owner, vm = method.owner, method.owner.vm
    if method.flags & (ACC_NATIVE | ACC_ABSTRACT):
        return "it has no bytecode"
    if owner.loader.object is not None and vm.options.verify == "none":
        return "it is not verified"
    if method in vm.replaced_methods:
        return "it has been replaced"
    if (owner.name, method.name) in METHODS_WHOSE_VARIABLES_ARE_READ:
        return "the VM reads its variables"
    is_intrinsic = not runs_own_bytecode(method) and vm.natives.declares(method)
    if is_intrinsic and method.name not in CLASSES_WITH_COMPILABLE_INTRINSICS.get(owner.name, ()):
        return "it is an intrinsic"
    return None


class Methods:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime

    def record_of(self, method: Method) -> MethodRecord:
        with method.owner.vm.class_lock:
            if method.record is None:
                self._begin_record(method, self.runtime.link_to(None, *kinds_of(method)))
            return method.record  # type: ignore[no-any-return]

    def start_again(self, method: Method) -> None:
        """For a method that has been given other code."""
        former = method.record
        self._begin_record(method, former.link)
        method.record.former = former

    def _begin_record(self, method: Method, link: Link) -> None:
        link.subject = method.record = MethodRecord(method, link)
        self.lead_to_python(method.record)

    def lead_to_python(self, record: MethodRecord) -> None:
        method, link = record.method, record.link

        def bind_and_call(*arguments: Any) -> Any:
            function = method.entry()
            if method.function is function:  # unless it was replaced meanwhile
                link.lead_to(function)
            return function(*arguments)

        routine = None if method in method.owner.vm.replaced_methods else native_routine(method)
        if routine and routine.startswith("unsafe"):
            link.lead_to(with_field_places(self.runtime, method))
        else:
            link.lead_to(method.function or bind_and_call)
        link[CODE] = self.runtime.addresses[routine or "call_python"]
        link[COUNTDOWN] = 0 if record.refusal or routine else HOT_CALLS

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
