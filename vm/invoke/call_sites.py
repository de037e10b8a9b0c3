"""The VM's entry to dynamic linkage (JVMS 5.4.3.5 and 5.4.3.6).

Each kind of linkage is imported at its first use, since many programs need none.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.members import Method

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine


class CallSites:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.constants_in_progress: set[tuple[int, ConstantPool, int]] = set()  # (thread, pool, index)

    def link_dynamic(self, pool: ConstantPool, method_index: int, offset: int) -> Function:
        """The function that one `invokedynamic` instruction calls with its arguments."""
        from pyjava.vm.invoke.dynamic_sites import link_call_site

        target = link_call_site(pool, method_index, offset)
        if not isinstance(target, Method):
            return target
        # Of two threads that link at once, both must end up with the first one's method.
        method: Method = pool.resolved.setdefault((method_index, offset), target)
        return method.entry()

    def linked_method(self, pool: ConstantPool, method_index: int, offset: int) -> Method | None:
        """The static method that a linked `invokedynamic` merely calls, if there is one. Its class is initialised."""
        return pool.resolved.get((method_index, offset))

    def link_polymorphic(self, pool: ConstantPool, index: int, method: Method) -> Function:
        """The function for the call of a signature-polymorphic `method` that the pool has at `index`."""
        from pyjava.vm.invoke.polymorphic import link_polymorphic

        return link_polymorphic(pool, index, method)

    def resolve_constant(self, pool: ConstantPool, index: int) -> Any:
        """A method type, a method handle or a dynamically computed constant."""
        from pyjava.vm.invoke.constants import resolve_constant

        return resolve_constant(pool, index)
