"""java.lang.reflect.Array."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classes.array_classes import array_class_of
from pyjava.vm.classfile.descriptors import PRIMITIVE_NAMES, split_method_descriptor
from pyjava.vm.classfile.model import MAX_DIMENSIONS
from pyjava.vm.execution.functions import native_function
from pyjava.vm.heap.arrays import new_multi_array
from pyjava.vm.heap.objects import JavaArray
from pyjava.vm.invoke.boxing import WRAPPERS, box, boxed_type, widen

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/reflect/Array")

_ILLEGAL_ARGUMENT = "java/lang/IllegalArgumentException"
_TYPE_NAMES = {descriptor: PRIMITIVE_NAMES[descriptor].title() for descriptor in WRAPPERS}


@natives.method("newArray(Ljava/lang/Class;I)Ljava/lang/Object;")
def new_array(vm: Machine, component: JavaClass, length: int) -> JavaArray:
    if length < 0:
        raise vm.exceptions.new("java/lang/NegativeArraySizeException", str(length))
    return (component.array_class or _array_class(component, 1)).allocator()(length)  # type: ignore[no-any-return]


@natives.method("multiNewArray(Ljava/lang/Class;[I)Ljava/lang/Object;")
def new_array_of_arrays(vm: Machine, component: JavaClass, lengths: JavaArray) -> JavaArray:
    if not 0 < len(lengths.data) <= MAX_DIMENSIONS:
        raise vm.exceptions.new(_ILLEGAL_ARGUMENT, "Wrong number of dimensions")
    return new_multi_array(_array_class(component, len(lengths.data)), *lengths.data)


def _array_class(component: JavaClass, dimensions: int) -> JavaClass:
    if component.descriptor == "V" or component.name.count("[") + dimensions > MAX_DIMENSIONS:
        raise component.vm.exceptions.new(_ILLEGAL_ARGUMENT)
    for _ in range(dimensions):
        component = array_class_of(component)
    return component


@natives.method("getLength(Ljava/lang/Object;)I")
def length_of(vm: Machine, array: JavaObject | None) -> int:
    return len(_as_array(vm, array).data)


@natives.method("get(Ljava/lang/Object;I)Ljava/lang/Object;")
def get(vm: Machine, array: JavaObject | None, index: int) -> JavaObject | None:
    array = _as_array(vm, array)
    return box(vm, array.data[_checked(array, index)], array.vm_component.descriptor)


@natives.method("set(Ljava/lang/Object;ILjava/lang/Object;)V")
def set_element(vm: Machine, array: JavaObject | None, index: int, value: JavaObject | None) -> None:
    array = _as_array(vm, array)
    component = array.vm_component
    if component.is_primitive:
        if value is None:
            raise vm.exceptions.new(_ILLEGAL_ARGUMENT)
        source = boxed_type(value)
        _store_primitive(array, index, source and value.value, source)
        return
    _checked(array, index)
    if value is not None and component not in value.vm_supertypes:
        raise vm.exceptions.new(_ILLEGAL_ARGUMENT, "array element type mismatch")
    array.data[index] = value


@natives.factory(*(f"get{name}(Ljava/lang/Object;I){descriptor}" for descriptor, name in _TYPE_NAMES.items()))
def make_primitive_getter(vm: Machine, method: Method) -> Function:
    def get_primitive(vm: Machine, array: JavaObject | None, index: int) -> Any:
        array = _as_primitive_array(vm, array)
        return widen(vm, array.data[_checked(array, index)], array.vm_component.descriptor, method.descriptor[-1])

    return native_function(method, get_primitive, (None, None), None)


@natives.factory(*(f"set{name}(Ljava/lang/Object;I{descriptor})V" for descriptor, name in _TYPE_NAMES.items()))
def make_primitive_setter(vm: Machine, method: Method) -> Function:
    source = split_method_descriptor(method.descriptor)[0][-1]

    def set_primitive(vm: Machine, array: JavaObject | None, index: int, value: Any) -> None:
        _store_primitive(_as_primitive_array(vm, array), index, value, source)

    return native_function(method, set_primitive, (None, None, None), None)


def _store_primitive(array: JavaArray, index: int, value: Any, source: str | None) -> None:
    _checked(array, index)
    array.data[index] = widen(array.vm_class.vm, value, source, array.vm_component.descriptor)


def _as_array(vm: Machine, value: JavaObject | None) -> JavaArray:
    if value is None:
        raise vm.exceptions.new("java/lang/NullPointerException")
    if not isinstance(value, JavaArray):
        raise vm.exceptions.new(_ILLEGAL_ARGUMENT, "Argument is not an array")
    return value


def _as_primitive_array(vm: Machine, value: JavaObject | None) -> JavaArray:
    array = _as_array(vm, value)
    if not array.vm_component.is_primitive:
        raise vm.exceptions.new(_ILLEGAL_ARGUMENT, "Argument is not an array of primitive type")
    return array


def _checked(array: JavaArray, index: int) -> int:
    if not 0 <= index < len(array.data):
        raise array.vm_class.vm.exceptions.new("java/lang/ArrayIndexOutOfBoundsException")
    return index
