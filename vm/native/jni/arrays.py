"""Arrays and direct buffers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.array_classes import array_class_of
from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.execution.direct_buffers import DirectBuffers
from pyjava.vm.host.raw_memory import view
from pyjava.vm.native.jni.buffers import lend_copy, say_whether_copied
from pyjava.vm.native.jni.prototypes import PRIMITIVES, c_type, jni

if TYPE_CHECKING:
    from collections.abc import Callable

    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.native.environment import Environment

_COMMIT, _ABORT = 1, 2
_OUT_OF_BOUNDS = "java/lang/ArrayIndexOutOfBoundsException"
_ARRAYS = {word: f"{c_type(word)}Array" for word in PRIMITIVES}


@jni("jint GetArrayLength(jarray)")
def length_of(env: Environment, array: JavaArray) -> int:
    return len(array.data)


@jni("jobjectArray NewObjectArray(jint, jclass, jobject)")
def new_object_array(env: Environment, length: int, component: JavaClass, first: JavaObject | None) -> JavaArray:
    initialise_class(component.element, "native code")
    created: JavaArray = array_class_of(component).allocator()(length)
    if first is not None:
        created.data[:] = [first] * length
    return created


@jni("jobject GetObjectArrayElement(jobjectArray, jint)")
def get_element(env: Environment, array: JavaArray, index: int) -> Any:
    if not 0 <= index < len(array.data):
        raise env.vm.exceptions.index_error(index, len(array.data))
    return array.data[index]


@jni("void SetObjectArrayElement(jobjectArray, jint, jobject)")
def set_element(env: Environment, array: JavaArray, index: int, value: JavaObject | None) -> None:
    get_element(env, array, index)
    if value is not None and array.vm_component not in value.vm_supertypes:
        klass = array.vm_class
        place = f"{klass.element.java_name}[{index}]{'[]' * (klass.name.count('[') - 1)}"
        message = f"type mismatch: can not store {value.vm_class.java_name} to {place}"
        raise env.vm.exceptions.new("java/lang/ArrayStoreException", message)
    array.data[index] = value


def _new_array(letter: str) -> Callable[[Environment, int], JavaArray]:
    return lambda env, length: array_class_of(env.vm.classes.primitives[letter]).allocator()(length)


for _word, _letter in PRIMITIVES.items():
    jni(f"{_ARRAYS[_word]} New{_word}Array(jint)")(_new_array(_letter))


@jni(*[f"pointer Get{word}ArrayElements({array}, pointer)" for word, array in _ARRAYS.items()])
def get_elements(env: Environment, array: JavaArray, is_copy: int) -> int:
    """A copy, as in HotSpot, so that JNI_ABORT discards changes."""
    return lend_copy(env, array.data.tobytes(), is_copy, "ArrayElements")


@jni(*[f"void Release{word}ArrayElements({array}, pointer, jint)" for word, array in _ARRAYS.items()])
def release_elements(env: Environment, array: JavaArray, elements: int, mode: int) -> None:
    if mode != _ABORT:
        set_region(env, array, 0, len(array.data), elements)
    if mode != _COMMIT:
        env.interface.lent.pop(elements, None)


@jni(*[f"void Get{word}ArrayRegion({array}, jint, jint, pointer)" for word, array in _ARRAYS.items()])
def get_region(env: Environment, array: JavaArray, start: int, length: int, buffer: int) -> None:
    region = _region(env, array, start, length)
    view(buffer, len(region))[:] = region


@jni(*[f"void Set{word}ArrayRegion({array}, jint, jint, pointer)" for word, array in _ARRAYS.items()])
def set_region(env: Environment, array: JavaArray, start: int, length: int, buffer: int) -> None:
    region = _region(env, array, start, length)
    region[:] = view(buffer, len(region))


def _region(env: Environment, array: JavaArray, start: int, length: int) -> memoryview:
    data = array.data
    if length < 0:
        raise env.vm.exceptions.new(_OUT_OF_BOUNDS, f"Length {length} is negative")
    if not 0 <= start <= len(data) - length:
        message = f"Array region {start}..{start + length} out of bounds for length {len(data)}"
        raise env.vm.exceptions.new(_OUT_OF_BOUNDS, message)
    return view(data.buffer_info()[0] + start * data.itemsize, length * data.itemsize)


@jni("pointer GetPrimitiveArrayCritical(jarray, pointer)")
def get_critical(env: Environment, array: JavaArray, is_copy: int) -> int:
    say_whether_copied(is_copy, False)
    return address_of(array)


def address_of(array: JavaArray) -> int:
    """Elements never move. An empty array has no address, and null would mean failure."""
    return array.data.buffer_info()[0] or id(array.data)


@jni("void ReleasePrimitiveArrayCritical(jarray, pointer, jint)")
def release_critical(env: Environment, array: JavaArray, elements: int, mode: int) -> None:
    """Nothing was copied or pinned."""


@jni("jobject NewDirectByteBuffer(jlong, jlong)")
def new_direct_buffer(env: Environment, address: int, capacity: int) -> JavaObject:
    buffers = env.vm.state(DirectBuffers)
    buffer: JavaObject = buffers.allocate()
    env.entry_of(buffers.constructor)(buffer, address, capacity)
    return buffer


@jni("jlong GetDirectBufferAddress(jobject)")
def direct_address(env: Environment, buffer: JavaObject | None) -> int:
    return buffer.address if buffer and _is_direct(env, buffer) else 0


@jni("jlong GetDirectBufferCapacity(jobject)")
def direct_capacity(env: Environment, buffer: JavaObject | None) -> int:
    return buffer.capacity if buffer and _is_direct(env, buffer) else -1


def _is_direct(env: Environment, buffer: JavaObject) -> bool:
    return env.vm.classes.boot_loader.classes.get("sun/nio/ch/DirectBuffer") in buffer.vm_supertypes
