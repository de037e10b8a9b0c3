"""Calls of signature-polymorphic methods (JVMS 2.9.3), on which the library builds its method handles.

A handle's behaviour is a static method, its form's `vmentry`, that takes the handle as its first argument.
`invokeBasic` calls that, and `linkTo*` call the member that is their last argument. For `invokeExact`, `invoke` and
`invokedynamic` the library supplies an invoker, and an appendix that the VM passes to it after the arguments.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from pyjava.vm.classes.resolution import INCOMPATIBLE
from pyjava.vm.classfile.descriptors import split_method_descriptor
from pyjava.vm.execution.dispatch import selector_for
from pyjava.vm.host.c_api import object_at
from pyjava.vm.host.code import instantiate
from pyjava.vm.invoke.constants import bootstrap_handle, call_linker, static_arguments
from pyjava.vm.invoke.kinds import INVOKE_VIRTUAL
from pyjava.vm.invoke.method_types import NATIVES, resolve_method_type
from pyjava.vm.invoke.templates import argument_list
from pyjava.vm.invoke.var_handles import link_access

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.heap.objects import JavaObject, Thrown

_LINK_METHOD = (
    "linkMethod(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)"
    "Ljava/lang/invoke/MemberName;"
)

_INVOKE_BASIC = """
def invoke_basic(handle, {arguments}):
    method = handle.form.vmentry.vm_peer
    return (method.function or method.entry())(handle, {arguments})
"""
_LINK_TO_STATIC = """
def link_to_static({arguments} member):
    method = member.vm_peer
    return (method.function or method.entry())({arguments})
"""
_LINK_TO_SPECIAL = """
def link_to_special(receiver, {arguments} member):
    method = member.vm_peer
    if receiver is None:
        raise null_receiver(method)
    return (method.function or method.entry())(receiver, {arguments})
"""
_LINK_TO_VIRTUAL = """
def link_to_virtual(receiver, {arguments} member):
    function = getattr(type(receiver), selector_for(member.vm_peer), None)
    if function is None:
        raise wrong_receiver(member.vm_peer, receiver)
    return function(receiver, {arguments})
"""
_LINK_TO_NATIVE = """
def link_to_native({arguments} entry_point):
    return object_at(entry_point.downcallStubAddress)({arguments})
"""
_CALL_INVOKER = """
def call_invoker({arguments}):
    return (invoker.function or invoker.entry())({arguments} {appendix})
"""
_INVOKE = """
def invoke(handle, {arguments}):
    if handle.type is method_type:
        method = handle.form.vmentry.vm_peer
        return (method.function or method.entry())(handle, {arguments})
    return through_library(handle, {arguments})
"""
_INVOKE_IN_ACCESSOR = """
def invoke(handle, {arguments}):
    stand_in = handle.vm_peer
    return stand_in({arguments}) if stand_in else through_library(handle, {arguments})
"""
_LINK_AT_FIRST_CALL = """
def call_when_linked({arguments}):
    return linked()({arguments})
"""

# Each template, and how many of the descriptor's parameters it names itself.
INTRINSICS = {
    "invokeBasic": (_INVOKE_BASIC, 0),
    "linkToStatic": (_LINK_TO_STATIC, 1),
    "linkToSpecial": (_LINK_TO_SPECIAL, 2),
    "linkToVirtual": (_LINK_TO_VIRTUAL, 2),
    "linkToInterface": (_LINK_TO_VIRTUAL, 2),
    "linkToNative": (_LINK_TO_NATIVE, 1),
}


def link_polymorphic(pool: ConstantPool, index: int, method: Method) -> Function:
    descriptor = pool.entries[index][3]
    if method.name in INTRINSICS:
        return intrinsic(method.name, descriptor)
    count = _parameter_count(descriptor)
    # The library generates a class for most invokers, so it is asked only for a call that the VM cannot make itself.
    through_library = instantiate(
        _LINK_AT_FIRST_CALL.format(arguments=argument_list(count + 1)),
        linked=cache(lambda: link_through_invoker(pool, method, descriptor)),
    )
    if method.owner.name == "java/lang/invoke/VarHandle":
        return link_access(pool.owner, method.name, descriptor, through_library)
    if pool.owner.package == "jdk/internal/reflect":  # see `accessor_handles`
        return instantiate(_INVOKE_IN_ACCESSOR.format(arguments=argument_list(count)), through_library=through_library)
    return instantiate(
        _INVOKE.format(arguments=argument_list(count)),
        method_type=resolve_method_type(pool.owner, descriptor),
        through_library=through_library,
    )


def intrinsic(name: str, descriptor: str) -> Function:
    template, named = INTRINSICS[name]
    source = template.format(arguments=argument_list(_parameter_count(descriptor) - named))
    errors = {"null_receiver": _null_receiver, "wrong_receiver": _wrong_receiver}
    return instantiate(source, selector_for=selector_for, object_at=object_at, **errors)


def link_through_invoker(pool: ConstantPool, method: Method, descriptor: str) -> Function:
    """For `invokeExact`, `invoke` and the access modes of a VarHandle."""
    caller, vm = pool.owner, pool.owner.vm
    method_type = resolve_method_type(caller, descriptor)
    appendix = vm.objects.array_of("java/lang/Object", [None])
    name = vm.strings.literal(method.name)
    invoker = vm.calls.static(
        NATIVES, _LINK_METHOD, caller.mirror, INVOKE_VIRTUAL, method.owner.mirror, name, method_type, appendix
    )
    return _bind_invoker(invoker, appendix.data[0], _parameter_count(descriptor) + 1)


def link_through_bootstrap(pool: ConstantPool, index: int) -> Function:
    """For the call site that the pool has at `index`."""
    descriptor = pool.entries[index][3]
    bootstrap = bootstrap_handle(pool, index)
    method_type = resolve_method_type(pool.owner, descriptor)
    appendix = pool.owner.vm.objects.array_of("java/lang/Object", [None])
    invoker = call_linker(pool, index, "linkCallSite", bootstrap, method_type, static_arguments(pool, index), appendix)
    return _bind_invoker(invoker, appendix.data[0], _parameter_count(descriptor))


def _bind_invoker(invoker: JavaObject, appendix: JavaObject | None, count: int) -> Function:
    source = _CALL_INVOKER.format(arguments=argument_list(count), appendix="appendix" if appendix else "")
    return instantiate(source, invoker=invoker.vm_peer, appendix=appendix)


def _parameter_count(descriptor: str) -> int:
    return len(split_method_descriptor(descriptor)[0])


def _null_receiver(method: Method) -> Thrown:
    return method.owner.vm.exceptions.new("java/lang/NullPointerException")


def _wrong_receiver(method: Method, receiver: JavaObject | None) -> Thrown:
    if receiver is None:
        return _null_receiver(method)
    message = f"Class {receiver.vm_class.java_name} does not implement the requested interface {method.owner.java_name}"
    return method.owner.vm.exceptions.new(INCOMPATIBLE, message, supplier=receiver.vm_class)
