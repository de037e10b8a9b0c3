"""The fields, methods, constructors and record components that a class declares, in the order of its class file."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classes.linking import link_class
from pyjava.vm.classes.loading import load_type
from pyjava.vm.classfile.model import ACC_PUBLIC
from pyjava.vm.invoke.reflection import attach_signature_and_annotations, raw_attribute, reflect_field, reflect_method

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/Class")


@natives.method("getDeclaredFields0(Z)[Ljava/lang/reflect/Field;")
def declared_fields(vm: Machine, this: JavaClass, public_only: int) -> JavaArray:
    link_class(this)
    fields = [each for each in this.fields.values() if each.flags & ACC_PUBLIC or not public_only]
    return vm.objects.array_of("java/lang/reflect/Field", [reflect_field(each) for each in fields])


@natives.method("getDeclaredMethods0(Z)[Ljava/lang/reflect/Method;")
def declared_methods(vm: Machine, this: JavaClass, public_only: int) -> JavaArray:
    methods = [each for each in _methods(this, public_only) if each.name[0] != "<"]
    return vm.objects.array_of("java/lang/reflect/Method", [reflect_method(each) for each in methods])


@natives.method("getDeclaredConstructors0(Z)[Ljava/lang/reflect/Constructor;")
def declared_constructors(vm: Machine, this: JavaClass, public_only: int) -> JavaArray:
    constructors = [each for each in _methods(this, public_only) if each.name == "<init>"]
    return vm.objects.array_of("java/lang/reflect/Constructor", [reflect_method(each) for each in constructors])


def _methods(klass: JavaClass, public_only: int) -> list[Method]:
    link_class(klass)
    return [each for each in klass.methods.values() if each.flags & ACC_PUBLIC or not public_only]


@natives.method("getRecordComponents0()[Ljava/lang/reflect/RecordComponent;")
def record_components(vm: Machine, this: JavaClass) -> JavaArray | None:
    if "Record" not in this.attributes:
        return None
    components = [_reflect_component(this, *each) for each in this.attributes["Record"]]
    return vm.objects.array_of("java/lang/reflect/RecordComponent", components)


def _reflect_component(klass: JavaClass, name: str, descriptor: str, attributes: dict[str, Any]) -> JavaObject:
    vm = klass.vm
    component = vm.objects.allocate("java/lang/reflect/RecordComponent")
    component.clazz = klass.mirror
    component.name = vm.strings.literal(name)
    component.type = load_type(klass.loader, descriptor).mirror
    if accessor := klass.methods.get(f"{name}(){descriptor}"):
        component.accessor = reflect_method(accessor)
    component.typeAnnotations = raw_attribute(vm, attributes, "RuntimeVisibleTypeAnnotations")
    attach_signature_and_annotations(vm, component, attributes)
    return component
