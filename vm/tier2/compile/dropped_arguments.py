"""Methods that set a parameter to null, perhaps to have the object collected.

Machine code borrows its arguments, so there the object lives on. -Xcomp leaves such a method, and the calls to it, in
tier 1 until they are hot, as they would be without it.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pyjava.vm.ir.builder import build_graph
from pyjava.vm.ir.flow import reverse_postorder
from pyjava.vm.ir.nodes import Assign, Null

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method

_MAY_STORE_NULL = re.compile(rb"\x01[\x3a\x4b-\x4e]")  # aconst_null, then an astore


def drops_an_argument(method: Method) -> bool:
    if not (method.code and _MAY_STORE_NULL.search(method.code.bytecode)):
        return False
    graph = build_graph(method.pool.file, method.index)
    statements = (each for block in reverse_postorder(graph.entry) for each in block.statements)
    return any(
        isinstance(each, Assign) and each.name in graph.parameters and isinstance(each.args[0], Null)
        for each in statements
    )
