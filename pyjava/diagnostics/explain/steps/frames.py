"""The frames of each thread, kept up to date call by call, so that a step costs the same at any depth."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.listing import short_type
from pyjava.diagnostics.explain.steps.states import State, changes_between
from pyjava.diagnostics.explain.steps.values import Value, Values, shown, type_name
from pyjava.vm.classfile.descriptors import KINDS, PRIMITIVE_NAMES
from pyjava.vm.heap.objects import JavaObject

if TYPE_CHECKING:
    from collections.abc import Iterable

    from pyjava.diagnostics.explain.steps.methods import Site, WatchedMethod
    from pyjava.vm.debug.activations import Activation
    from pyjava.vm.host.frames import PythonFrame

Happening = dict[str, Any]  # an event, as a recording has it

_ROOTS_AT_EACH_END = 12  # frames of a deep stack whose objects are recorded


class OpenFrame:
    """A call of a watched method that has not ended. It keeps no value: those are read from the frame itself."""

    def __init__(self, here: Activation, method: WatchedMethod, depth: int, values: Values) -> None:
        self.here, self.method, self.depth, self._values = here, method, depth, values
        self.callers: list[int] = []  # the depths of the unwatched frames between it and the watched one before
        self.description: State = {}
        self.numbers: frozenset[int] = frozenset()  # of the objects in that
        # The slots that the table of variables does not name, with the type if they hold a parameter.
        self._unnamed = {slot: each for slot, each in method.parameters.items() if not method.listing.variable(slot, 0)}

    @property
    def site(self) -> Site:
        return self.method.sites[self.here.offset]

    @property
    def is_calling(self) -> bool:
        return bool(self.description) and self.site.opcode.family == "invoke"

    def advance(self, here: Activation, stack: list[tuple[str, Any]]) -> None:
        if self.description and self.site.opcode.family == "store":
            self._note_store(self.site)
        self.here = here
        operands = [self._typed(kind, value) for kind, value in stack]
        variables = {str(slot): found for slot, held in here.locals().items() if (found := self._local(slot, *held))}
        line = {} if self.site.line is None else {"line": self.site.line}
        self.description = {
            "method": self.method.number, "offset": here.offset, **line, "stack": operands, "locals": variables,
        }  # fmt: skip
        held = [each[-1] for each in [*operands, *variables.values()]]
        self.numbers = frozenset([each["ref"] for each in held if not isinstance(each, str)])

    def as_caller(self, callee: WatchedMethod) -> State:
        """A call has taken its arguments, unless it still waits for a class to be initialised."""
        stack, taken = self.description["stack"], 0 if callee.is_initialiser else self.site.takes
        return {**self.description, "stack": stack[: len(stack) - taken]}

    def call_text(self) -> str:
        """As the frame begins: `Main.add(a = 2, b = 3)`."""
        held, arguments = self.here.locals(), []
        for slot in self.method.parameters:
            if slot in held and (found := self._local(slot, *held[slot])):
                name, _, value = found
                arguments.append(f"{name} = " * bool(name) + shown(value, self._values.types))
        return f"{self.method.name}({', '.join(arguments)})"

    def in_variables(self) -> list[JavaObject]:
        return self._shown_among(self.here.locals().values()) if self.numbers else []

    def on_the_stack(self) -> list[JavaObject]:
        return self._shown_among(self.here.stack()) if self.numbers and self.description["stack"] else []

    def _shown_among(self, held: Iterable[tuple[str, Any]]) -> list[JavaObject]:
        return [each for _, each in held if isinstance(each, JavaObject) and self._values.known(each) in self.numbers]

    def _note_store(self, site: Site) -> None:
        slot, variable = site.operand, self.method.listing.variable
        if variable(slot, site.following) or variable(slot, self.here.offset):
            self._unnamed.pop(slot, None)
        elif site.opcode.pops != "I" or slot not in self._unnamed:  # a boolean or char parameter stays one
            self._unnamed[slot] = ""

    def _local(self, slot: int, kind: str, value: Any) -> list[Any] | None:
        """Its name, type and value. None for a variable whose scope has ended."""
        if variable := self.method.listing.variable(slot, self.here.offset):
            return [variable.name, *self._typed(kind, value, variable.descriptor)]
        if slot not in self._unnamed:
            return None
        is_temporary = self.method.listing.variables and not self._unnamed[slot]  # such as a for-each loop's index
        if is_temporary and not self.method.will_read(slot, self.here.offset):
            return None
        is_receiver = slot == 0 and not self.method.is_static and self._unnamed[0]
        return ["this" if is_receiver else None, *self._typed(kind, value, self._unnamed[slot])]

    def _typed(self, kind: str, value: Any, declared: str = "") -> list[Value]:
        if kind == "A" and not (value is None or isinstance(value, JavaObject)):
            return ["returnAddress", str(value)]
        if declared and KINDS.get(declared[0]) == kind:
            return [short_type(declared), self._values.of(value, declared)]
        if kind != "A":
            return [PRIMITIVE_NAMES[kind], self._values.of(value, kind)]
        return ["null" if value is None else type_name(value.vm_class), self._values.of(value)]


class Track:
    """One thread in a recording."""

    def __init__(self, number: int) -> None:
        self.number, self.name = number, ""
        self.open: list[OpenFrame] = []  # outermost first
        self.by_python_frame: dict[PythonFrame | None, OpenFrame] = {}
        self.pending: list[Happening] = []  # what leads to its next step
        self.events = self.pending  # where an event goes now: there, or to the instruction that is running
        self.throwing: int | None = None  # the number of the throwable that is on its way out
        self._recorded: State = {}
        self._recorded_name: str | None = None  # None while it is not in the state
        self._changed: dict[str, State | None] = {}

    def show(self, depth: int, description: State | None) -> None:
        self._changed[str(depth)] = description

    def push(self, frame: OpenFrame, callers: dict[int, State]) -> None:
        if self.open and (caller := self.open[-1]).description:
            self.show(caller.depth, caller.as_caller(frame.method))
        for depth, description in callers.items():
            self.show(depth, description)
        frame.callers = list(callers)
        self.open.append(frame)
        self.by_python_frame[frame.here.python_frame] = frame

    def pop(self) -> None:
        frame = self.open.pop()
        del self.by_python_frame[frame.here.python_frame]
        for depth in [*frame.callers, frame.depth]:
            self.show(depth, None)
        self.events = self.pending

    def pop_to(self, frame: OpenFrame | None) -> None:
        """Python can interrupt a call, which then ends with no return and no throw."""
        while self.open and self.open[-1] is not frame:
            self.pop()

    def roots(self, is_running: bool) -> list[JavaObject]:
        """Outermost first, and without the operands of a frame that is running."""
        found, ends = [], _ROOTS_AT_EACH_END
        for frame in self.open[:ends] + self.open[max(ends, len(self.open) - ends) :]:
            found += frame.in_variables() + ([] if is_running and frame is self.open[-1] else frame.on_the_stack())
        return found

    def take_changes(self) -> State | None:
        """None if the thread leaves the state."""
        changed, self._changed = self._changed, {}
        if not self.open:
            was_there, self._recorded, self._recorded_name = self._recorded_name is not None, {}, None
            return None if was_there else {}
        before = {depth: self._recorded.pop(depth) for depth in changed if depth in self._recorded}
        after = {depth: each for depth, each in changed.items() if each}
        self._recorded |= after
        changes: State = {"name": self.name} if self.name != self._recorded_name else {}
        self._recorded_name = self.name
        if frames := changes_between(before, after):
            changes["frames"] = frames
        return changes
