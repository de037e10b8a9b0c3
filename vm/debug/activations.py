"""A running frame as the JVMS describes it (2.6): an instruction, local variables and an operand stack."""

from __future__ import annotations

from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pyjava.vm.debug.watches import watch_of
from pyjava.vm.host.variables import replace_variable, variables_of
from pyjava.vm.ir.variables import kind_of_variable, local_variable, slot_of, stack_variable

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from pyjava.vm.classfile.bytecode import Instruction
    from pyjava.vm.execution.bodies import Body
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.host.frames import PythonFrame
    from pyjava.vm.host.stack import StackDepth

Value = tuple[str, Any]  # a kind, which is I, J, F, D or A, and the value as `heap.objects` describes it


class Activation:
    """It is good for as long as its thread stands still, and keeps what the frame holds alive."""

    __slots__ = ("body", "method", "offset", "python_frame")

    def __init__(self, body: Body, offset: int, python_frame: PythonFrame | None) -> None:
        self.body = body
        self.method = body.method
        self.offset = offset
        self.python_frame = python_frame if body.offsets else None  # None for a native, and for machine code

    @property
    def has_variables(self) -> bool:
        return self.python_frame is not None

    @property
    def instruction(self) -> Instruction:
        return watch_of(self.body).instructions[self.offset]

    def stack(self) -> list[Value]:
        """Before the instruction, bottom first. Only the stepping form has one. A call may have taken its arguments."""
        if not self.python_frame or self.body.form != "stepping":
            return []
        variables, kinds = variables_of(self.python_frame), watch_of(self.body).contents[self.offset].stack
        return [(kind, variables.get(stack_variable(kind, at))) for at, kind in enumerate(kinds)]

    def locals(self) -> dict[int, Value]:
        """By slot, those that an instruction could load here."""
        if not self.python_frame:
            return {}
        variables, names = variables_of(self.python_frame), watch_of(self.body).contents[self.offset].locals
        filled = sorted(variables.keys() & names, key=slot_of)
        return {slot_of(name): (kind_of_variable(name), variables[name]) for name in filled}

    def local(self, slot: int, kind: str) -> Any:
        """Raises KeyError if the slot holds no value of that kind."""
        held_kind, value = self.locals()[slot]
        if held_kind != kind:
            raise KeyError(slot)
        return value

    def set_local(self, slot: int, kind: str, value: Any) -> None:
        """Raises KeyError in the same case."""
        self.local(slot, kind)
        assert self.python_frame
        replace_variable(self.python_frame, local_variable(kind, slot), value)


class Halts(dict["PythonFrame", Activation]):
    """The frames that are with the watchers, each at the place that those were told of."""

    def __init__(self, stack: StackDepth) -> None:
        self._stack = stack

    @contextmanager
    def at(self, body: Body, offset: int, frame: PythonFrame) -> Iterator[Activation]:
        with self._stack.extended():
            here = self[frame] = Activation(body, max(offset, 0), frame)
            try:
                yield here
            finally:
                del self[frame]


def catch_place(activations: Iterable[Activation], throwable: JavaObject) -> tuple[Activation, int] | None:
    """The frame and the handler that will get it (JVMS 2.10)."""
    for activation in activations:
        if (handler := handler_in(activation.body, activation.offset, throwable)) is not None:
            return activation, handler
    return None


def handler_in(body: Body, offset: int, throwable: JavaObject) -> int | None:
    """Classes are told by name, so that none is loaded."""
    for start, end, handler, class_index in body.handlers:
        if start <= offset < end:
            if not class_index:
                return handler
            caught = body.pool.entries[class_index][1]
            for each in throwable.vm_supertypes:
                if each.name == caught:
                    return handler
    return None
