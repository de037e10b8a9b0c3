"""One compilation: a method, or the rest of one from a loop, to a loaded unit of machine code."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.ir.entries import entered_at
from pyjava.vm.ir.variables import kind_of_variable
from pyjava.vm.tier2.compile.analysis import Analyses, Analysis, numbered_graph
from pyjava.vm.tier2.compile.optimising import OptimisingLowering
from pyjava.vm.tier2.compile.unit_scope import UnitFrame
from pyjava.vm.tier2.runtime import efforts
from pyjava.vm.tier2.runtime.images import Image
from pyjava.vm.tier2.runtime.links import kinds_of
from pyjava.vm.tier2.runtime.loading import for_this_processor
from pyjava.vm.tier2.runtime.records import Unit
from pyjava.vm.tier2.runtime.traps import resuming_link

if TYPE_CHECKING:
    from pyjava.vm.tier2.runtime.methods import Methods
    from pyjava.vm.tier2.runtime.records import MethodRecord, Site

_ENTRY_POINT = "method"
_MAX_THOROUGH_LINES = 4000
_ATTEMPTS_TO_SCALARISE = 3


class Compilation:
    """`is_quick` leaves out all optimisation."""

    def __init__(
        self, methods: Methods, analyses: Analyses, record: MethodRecord, loop_offset: int | None, is_quick: bool
    ) -> None:
        self.methods = methods
        self.is_quick = is_quick
        names: list[str] = []
        if loop_offset is None:
            analysis = analyses.of(record)
        else:
            graph = numbered_graph(record)
            self.loop_block = graph.blocks[loop_offset].number
            rest, names = entered_at(graph, self.loop_block)
            analysis = Analysis(rest, record.method.owner.vm.execution.is_profiled)
        # Every object is taken not to escape, until an attempt shows that it does.
        escaping: set[Site] = set()
        for attempt in range(_ATTEMPTS_TO_SCALARISE + 1):
            self.unit = Unit(record, loop_offset)
            self.unit.state_names = names
            is_hopeful = attempt < _ATTEMPTS_TO_SCALARISE and not is_quick
            self.frame = UnitFrame(self.unit, methods, analyses, escaping if is_hopeful else None, not is_quick)
            OptimisingLowering(self.frame, record, analysis, (), in_loop=False).lower_root()
            if not self.frame.escaped:
                break
            escaping |= self.frame.escaped

    def load(self) -> Unit:
        unit, frame, out, runtime = self.unit, self.frame, self.frame.out, self.methods.runtime
        text = runtime.routines.module([frame.finish(_ENTRY_POINT, out.symbol(unit.sites))], [_ENTRY_POINT])
        is_thorough = frame.has_loops and len(out.lines) <= _MAX_THOROUGH_LINES
        effort = efforts.QUICK if self.is_quick else efforts.THOROUGH if is_thorough else efforts.PLAIN
        own = {name[1:]: address for address, name in out.symbols.items()}
        linked = for_this_processor(runtime.vm.cache, text, effort)
        unit.image = Image(linked, lambda name: own.get(name) or runtime.addresses[name])
        unit.address = unit.image.address + linked[3][_ENTRY_POINT]
        unit.sites += frame.sites
        unit.referents, unit.has_calls, unit.has_loops = out.referents, frame.has_calls, frame.has_loops
        kinds, result = kinds_of(unit.record.method)
        unit.function = runtime.builtin_for(unit.address, kinds if unit.loop_offset is None else "A", result, unit)
        if unit.loop_offset is not None:
            state_kinds = "".join(map(kind_of_variable, unit.state_names))
            unit.way_in = resuming_link(runtime, unit.record, self.loop_block, state_kinds)
        return unit
