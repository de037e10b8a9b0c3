"""Calling Java methods and constructors. As in HotSpot, none runs while an exception is pending."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.classes.resolution import look_up_method
from pyjava.vm.invoke.reflection import method_of, reflect_method
from pyjava.vm.native.jni.classes import allocate_object
from pyjava.vm.native.jni.ids import MethodId, id_of, ids_of
from pyjava.vm.native.jni.prototypes import RESULTS, c_type, jni

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject, Thrown
    from pyjava.vm.native.environment import Environment
    from pyjava.vm.native.registers import Rest

_FORMS = {"": "...", "V": "va_list", "A": "pointer"}


@jni("jmethodID GetMethodID(jclass, utf, utf)")
def method_id(env: Environment, klass: JavaClass, name: str | None, descriptor: str, static: bool = False) -> MethodId:
    name = "<init>" if name is None else name
    initialise_class(klass, "native code")
    signature = name + descriptor
    method = klass.methods.get(signature) if name.startswith("<") else look_up_method(klass, signature)
    if method is None or method.is_static != static:
        raise _no_such_method(klass, name, descriptor, static)
    return id_of(env, MethodId, method)


@jni("jmethodID GetStaticMethodID(jclass, utf, utf)")
def static_method_id(env: Environment, klass: JavaClass, name: str | None, descriptor: str) -> MethodId:
    return method_id(env, klass, name, descriptor, static=True)


def _no_such_method(klass: JavaClass, name: str, descriptor: str, static: bool) -> Thrown:
    """HotSpot gives just the name if no class that it has read uses that name, or that descriptor."""
    methods = [method for each in klass.vm.classes.loaded() for method in each.methods.values()]
    is_known = any(each.name == name for each in methods) and any(each.descriptor == descriptor for each in methods)
    message = f"{'static ' * static}{klass.descriptor}.{name}{descriptor}" if is_known else name
    return klass.vm.exceptions.new("java/lang/NoSuchMethodError", message)


@jni("jmethodID FromReflectedMethod(jobject)")
def from_reflected(env: Environment, reflected: JavaObject) -> MethodId:
    method = method_of(reflected)
    initialise_class(method.owner, "native code")
    return id_of(env, MethodId, method)


@jni("jobject ToReflectedMethod(jclass, jmethodID, jboolean)")
def to_reflected(env: Environment, klass: JavaClass, called: MethodId, is_static: int) -> JavaObject:
    return reflect_method(called.method)


@jni(*[f"jobject NewObject{form}(jclass, jmethodID, {rest})" for form, rest in _FORMS.items()])
def new_object(env: Environment, klass: JavaClass, constructor: MethodId, given: Rest | int) -> JavaObject | None:
    if env.pending is not None:
        return None
    created = allocate_object(env, klass)
    env.entry_of(constructor.method)(created, *constructor.arguments(env, given))
    return created


def _calling(how: str, before: str) -> list[str]:
    """HotSpot ignores a call's class, and some libraries pass anything for it."""
    return [
        f"{c_type(word)} Call{how}{word}Method{form}({before}, jmethodID, {rest})"
        for word in RESULTS
        for form, rest in _FORMS.items()
    ]


@jni(*_calling("", "jobject"))
def call_virtual(env: Environment, receiver: JavaObject, called: MethodId, given: Rest | int) -> Any:
    if env.pending is not None:
        return None
    selections = receiver.vm_class.native_ids or ids_of(receiver.vm_class)
    selected = selections.get(called) or selections.setdefault(called, called.selected_for(receiver.vm_class))
    return env.entry_of(selected)(receiver, *called.arguments(env, given))


@jni(*_calling("Nonvirtual", "jobject, handle"))
def call_nonvirtual(env: Environment, receiver: JavaObject, klass: int, called: MethodId, given: Rest | int) -> Any:
    if env.pending is not None:
        return None
    if receiver is None:
        raise env.vm.exceptions.new("java/lang/NullPointerException")
    return env.entry_of(called.method)(receiver, *called.arguments(env, given))


@jni(*_calling("Static", "handle"))
def call_static(env: Environment, klass: int, called: MethodId, given: Rest | int) -> Any:
    return env.entry_of(called.method)(*called.arguments(env, given)) if env.pending is None else None
