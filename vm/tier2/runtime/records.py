"""What tier 2 keeps for each method that it has met, and for each compilation of one."""

from __future__ import annotations

from array import array
from functools import cache
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from pyjava.vm.execution.binding import bindings_of
from pyjava.vm.execution.bodies import Body, JavaFrame
from pyjava.vm.execution.functions import runs_own_bytecode
from pyjava.vm.host.code import CodeObject, compile_function, labelled, swap_code
from pyjava.vm.ir.names import IN_MACHINE_CODE, hot_flag, machine_entry
from pyjava.vm.tier2.runtime.links import Link, kinds_of

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method

Site = tuple[JavaFrame, ...]  # a place in machine code: its method and those that it is inlined in, innermost first


class Unit:
    """The result of one compilation."""

    address: int
    function: Function  # how Python calls it

    def __init__(self, record: MethodRecord, loop_offset: int | None) -> None:
        self.record = record
        self.loop_offset = loop_offset  # of the loop that it is entered at, if it is not entered at the top
        self.is_stale = array("q", [0])  # once set, its running loops go back to tier 1
        self.sites: list[Site] = []
        self.referents: list[object] = []
        self.library: Any = None
        self.has_calls = self.has_loops = False
        self.state_names: list[str] = []  # the variables that it takes at a loop


class MethodRecord:
    """It belongs to one version of the method: redefinition starts a new record, and keeps the link."""

    def __init__(self, method: Method, link: Link, refusal: str | None) -> None:
        self.method = method
        self.link = link
        template = _stub_template(len(kinds_of(method)[0]))
        stub = labelled(template, (machine_entry(method.index),), method.name, method.owner.name)
        self.body = Body(method, stub, (IN_MACHINE_CODE,) * 2)
        code = method.code
        self.size = len(code.bytecode) if code else 0
        self.units: list[Unit] = []  # all of them, since frames may still be running an old one
        self.unit: Unit | None = None  # the one that calls reach
        self.loop_units: dict[int, Unit] = {}
        self.loop_turns: dict[int, int] = {}  # counted while its loops look for machine code
        self.inlined_in: WeakSet[Unit] = WeakSet()
        self.resumptions: dict[int, Function] = {}  # tier 1 from a statement on, by its number
        self.own_code: CodeObject | None = None  # tier 1's, while the stub stands in for it
        self.refusal = refusal  # why it stays in tier 1
        self.was_turned_down = False  # whether code has been asked for since, and the refusal reported
        self.former: MethodRecord | None = None

    @property
    def tier1_function(self) -> Any:
        """The method's function, if that is a translation of its bytecode."""
        return self.method.function if runs_own_bytecode(self.method) else None

    def divert_tier1(self, function: Function) -> None:
        """Make the tier 1 function, wherever it is bound, call machine code. Its frame marks that on the stack."""
        if translation := self.tier1_function:
            bindings, stub = bindings_of(self.body.pool), self.body.code
            bindings.declare(self.body)
            bindings.globals[machine_entry(self.body.index)] = function
            if self.own_code is None:
                self.own_code = swap_code(translation, stub)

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
