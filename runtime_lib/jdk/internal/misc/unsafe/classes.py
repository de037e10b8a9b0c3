"""What Unsafe knows and does about classes and their fields."""

from __future__ import annotations

import os
from array import array
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classes.derivation import define_class
from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.classes.java_class import INITIALISED
from pyjava.vm.heap.arrays import REFERENCE_SIZE, TYPECODES
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.heap.offsets import ARRAY_BASE, offset_of, static_base
from pyjava.vm.heap.strings import text_of

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.classes.members import Field
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/misc/Unsafe")


def _field_of(vm: Machine, reflected: JavaObject, is_static: bool) -> Field:
    field: Field = reflected.clazz.vm_peer.fields[text_of(reflected.name), reflected.type.vm_peer.descriptor]
    if field.is_static != is_static:
        raise vm.exceptions.new("java/lang/IllegalArgumentException")
    return field


@natives.method("objectFieldOffset0(Ljava/lang/reflect/Field;)J")
def instance_field_offset(vm: Machine, this: JavaObject, reflected: JavaObject) -> int:
    return offset_of(_field_of(vm, reflected, is_static=False))


@natives.method("objectFieldOffset1(Ljava/lang/Class;Ljava/lang/String;)J")
def named_field_offset(vm: Machine, this: JavaObject, klass: JavaClass, name: str) -> int:
    for field in klass.fields.values():
        if field.name == name:
            return offset_of(field)
    raise vm.exceptions.new("java/lang/InternalError", name)


@natives.method("staticFieldOffset0(Ljava/lang/reflect/Field;)J")
def static_field_offset(vm: Machine, this: JavaObject, reflected: JavaObject) -> int:
    return offset_of(_field_of(vm, reflected, is_static=True))


@natives.method("staticFieldBase0(Ljava/lang/reflect/Field;)Ljava/lang/Object;")
def static_field_base(vm: Machine, this: JavaObject, reflected: JavaObject) -> JavaObject:
    return static_base(_field_of(vm, reflected, is_static=True))


def _require_array(klass: JavaClass) -> None:
    if klass.component is None:
        raise klass.vm.exceptions.new(
            "java/lang/NoClassDefFoundError", "java/lang/InvalidClassException"
        )  # as in HotSpot


@natives.method("arrayBaseOffset0(Ljava/lang/Class;)I")
def array_base_offset(vm: Machine, this: JavaObject, klass: JavaClass) -> int:
    _require_array(klass)
    return ARRAY_BASE


@natives.method("arrayIndexScale0(Ljava/lang/Class;)I")
def array_index_scale(vm: Machine, this: JavaObject, klass: JavaClass) -> int:
    _require_array(klass)
    typecode = TYPECODES.get(klass.name[1])
    return array(typecode).itemsize if typecode else REFERENCE_SIZE


@natives.method("shouldBeInitialized0(Ljava/lang/Class;)Z")
def should_be_initialised(vm: Machine, this: JavaObject, klass: JavaClass) -> bool:
    return klass.state != INITIALISED


@natives.method("ensureClassInitialized0(Ljava/lang/Class;)V")
def ensure_initialised(vm: Machine, this: JavaObject, klass: JavaClass) -> None:
    initialise_class(klass, "reflection")


@natives.method("allocateInstance(Ljava/lang/Class;)Ljava/lang/Object;")
def allocate_instance(vm: Machine, this: JavaObject, klass: JavaClass) -> JavaObject:
    if klass.is_primitive:
        raise vm.exceptions.new("java/lang/InstantiationException")
    if klass.is_abstract or klass.component:
        raise vm.exceptions.new("java/lang/InstantiationException", klass.java_name)
    if klass is klass.mirror.vm_class:
        raise vm.exceptions.new("java/lang/IllegalAccessException", klass.java_name)
    return vm.objects.allocate(klass)


@natives.method(
    "defineClass0(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)Ljava/lang/Class;"
)
def define(
    vm: Machine,
    this: JavaObject,
    name: str | None,
    content: bytes,
    start: int,
    length: int,
    loader: Loader,
    domain: JavaObject | None,
) -> JavaClass:
    if start < 0 or start + length > len(content):
        raise vm.exceptions.new("java/lang/ArrayIndexOutOfBoundsException")
    return define_class(loader, name and name.replace(".", "/"), content[start : start + length], None, domain)


@natives.method("throwException(Ljava/lang/Throwable;)V")
def throw(vm: Machine, this: JavaObject, throwable: JavaObject | None) -> None:
    raise Thrown(throwable) if throwable else vm.exceptions.new("java/lang/NullPointerException")


@natives.leaf("getLoadAverage0([DI)I")
def load_averages(this: JavaObject, averages: JavaArray, count: int) -> int:
    averages.data[:count] = array("d", os.getloadavg()[:count])
    return count
