"""jdk.internal.reflect.ConstantPool, through which the library's annotation parser reads constants."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classes.resolution import look_up_field, look_up_method
from pyjava.vm.classfile import model
from pyjava.vm.execution.functions import native_function
from pyjava.vm.invoke.reflection import reflect_field, reflect_method

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.heap.objects import JavaArray, JavaObject, JavaString
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/reflect/ConstantPool")

_METHODS = (model.METHODREF, model.INTERFACE_METHODREF)
_MEMBERS = (model.FIELDREF, *_METHODS)
_NUMBERS = {"I": model.INTEGER, "J": model.LONG, "F": model.FLOAT, "D": model.DOUBLE}


def _entry(owner: JavaClass, index: int, *tags: int) -> model.PoolEntry:
    if not 0 < index < len(owner.pool.entries):
        raise owner.vm.exceptions.new("java/lang/IllegalArgumentException", "Constant pool index out of bounds")
    entry = owner.pool.entries[index]
    if tags and entry[0] not in tags:
        raise owner.vm.exceptions.new("java/lang/IllegalArgumentException", "Wrong type at constant pool index")
    return entry


@natives.method("getSize0(Ljava/lang/Object;)I")
def size(vm: Machine, this: JavaObject, owner: JavaClass) -> int:
    return len(owner.pool.entries)


@natives.method("getTagAt0(Ljava/lang/Object;I)B")
def tag_at(vm: Machine, this: JavaObject, owner: JavaClass, index: int) -> Any:
    return _entry(owner, index)[0]


@natives.factory(
    "getIntAt0(Ljava/lang/Object;I)I",
    "getLongAt0(Ljava/lang/Object;I)J",
    "getFloatAt0(Ljava/lang/Object;I)F",
    "getDoubleAt0(Ljava/lang/Object;I)D",
)
def make_number_reader(vm: Machine, method: Method) -> Function:
    def number_at(vm: Machine, this: JavaObject, mirror: JavaObject, index: int) -> Any:
        return _entry(mirror.vm_peer, index, _NUMBERS[method.descriptor[-1]])[1]

    return native_function(method, number_at, (None, None, None), None)


@natives.method("getUTF8At0(Ljava/lang/Object;I)Ljava/lang/String;")
def text_at(vm: Machine, this: JavaObject, owner: JavaClass, index: int) -> JavaString:
    return vm.strings.new(_entry(owner, index, model.UTF8)[1])


@natives.method("getStringAt0(Ljava/lang/Object;I)Ljava/lang/String;")
def string_at(vm: Machine, this: JavaObject, owner: JavaClass, index: int) -> JavaString:
    return vm.strings.literal(_entry(owner, index, model.STRING)[1])


@natives.method("getClassAt0(Ljava/lang/Object;I)Ljava/lang/Class;")
def class_at(vm: Machine, this: JavaObject, owner: JavaClass, index: int) -> JavaClass:
    _entry(owner, index, model.CLASS)
    return owner.pool.class_at(index)


@natives.method("getClassAtIfLoaded0(Ljava/lang/Object;I)Ljava/lang/Class;")
def loaded_class_at(vm: Machine, this: JavaObject, owner: JavaClass, index: int) -> JavaClass | None:
    return owner.loader.classes.get(_entry(owner, index, model.CLASS)[1])


@natives.method("getClassRefIndexAt0(Ljava/lang/Object;I)I")
def class_index_at(vm: Machine, this: JavaObject, owner: JavaClass, index: int) -> Any:
    return _entry(owner, index, *_MEMBERS)[1]


@natives.method("getNameAndTypeRefIndexAt0(Ljava/lang/Object;I)I")
def name_and_type_index_at(vm: Machine, this: JavaObject, owner: JavaClass, index: int) -> int:
    _, _, name, descriptor = _entry(owner, index, *_MEMBERS, model.INVOKE_DYNAMIC)
    return list(owner.pool.entries).index((model.NAME_AND_TYPE, name, descriptor))


@natives.method("getNameAndTypeRefInfoAt0(Ljava/lang/Object;I)[Ljava/lang/String;")
def name_and_type_at(vm: Machine, this: JavaObject, owner: JavaClass, index: int) -> JavaArray:
    return vm.objects.string_array(_entry(owner, index, model.NAME_AND_TYPE)[1:])


@natives.method("getMemberRefInfoAt0(Ljava/lang/Object;I)[Ljava/lang/String;")
def member_names_at(vm: Machine, this: JavaObject, owner: JavaClass, index: int) -> JavaArray:
    _, class_index, name, descriptor = _entry(owner, index, *_MEMBERS)
    return vm.objects.string_array((owner.pool.entries[class_index][1], name, descriptor))


@natives.method("getFieldAt0(Ljava/lang/Object;I)Ljava/lang/reflect/Field;")
def field_at(vm: Machine, this: JavaObject, owner: JavaClass, index: int) -> JavaObject:
    _, class_index, name, descriptor = _entry(owner, index, model.FIELDREF)
    field = look_up_field(owner.pool.class_at(class_index), (name, descriptor))
    if field is None:
        raise vm.exceptions.new("java/lang/RuntimeException", "Unable to look up field in target class")
    return reflect_field(field)


@natives.method("getMethodAt0(Ljava/lang/Object;I)Ljava/lang/reflect/Member;")
def method_at(vm: Machine, this: JavaObject, owner: JavaClass, index: int) -> JavaObject:
    _, class_index, name, descriptor = _entry(owner, index, *_METHODS)
    method = look_up_method(owner.pool.class_at(class_index), name + descriptor)
    if method is None:
        raise vm.exceptions.new("java/lang/RuntimeException", "Unable to look up method in target class")
    return reflect_method(method)


@natives.method("getFieldAtIfLoaded0(Ljava/lang/Object;I)Ljava/lang/reflect/Field;")
def loaded_field_at(vm: Machine, this: JavaObject, owner: JavaClass, index: int) -> JavaObject | None:
    is_loaded = loaded_class_at(vm, this, owner, _entry(owner, index, model.FIELDREF)[1])
    return field_at(vm, this, owner, index) if is_loaded else None


@natives.method("getMethodAtIfLoaded0(Ljava/lang/Object;I)Ljava/lang/reflect/Member;")
def loaded_method_at(vm: Machine, this: JavaObject, owner: JavaClass, index: int) -> JavaObject | None:
    is_loaded = loaded_class_at(vm, this, owner, _entry(owner, index, *_METHODS)[1])
    return method_at(vm, this, owner, index) if is_loaded else None
