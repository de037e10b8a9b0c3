"""The frame and the scopes of optimised code, which is made for one VM and knows its classes and objects."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.tier2.compile.frame import CompiledFrame, Place
from pyjava.vm.tier2.compile.ignored_exceptions import blank_exception
from pyjava.vm.tier2.compile.operands import Operands, Resolved
from pyjava.vm.tier2.compile.scope import Scope

if TYPE_CHECKING:
    from pyjava.vm.ir.nodes import Node
    from pyjava.vm.tier2.compile.analysis import Analyses
    from pyjava.vm.tier2.compile.values import Value
    from pyjava.vm.tier2.runtime.links import Link
    from pyjava.vm.tier2.runtime.methods import Methods
    from pyjava.vm.tier2.runtime.records import MethodRecord, Unit


class UnitFrame(CompiledFrame):
    def __init__(
        self, unit: Unit, methods: Methods, analyses: Analyses, escaping: set[Place] | None, may_inline: bool
    ) -> None:
        super().__init__(methods.runtime.routines)
        self.unit = unit
        self.methods = methods
        self.analyses = analyses
        self.escaping = escaping  # the origins of objects that must be allocated; None for all
        self.may_inline = may_inline
        self.escaped: set[Place] = set()  # the origins of those that this attempt should have allocated
        self.inlined: list[MethodRecord] = []
        self.inlined_size = 0
        self.sites: dict[Place, int] = {}
        self.waits = 0  # how many places have been written at which the thread may be kept: calls, locks, polls, traps

    def set_site(self, site: Place) -> None:
        self.waits += 1
        super().set_site(site)

    def site_key(self, site: Place) -> int:
        return self.sites.setdefault(site, len(self.sites))

    def link(self, link: Link) -> str:
        return self.out.symbol(link, link.address)


class UnitScope(Scope):
    frame: UnitFrame
    record: MethodRecord
    linked: Operands
    resolved: Resolved  # for the current block
    is_in_loop: bool

    def fail_if(self, condition: str, service: str, node: Node, *operands: str) -> None:
        if self.landing and (blank := blank_exception(service, self.landing, self.analysis, self.linked)):
            self.frame.throw_if(condition, blank, self.handler)
        else:
            super().fail_if(condition, service, node, *operands)

    def inline(self, callee: MethodRecord, arguments: list[Value], node: Node) -> Value:
        raise NotImplementedError
