"""What tier 2 keeps for each method that it has met, and for each compilation of one."""

from __future__ import annotations

from array import array
from functools import cache
from typing import TYPE_CHECKING, Any

from pyjava.vm.execution.binding import bindings_of
from pyjava.vm.execution.bodies import Body, JavaFrame
from pyjava.vm.execution.functions import runs_own_bytecode
from pyjava.vm.host.code import CodeObject, compile_function, labelled, make_function, swap_code
from pyjava.vm.ir.names import IN_MACHINE_CODE, hot_flag, machine_entry
from pyjava.vm.tier2.runtime.links import Link, kinds_of

if TYPE_CHECKING:
    from weakref import WeakSet

    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.tier2.runtime.images import Image

Site = tuple[JavaFrame, ...]  # a place in machine code: its method and those that it is inlined in, innermost first
_STUB_OFFSETS = (IN_MACHINE_CODE,) * 2


class Unit:
    """The result of one optimising compilation."""

    address: int
    image: Image
    function: Function  # how Python calls it
    way_in: Link  # for a loop: the trap by which baseline code gets there, through tier 1

    def __init__(self, record: MethodRecord, loop_offset: int | None) -> None:
        self.record = record
        self.loop_offset = loop_offset  # of the loop that it is entered at, if it is not entered at the top
        self.is_stale = array("q", [0])  # once set, its running loops go back to tier 1
        self.sites: list[Site] = []
        self.referents: list[object] = []
        self.is_outdated = False  # whether it traps so often that it is to be compiled again
        self.has_calls = self.has_loops = False
        self.is_timed = record.method.owner.vm.execution.is_profiled
        self.state_names: list[str] = []  # the variables that it takes at a loop


class MethodRecord:
    """It belongs to one version of the method: redefinition starts a new record, and keeps the link."""

    # Most records keep most of these defaults.
    baseline = 0  # the address of that code
    unit: Unit | None = None  # the one that calls reach instead
    own_code: CodeObject | None = None  # what its function had before the stub
    was_turned_down = False  # whether code has been asked for since, and the refusal reported
    former: MethodRecord | None = None
    seconds = 0.0  # that polls have found in its baseline code
    inlined_in: WeakSet[Unit] | None = None
    _size: int | None = None

    def __init__(self, method: Method, link: Link, refusal: str | None) -> None:
        self.method = method
        self.link = link
        self.body = Body(method, _stub_template(0), _STUB_OFFSETS)  # for its frames in machine code
        self.refusal = refusal  # why it stays in tier 1
        self.units: list[Unit] = []  # all of them, since frames may still be running an old one
        self.loop_units: dict[int, Unit] = {}
        self.loop_turns: dict[int, int] = {}  # counted while its loops look for machine code
        self.resumptions: dict[int, Function] = {}  # tier 1 from a statement on, by its number

    @property
    def size(self) -> int:
        if self._size is None:
            code = self.body.java_code
            self._size = len(code.bytecode) if code else 0
        return self._size

    @property
    def tier1_function(self) -> Any:
        """The method's function, if that is a translation of its bytecode or a stub."""
        return self.method.function if runs_own_bytecode(self.method) else None

    def _stub_for(self, function: Function) -> CodeObject:
        """Code that calls machine code through `function`. Its frame marks that on the stack."""
        method, bindings, name = self.method, bindings_of(self.body.pool), machine_entry(self.body.index)
        bindings.globals[name] = function
        stub = labelled(_stub_template(len(kinds_of(method)[0])), (name,), method.name, method.owner.name)
        bindings.declare(Body(self.body, stub, _STUB_OFFSETS))
        return stub

    def new_stub(self, function: Function) -> Function:
        """For a method that has not been translated."""
        self.own_code = self._stub_for(function)
        return make_function(self.own_code, bindings_of(self.body.pool).globals)

    def divert_tier1(self, function: Function) -> None:
        """Make the tier 1 function, wherever it is bound, call machine code."""
        if self.own_code:
            bindings_of(self.body.pool).globals[machine_entry(self.body.index)] = function
        elif translation := self.tier1_function:
            self.own_code = swap_code(translation, self._stub_for(function))

    def restore_tier1(self) -> None:
        if self.own_code and (translation := self.tier1_function):
            swap_code(translation, self.own_code)
            self.own_code = None

    def set_loops_hot(self, is_hot: bool) -> None:
        """Whether its loops in tier 1 look for machine code at each turn."""
        bindings_of(self.body.pool).globals[hot_flag(self.body.index)] = is_hot


@cache
def _stub_template(arguments: int) -> CodeObject:
    names = ", ".join([f"argument{number}" for number in range(arguments)])
    return compile_function(f"def method({names}): return machine({names})")
