"""The function of a native method that is written in C."""

from __future__ import annotations

from _thread import get_ident
from itertools import cycle
from typing import TYPE_CHECKING, Any

from pyjava.vm.classfile.descriptors import split_method_descriptor
from pyjava.vm.classfile.model import ACC_SYNCHRONIZED
from pyjava.vm.execution.functions import framed_function
from pyjava.vm.heap.objects import Header
from pyjava.vm.host.turns import take_turns
from pyjava.vm.invoke.templates import argument_list
from pyjava.vm.native.entries import entry_of

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.machine import Machine
    from pyjava.vm.native.interface import NativeInterface

_TURNS_EVERY = 8  # calls, since `take_turns` costs a quarter as much as an empty call

# Generated code starts a call of C with these statements, and the names of `crossing_names`.
CROSSING = """if next(is_due): take_turns()
    ident = get_ident()
    env = running[ident].environment or interface().environment()
    note_crossing(ident)"""

_PLAIN = """
def native({parameters}):
    function = entry.address or entry.link()
    {crossing}
    return call(env.address, function, receiver, {arguments})
"""
# A thread that has the monitor already need not count one more entry.
_SYNCHRONIZED = """
def native({parameters}):
    function = entry.address or entry.link()
    {crossing}
    if getattr(receiver, "vm_header", unowned).owner == ident:
        return call(env.address, function, receiver, {arguments})
    monitors.enter(receiver)
    try:
        return call(env.address, function, receiver, {arguments})
    finally:
        monitors.exit(receiver)
"""


def jni_function(method: Method) -> Function:
    """Nothing more is made for calling C until a library has the method."""
    vm = method.owner.vm
    parameters, result = split_method_descriptor(method.descriptor)
    kinds = "".join([each[0] for each in (*parameters, result)]).replace("[", "L")

    def first_call(*arguments: Any) -> Any:
        names["call"] = _interface_of(vm).caller("L" + kinds[:-1], kinds[-1])
        return names["call"](*arguments)

    arguments = argument_list(len(parameters))
    source = (_SYNCHRONIZED if method.flags & ACC_SYNCHRONIZED else _PLAIN).format(
        parameters=arguments if method.is_static else f"receiver, {arguments}", crossing=CROSSING, arguments=arguments
    )
    names: dict[str, Any] = {"entry": entry_of(method), "call": first_call, "receiver": method.owner.mirror}
    names |= {"monitors": vm.monitors, "getattr": getattr, "unowned": Header(), **crossing_names(vm)}
    return framed_function(method, source, names)


def crossing_names(vm: Machine) -> dict[str, Any]:
    return {
        "next": next,
        "is_due": cycle([False] * (_TURNS_EVERY - 1) + [True]),
        "take_turns": take_turns,
        "get_ident": get_ident,
        "running": vm.threads.running,
        "interface": lambda: _interface_of(vm),
        "note_crossing": vm.threads.right_of_way.crossers.add,
    }


def _interface_of(vm: Machine) -> NativeInterface:
    with vm.stack.extended():
        from pyjava.vm.native.interface import NativeInterface

    return vm.state(NativeInterface)
