"""Intrinsics that give reflection its usual accessors, around stand-ins for their method handles."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classes.java_class import INITIALISED, JavaClass
from pyjava.vm.classes.resolution import is_polymorphic
from pyjava.vm.execution.functions import translated
from pyjava.vm.invoke.accessor_handles import constructor_stand_in, field_stand_in, method_stand_in
from pyjava.vm.invoke.boxing import WRAPPERS
from pyjava.vm.invoke.reflection import field_of, method_of

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

_PACKAGE = "jdk/internal/reflect/"
_FACTORY = _PACKAGE + "MethodHandleAccessorFactory"
_HANDLE = "Ljava/lang/invoke/MethodHandle;"
_FOR_METHOD = f"newMethodAccessor(Ljava/lang/reflect/Method;Z)L{_PACKAGE}MethodAccessorImpl;"
_FOR_CONSTRUCTOR = f"newConstructorAccessor(Ljava/lang/reflect/Constructor;)L{_PACKAGE}ConstructorAccessorImpl;"
_FOR_DESERIALIZATION = (
    "newSerializableConstructorAccessor(Ljava/lang/Class;Ljava/lang/reflect/Constructor;)"
    f"L{_PACKAGE}ConstructorAccessorImpl;"
)
_FOR_FIELD = f"newFieldAccessor(Ljava/lang/reflect/Field;Z)L{_PACKAGE}FieldAccessorImpl;"

natives = NativeClass(_FACTORY)


class Originals(dict[str, "Function"]):
    """The methods that these intrinsics replace, by signature."""

    def __init__(self, vm: Machine) -> None:
        self.methods = vm.classes.boot_class(_FACTORY).methods

    def __missing__(self, signature: str) -> Function:
        return self.setdefault(signature, translated(self.methods[signature]))


def _original(vm: Machine, signature: str, *arguments: Any) -> JavaObject:
    accessor: JavaObject = vm.state(Originals)[signature](*arguments)
    return accessor


def _needs_native_accessor(vm: Machine, reflected: JavaObject) -> bool:
    return bool(vm.calls.static(_FACTORY, "useNativeAccessor(Ljava/lang/reflect/Executable;)Z", reflected))


def _initialise(klass: JavaClass) -> None:
    """Through the library, so that an initialiser sees the usual stack."""
    if klass.state != INITIALISED:
        klass.vm.calls.static(_FACTORY, "ensureClassInitialized(Ljava/lang/Class;)V", klass.mirror)


def _parameter_types(reflected: JavaObject) -> list[JavaClass]:
    return [mirror.vm_peer for mirror in reflected.parameterTypes.data]


@natives.replacement(_FOR_METHOD)
def method_accessor(vm: Machine, reflected: JavaObject, is_caller_sensitive: bool) -> JavaObject:
    method = method_of(reflected)
    if is_caller_sensitive or is_polymorphic(method) or _needs_native_accessor(vm, reflected):
        return _original(vm, _FOR_METHOD, reflected, is_caller_sensitive)
    _initialise(method.owner)
    handle = method_stand_in(
        method, _parameter_types(reflected), lambda: _original(vm, _FOR_METHOD, reflected, 0).target
    )
    return vm.objects.new(
        _PACKAGE + "DirectMethodHandleAccessor", f"(Ljava/lang/reflect/Method;{_HANDLE}Z)V", reflected, handle, 0
    )


@natives.replacement(_FOR_CONSTRUCTOR)
def constructor_accessor(vm: Machine, reflected: JavaObject) -> JavaObject:
    if _needs_native_accessor(vm, reflected):
        return _original(vm, _FOR_CONSTRUCTOR, reflected)
    return _constructor_accessor(reflected.clazz.vm_peer, reflected, _FOR_CONSTRUCTOR, reflected)


@natives.replacement(_FOR_DESERIALIZATION)
def deserializing_accessor(vm: Machine, klass: JavaClass, reflected: JavaObject) -> JavaObject:
    if klass.is_abstract or klass.component or reflected.clazz.vm_peer not in klass.supertypes:
        return _original(vm, _FOR_DESERIALIZATION, klass.mirror, reflected)
    return _constructor_accessor(klass, reflected, _FOR_DESERIALIZATION, klass.mirror, reflected)


def _constructor_accessor(klass: JavaClass, reflected: JavaObject, *original_call: Any) -> JavaObject:
    vm = klass.vm
    _initialise(klass)
    handle = constructor_stand_in(
        klass, method_of(reflected), _parameter_types(reflected), lambda: _original(vm, *original_call).target
    )
    descriptor = f"(Ljava/lang/reflect/Constructor;{_HANDLE})V"
    return vm.objects.new(_PACKAGE + "DirectConstructorHandleAccessor", descriptor, reflected, handle)


@natives.replacement(_FOR_FIELD)
def field_accessor(vm: Machine, reflected: JavaObject, is_read_only: bool) -> JavaObject:
    field, field_type = field_of(reflected), reflected.type.vm_peer
    _initialise(field.owner)

    def real() -> JavaObject:
        return _original(vm, _FOR_FIELD, reflected, is_read_only)

    getter = field_stand_in(field, field_type, False, lambda: real().getter)
    setter = None if is_read_only else field_stand_in(field, field_type, True, lambda: real().setter)
    type_name = WRAPPERS.get(field.descriptor, "java/lang/Object").removeprefix("java/lang/")
    return vm.objects.new(
        f"{_PACKAGE}MethodHandle{type_name}FieldAccessorImpl",
        f"(Ljava/lang/reflect/Field;{_HANDLE}{_HANDLE}ZZ)V",
        *(reflected, getter, setter, is_read_only, int(field.is_static)),
    )
