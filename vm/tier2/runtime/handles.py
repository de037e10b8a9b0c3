"""The links for calls that the VM has linked to a function. VarHandles, concatenation and checks have routines."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any

from pyjava.vm.execution.allocators import python_type_of
from pyjava.vm.host.layout import slot_offset
from pyjava.vm.tier2.runtime.concatenation import join_in_machine_code
from pyjava.vm.tier2.runtime.links import CODE, Link
from pyjava.vm.tier2.runtime.offsets import HANDLE_WORDS

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.invoke.var_handles import FieldAccess
    from pyjava.vm.tier2.runtime.methods import Methods

_ROUTINES = {"get": "get", "set": "set", "getAndSet": "set", "getAndAdd": "add", "compareAndSet": "compare"}
_WIDTHS = {"I": 32, "J": 64}  # of the integers that can be added to


def call_site_link(methods: Methods, function: Function, kinds: str, result: str) -> Link:
    """A VarHandle's link learns the first handle that it meets, which is nearly always the only one."""
    runtime = methods.runtime
    link, describe = runtime.link_to(function, kinds, result), getattr(function, "field_access", None)

    def learn_and_call(handle: Any, *arguments: Any) -> Any:
        if handle is not None and link.subject is None:
            link.subject = handle  # with no call since the test, so only one thread learns
            link.lead_to(function)
            if describe and (access := describe(handle)) and access.operation in _ROUTINES:
                link[-len(HANDLE_WORDS) :] = _words(handle, access)
                link[CODE] = runtime.addresses[f"handle_{_ROUTINES[access.operation]}"]
        return function(handle, *arguments)

    if describe:
        link.extend([0] * len(HANDLE_WORDS))
        link.lead_to(learn_and_call)
    elif recipe := getattr(function, "concatenates", None):
        join_in_machine_code(runtime, link, *recipe)
    elif checked := getattr(function, "checks_receiver", None):  # which keeps both alive
        interface, method = checked
        link.extend((id(interface), methods.record_of(method).link.address))
        link[CODE] = runtime.addresses["call_if_instance"]
    return link


def _words(handle: object, access: FieldAccess) -> array[int]:
    """The handle keeps the classes of its own alive, and the site's class that of the results."""
    value, result = access.value_type, access.result_type
    offset = slot_offset(python_type_of(access.receiver_type), access.slot)
    checked = 0 if value.is_primitive or not value.superclass else id(value)
    width = _WIDTHS.get(value.descriptor, 64 * value.is_primitive)
    return array("q", [id(handle), id(access.receiver_type), checked, id(result) if result else 0, offset, width])
