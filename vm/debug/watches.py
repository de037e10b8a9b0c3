"""What the stepper keeps for one version of a method: where it stops, and the ways into its stepping form."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from pyjava.vm.classfile.bytecode import Instruction, decode
from pyjava.vm.execution.binding import bindings_of
from pyjava.vm.host.locks import lazy_property
from pyjava.vm.host.variables import clear_variables, variable_names, variables_of
from pyjava.vm.ir.names import ENTRY, watch_flag
from pyjava.vm.ir.variables import is_reference, stack_variable

if TYPE_CHECKING:
    from collections.abc import Callable

    from pyjava.vm.classes.members import Function
    from pyjava.vm.execution.bodies import Body
    from pyjava.vm.host.frames import PythonFrame
    from pyjava.vm.ir.checkpoints import Contents

Stops = frozenset[int] | range  # offsets, and perhaps ENTRY. The only range is EVERYWHERE.
EVERYWHERE: Stops = range(ENTRY, 1 << 16)


class Watch:
    def __init__(self, body: Body) -> None:
        self.body = body
        self.stops: list[tuple[Any, Stops]] = []  # for each watcher that has any
        self._all_stops: Stops | bool = False
        self._globals, self._flag = bindings_of(body.pool).globals, watch_flag(body.index)
        self._ways_in: dict[int, tuple[Function, list[str]]] = {}

    def set_stops(self, stops: list[tuple[Any, Stops]]) -> None:
        self.stops, wanted = stops, [offsets for _, offsets in stops]
        self._all_stops = EVERYWHERE if EVERYWHERE in wanted else bool(wanted) and frozenset().union(*wanted)

    def set_flag(self, is_interrupting: bool) -> None:
        self._globals[self._flag] = EVERYWHERE if is_interrupting else self._all_stops

    @lazy_property
    def instructions(self) -> dict[int, Instruction]:
        code = self.body.java_code
        return {instruction[0]: instruction for instruction in decode(code.bytecode if code else b"")}

    @lazy_property
    def contents(self) -> dict[int, Contents]:
        from pyjava.vm.ir.builder import build_graph  # a debugger that stops nowhere needs no translator
        from pyjava.vm.ir.checkpoints import contents_by_offset

        return contents_by_offset(build_graph(self.body.pool.file, self.body.index, "stepping"))

    def rest_of(self, frame: PythonFrame, offset: int, stack: tuple[Any, ...]) -> Callable[[], Any]:
        """What runs the rest of a guarded frame in the stepping form. The frame keeps only its lock."""
        if offset not in self._ways_in:
            self._ways_in[offset] = self._way_in(offset)
        function, names = self._ways_in[offset]
        on_stack = [stack_variable(kind, at) for at, kind in enumerate(self.contents[offset].stack)]
        variables = {**variables_of(frame), **dict(zip(on_stack, stack, strict=True))}
        clear_variables(frame, list(filter(is_reference, variable_names(frame))))
        return partial(function, [variables.get(name) for name in names])

    def _way_in(self, offset: int) -> tuple[Function, list[str]]:
        from pyjava.vm.tier1.translate import Translation

        body, contents = self.body, self.contents[offset]
        translation = Translation(body.pool.file, body.index, contents.number, "stepping", contents.locals)
        return bindings_of(body.pool).link_function(body, *translation.parts), translation.state_names


def watch_of(body: Body) -> Watch:
    """It lasts as long as the class."""
    bindings = bindings_of(body.pool)
    try:
        watch: Watch = bindings.watches[body.index]
    except (KeyError, TypeError):
        with body.method.owner.vm.classes.lock:
            bindings.watches = bindings.watches or {}
            watch = bindings.watches.setdefault(body.index, Watch(body))
    return watch
