"""One compilation: a method, or the rest of one from a loop, to a loaded unit of machine code."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.ir.builder import build_graph
from pyjava.vm.ir.entries import entered_at, numbered_blocks
from pyjava.vm.tier2.compile.analysis import Analyses, Analysis
from pyjava.vm.tier2.compile.frame import ENTRY_POINT, CompiledFrame
from pyjava.vm.tier2.compile.lowering import Lowering
from pyjava.vm.tier2.runtime import backend
from pyjava.vm.tier2.runtime.links import Link, kinds_of
from pyjava.vm.tier2.runtime.records import Unit

if TYPE_CHECKING:
    from pyjava.vm.tier2.runtime.methods import Methods
    from pyjava.vm.tier2.runtime.records import MethodRecord, Site

_MAX_THOROUGH_LINES = 4000
_ATTEMPTS_TO_SCALARISE = 3


class Compilation:
    """`is_quick` leaves out all optimisation."""

    def __init__(
        self, methods: Methods, analyses: Analyses, record: MethodRecord, loop_offset: int | None, is_quick: bool
    ) -> None:
        self.methods = methods
        self.is_quick = is_quick
        analysis, names = (analyses.of(record), []) if loop_offset is None else _from_loop(record, loop_offset)
        # Every object is taken not to escape, until an attempt shows that it does.
        escaping: set[Site] = set()
        for attempt in range(_ATTEMPTS_TO_SCALARISE + 1):
            self.unit = Unit(record, loop_offset)
            self.unit.state_names = names
            is_hopeful = attempt < _ATTEMPTS_TO_SCALARISE and not is_quick
            self.frame = CompiledFrame(
                self.unit, methods, analyses, escaping if is_hopeful else None, may_inline=not is_quick
            )
            Lowering(self.frame, record, analysis, (), in_loop=False).lower_root()
            self.text = self.frame.finish()
            if not self.frame.escaped:
                break
            escaping |= self.frame.escaped

    def load(self) -> Unit:
        unit, out, runtime = self.unit, self.frame.out, self.methods.runtime
        is_thorough = self.frame.has_loops and len(out.lines) <= _MAX_THOROUGH_LINES
        effort = backend.QUICK if self.is_quick else backend.THOROUGH if is_thorough else backend.PLAIN
        own = {name[1:]: address for address, name in out.symbols.items()}
        unit.referents, unit.has_calls, unit.has_loops = out.referents, self.frame.has_calls, self.frame.has_loops
        unit.library = runtime.loader.load(
            *runtime.routines.module([self.text], [ENTRY_POINT]), own, [ENTRY_POINT], effort
        )
        unit.address = unit.library[ENTRY_POINT]
        kinds, result = kinds_of(unit.record.method)
        entry = Link.to(unit.address, kinds if unit.loop_offset is None else "A", result, None, unit)
        unit.function = entry.as_builtin(runtime.addresses["enter"])
        return unit


def _from_loop(record: MethodRecord, offset: int) -> tuple[Analysis, list[str]]:
    graph = build_graph(record.body.pool.file, record.body.index)
    numbered_blocks(graph)
    rest, names = entered_at(graph, graph.blocks[offset].number)
    return Analysis(rest), names
