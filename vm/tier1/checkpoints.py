"""What the guarded and the stepping form add to a method's Python. `vm.debug` has the functions that they call."""

from __future__ import annotations

from pyjava.vm.host.stack import BORROW_CATCH_ROOM
from pyjava.vm.ir import nodes
from pyjava.vm.ir.names import MOVED, Form
from pyjava.vm.tier1.expressions import site
from pyjava.vm.tier1.statements import StatementWriter
from pyjava.vm.tier1.text import Item


class CheckpointWriter(StatementWriter):
    catch = "catching"
    may_move = True

    def __init__(self, form: Form, watch_flag: str) -> None:
        super().__init__()
        self.form = form
        self.flag = watch_flag

    def lines(self, node: nodes.Node) -> list[str]:
        here = site(max(node.offset, 0))
        if isinstance(node, nodes.PassOn):
            return [f"{here}raise Thrown({self.value(node.args[0])}, 'reported')"]
        if not isinstance(node, nodes.Checkpoint):
            return super().lines(node)
        if self.form == "stepping":
            return [f"{here}if {self.flag} and {node.offset} in {self.flag}: step({node.offset})"]
        arguments = ", ".join([str(node.offset), *map(self.value, node.args)])
        # The last site is for the lines that follow, where they have none of their own.
        return [f"{here}if {self.flag} and (entry := move({arguments})): {site(MOVED)}return entry({here})"]


def reporting_exits(body: list[Item]) -> list[Item]:
    """Tells the stepper of each throwable that leaves the frame, unless the code that took over has.

    A third argument says that nobody needs to know. It is tested with no call, for which there may be no stack.
    """
    report: list[Item] = [("if not entry and not error.args[2:]:", [BORROW_CATCH_ROOM, "leaving(error)"]), "raise"]
    return [("try:", body), (f"{site(0)}except Exception as error:", report)]
