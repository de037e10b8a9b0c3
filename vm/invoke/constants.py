"""Resolving method types, method handles (JVMS 5.4.3.5) and dynamically computed constants (JVMS 5.4.3.6)."""

from __future__ import annotations

from _thread import get_ident
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.resolution import INCOMPATIBLE
from pyjava.vm.classfile.model import (
    DOUBLE,
    DYNAMIC,
    FIELDREF,
    FLOAT,
    INTEGER,
    INTERFACE_METHODREF,
    LONG,
    METHOD_HANDLE,
    METHOD_TYPE,
)
from pyjava.vm.invoke.boxing import box
from pyjava.vm.invoke.method_types import NATIVES, resolve_method_type, resolve_type

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.heap.objects import JavaObject

_NUMBERS = {INTEGER: "I", FLOAT: "F", LONG: "J", DOUBLE: "D"}
_LINK_HANDLE = (
    "linkMethodHandleConstant(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)"
    "Ljava/lang/invoke/MethodHandle;"
)


def resolve_constant(pool: ConstantPool, index: int) -> Any:
    entry = pool.entries[index]
    if entry[0] == METHOD_TYPE:
        return resolve_method_type(pool.owner, entry[1])
    if entry[0] == METHOD_HANDLE:
        return _resolve_method_handle(pool, entry[1], entry[2])
    vm = pool.owner.vm
    attempt = (get_ident(), pool, index)
    if attempt in vm.call_sites.constants_in_progress:  # the constant is among its own static arguments
        raise vm.exceptions.new("java/lang/StackOverflowError")
    vm.call_sites.constants_in_progress.add(attempt)
    try:
        bootstrap = bootstrap_handle(pool, index)
        constant_type = resolve_type(pool.owner, entry[3])
        arguments = static_arguments(pool, index)
    finally:
        vm.call_sites.constants_in_progress.discard(attempt)
    value = call_linker(pool, index, "linkDynamicConstant", bootstrap, constant_type.mirror, arguments)
    return value.value if constant_type.is_primitive else value


def _resolve_method_handle(pool: ConstantPool, kind: int, member_index: int) -> JavaObject:
    caller, vm = pool.owner, pool.owner.vm
    tag, class_index, name, descriptor = pool.entries[member_index]
    referenced = pool.class_at(class_index)
    if tag == FIELDREF:
        pool.field_at(member_index)
        member_type = resolve_type(caller, descriptor).mirror
    else:
        if referenced.is_interface != (tag == INTERFACE_METHODREF):
            tags = ("CONSTANT_MethodRef", "CONSTANT_InterfaceMethodRef")
            raise vm.exceptions.new(
                INCOMPATIBLE,
                f"Inconsistent constant pool data in classfile for class {referenced.name}. Method '{name}' at index "
                f"{member_index} is {tags[not referenced.is_interface]} and should be {tags[referenced.is_interface]}",
                supplier=referenced,
            )
        pool.method_at(member_index)
        member_type = resolve_method_type(caller, descriptor)
    handle: JavaObject = vm.calls.static(
        NATIVES, _LINK_HANDLE, caller.mirror, kind, referenced.mirror, vm.strings.literal(name), member_type
    )
    return handle


def bootstrap_specifier(pool: ConstantPool, index: int) -> tuple[int, tuple[int, ...]]:
    """The pool indices of the bootstrap method and its static arguments, for a dynamic constant or call site."""
    return pool.file.attributes["BootstrapMethods"][pool.entries[index][1]]  # type: ignore[no-any-return]


def bootstrap_handle(pool: ConstantPool, index: int) -> JavaObject:
    handle: JavaObject = pool.constant_at(bootstrap_specifier(pool, index)[0])
    return handle


def static_arguments(pool: ConstantPool, index: int) -> JavaObject | None:
    """As the library takes them: null for none, a lone one by itself where that is unambiguous, or else an array."""
    values = [_boxed_constant(pool, each) for each in bootstrap_specifier(pool, index)[1]]
    if not values:
        return None
    if len(values) == 1 and values[0] is not None and not values[0].vm_class.component:
        return values[0]
    return pool.owner.vm.objects.array_of("java/lang/Object", values)


def _boxed_constant(pool: ConstantPool, index: int) -> JavaObject | None:
    entry = pool.entries[index]
    descriptor = entry[3] if entry[0] == DYNAMIC else _NUMBERS.get(entry[0], "L")
    return box(pool.owner.vm, pool.constant_at(index), descriptor)


def call_linker(pool: ConstantPool, index: int, linker: str, bootstrap: JavaObject, *rest: JavaObject | None) -> Any:
    """Have the library run a bootstrap method. `linker` is `linkCallSite` or `linkDynamicConstant`."""
    vm = pool.owner.vm
    method = next(each for each in vm.classes.initialised(NATIVES).methods.values() if each.name == linker)
    position = (index,) if vm.release.bootstrap_linkers_take_pool_index else ()
    return vm.calls.exact(
        method, pool.owner.mirror, *position, bootstrap, vm.strings.literal(pool.entries[index][2]), *rest
    )
