"""Stand-ins for the method handles behind core reflection.

Since release 18 each `Method`, `Constructor` and `Field` that is used builds a chain of method handles, and generates
classes for it. A stand-in is a handle whose `vm_peer` is a function that does the same directly. For arguments that
need a conversion or an exception, it builds the real handle after all.

Stand-ins never leave the library's accessor classes, and only their `invokeExact` calls know them.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.classes.java_class import INITIALISED
from pyjava.vm.classfile.model import ACC_FINAL, ACC_PRIVATE
from pyjava.vm.execution.dispatch import selector_for
from pyjava.vm.host.code import instantiate
from pyjava.vm.invoke.boxing import WRAPPERS

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field, Method
    from pyjava.vm.heap.objects import JavaObject

RealHandle = Callable[[], "JavaObject"]

_MAX_SPREAD = 3  # an accessor passes more arguments than this as an array
_STAND_IN = """
def stand_in({parameters}):
    {unpacking}
    if not ({guard}):
        return through_handle({parameters})
    {body}
"""
_READY = "(owner.state == INITIALISED or initialise(owner, 'reflection') is None)"


class StandIn:
    """The source text and bindings of a stand-in that takes boxed arguments for parameters of these types."""

    def __init__(self, types: list[JavaClass], leading: list[str]) -> None:
        names = [f"a{number}" for number in range(len(types))]
        is_spread = len(types) <= _MAX_SPREAD
        self.parameters = leading + (names if is_spread else ["arguments"])
        self.unpacking = "pass" if is_spread else f"{', '.join(names)} = arguments.data"
        self.guards: list[str] = []
        self.arguments = ""
        self.bindings: dict[str, Any] = {}
        for name, klass in zip(names, types, strict=True):
            if klass.is_primitive:
                self.bindings[f"{name}_type"] = klass.vm.classes.boot_class(WRAPPERS[klass.descriptor])
                self.guards.append(f"{name} is not None and {name}.vm_class is {name}_type")
                self.arguments += f"{name}.value, "
            else:
                self.bindings[f"{name}_type"] = klass
                self.guards.append(_is_null_or_instance(name))
                self.arguments += f"{name}, "


def _is_null_or_instance(name: str) -> str:
    return f"({name} is None or {name}_type in {name}.vm_supertypes)"


def method_stand_in(method: Method, types: list[JavaClass], real: RealHandle) -> JavaObject:
    """The accessor has already checked the receiver and the number of arguments."""
    owner, stand_in = method.owner, StandIn(types, ["receiver"])
    selector = "slot"
    if method.is_static:
        stand_in.guards.append(_READY)
        result = f"method.entry()({stand_in.arguments})"
    elif method.flags & (ACC_PRIVATE | ACC_FINAL) or owner.flags & ACC_FINAL:
        result = f"method.entry()(receiver, {stand_in.arguments})"
    else:
        selector, result = selector_for(method), f"receiver.slot({stand_in.arguments})"
    returned = method.descriptor.rpartition(")")[2]
    if wrapper := WRAPPERS.get(returned):
        stand_in.bindings["value_of"] = owner.vm.classes.initialised(wrapper).methods[f"valueOf({returned})L{wrapper};"]
        result = f"value_of.entry()({result})"
    body = result if returned == "V" else f"return {result}"
    return _stand_in(owner, stand_in, body, real, selector, method=method)


def constructor_stand_in(klass: JavaClass, method: Method, types: list[JavaClass], real: RealHandle) -> JavaObject:
    """Deserialization runs a superclass's constructor on a new `klass`."""
    stand_in = StandIn(types, [])
    stand_in.guards.append(_READY)
    body = f"created = owner.allocator()(); method.entry()(created, {stand_in.arguments}); return created"
    return _stand_in(klass, stand_in, body, real, method=method)


def field_stand_in(field: Field, field_type: JavaClass, is_setter: bool, real: RealHandle) -> JavaObject:
    """A primitive value passes unboxed."""
    stand_in = StandIn([], [] if field.is_static else ["receiver"])
    stand_in.guards.append(_READY if field.is_static else "receiver is not None and owner in receiver.vm_supertypes")
    variable = "field.value" if field.is_static else "receiver.slot"
    if is_setter:
        stand_in.parameters.append("value")
        if not field_type.is_primitive:
            stand_in.guards.append(_is_null_or_instance("value"))
    body = f"{variable} = value" if is_setter else f"return {variable}"
    slot = "slot" if field.is_static else field.slot
    return _stand_in(field.owner, stand_in, body, real, slot, field=field, value_type=field_type)


def _stand_in(
    owner: JavaClass, stand_in: StandIn, body: str, real: RealHandle, slot: str = "slot", **more: Any
) -> JavaObject:
    real_handle = cache(real)

    def through_handle(*arguments: Any) -> Any:
        handle = real_handle()
        return handle.form.vmentry.vm_peer.entry()(handle, *arguments)

    source = _STAND_IN.format(
        parameters=", ".join(stand_in.parameters),
        unpacking=stand_in.unpacking,
        guard=" and ".join(stand_in.guards) or "True",
        body=body,
    )
    handle: JavaObject = owner.vm.classes.boot_class("java/lang/invoke/MethodHandle").allocator()()
    handle.vm_peer = instantiate(
        source,
        slot,
        owner=owner,
        INITIALISED=INITIALISED,
        initialise=initialise_class,
        through_handle=through_handle,
        **stand_in.bindings,
        **more,
    )
    return handle
