"""A failed check whose exception goes to a handler of the same method that never looks at it.

Making the exception and its stack trace takes Python tens of microseconds, so a blank one is thrown instead.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.java_class import INITIALISED, JavaClass
from pyjava.vm.ir import nodes
from pyjava.vm.ir.variables import CAUGHT

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.ir.graph import Block
    from pyjava.vm.tier2.compile.analysis import Analysis
    from pyjava.vm.tier2.compile.operands import Operands

_THROWN_BY = {
    "null": "java/lang/NullPointerException",
    "zero": "java/lang/ArithmeticException",
    "index": "java/lang/ArrayIndexOutOfBoundsException",
    "store": "java/lang/ArrayStoreException",
    "cast": "java/lang/ClassCastException",
}


def blank_exception(service: str, landing: Block, analysis: Analysis, linked: Operands) -> JavaObject | None:
    """What may stand for the exception of that service, if no code can tell."""
    if service not in _THROWN_BY:
        return None
    vm = linked.pool.owner.vm
    klass = vm.classes.boot_loader.classes.get(_THROWN_BY[service])
    if not klass or klass.state != INITIALISED or vm.execution.expects_redefinition:  # a hook may watch its constructor
        return None
    handler = _handler_for(klass, landing, linked)
    return klass.allocator()() if handler and _ignores_exception(handler, analysis) else None


def _handler_for(thrown: JavaClass, search: Block, linked: Operands) -> Block | None:
    while isinstance(search.exit, nodes.Branch) and (resolved := linked.of_block(search)):
        if not thrown.supertypes.isdisjoint(resolved.classes.values()):
            return search.targets[0]
        search = search.targets[1]
    return search.targets[0] if isinstance(search.exit, nodes.Goto) else None


def _ignores_exception(handler: Block, analysis: Analysis) -> bool:
    match handler.statements:
        case [nodes.Assign(name=name, args=(nodes.Variable(name=source),)), *_] if source == CAUGHT:
            return analysis.live_before[handler][1].isdisjoint((name, CAUGHT))
    return CAUGHT not in analysis.live[handler]
