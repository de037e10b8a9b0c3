"""What the stepper asks of those who watch, and tells them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.debug.watches import EVERYWHERE, Stops
from pyjava.vm.ir.names import ENTRY

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method
    from pyjava.vm.debug.activations import Activation
    from pyjava.vm.execution.bodies import Body
    from pyjava.vm.heap.objects import JavaObject

__all__ = ["ENTRY", "EVERYWHERE", "NOWHERE", "Stops", "Watcher"]

NOWHERE: Stops = frozenset()


class Watcher:
    """The two questions must not block or run Java code. The rest is told on the thread itself, and may do both."""

    def claims(self, method: Method) -> bool:
        """Whether its calls run the stepping form: never an intrinsic, or machine code. See `Stepper.rebind`."""
        return False

    def stops_in(self, body: Body) -> Stops:
        """Asked once for each version of a method that is claimed or guarded, and again at `Stepper.refresh`."""
        return NOWHERE

    def entered(self, here: Activation) -> None:
        """At ENTRY: a call has begun, and holds its lock."""

    def before(self, here: Activation) -> None:
        """At any other stop: the instruction is about to run."""

    def thrown(self, here: Activation, throwable: JavaObject) -> None:
        """Once for each throw, in the first claimed or guarded frame that it reaches. See `Throws.hear`."""

    def unwinding(self, here: Activation, throwable: JavaObject) -> None:
        """It leaves a method in which this watcher has stops. The offset may be that of a handler passed over."""

    def paused(self, here: Activation) -> None:
        """At each checkpoint during `Stepper.interrupt`, before `entered` or `before` is told of the same place."""
