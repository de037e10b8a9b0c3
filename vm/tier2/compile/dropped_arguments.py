"""Methods that set a parameter to null, perhaps to have the object collected.

Machine code borrows its arguments, so there the object lives on. So such a method gets no baseline code, and -Xcomp
leaves it, and the calls to it, in tier 1 until they are hot.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pyjava.vm.ir.builder import build_graph
from pyjava.vm.ir.flow import reverse_postorder
from pyjava.vm.ir.nodes import Assign, Null

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method
    from pyjava.vm.ir.graph import Graph

_MAY_STORE_NULL = re.compile(rb"\x01[\x3a\x4b-\x4e]")  # aconst_null, then an astore


def drops_an_argument(method: Method) -> bool:
    code = method.code
    may_drop = code and _MAY_STORE_NULL.search(code.bytecode)
    return bool(may_drop) and nulls_a_parameter(build_graph(method.pool.file, method.index))


def nulls_a_parameter(graph: Graph) -> bool:
    statements = (each for block in reverse_postorder(graph.entry) for each in block.statements)
    return any(
        isinstance(each, Assign) and each.name in graph.parameters and isinstance(each.args[0], Null)
        for each in statements
    )
