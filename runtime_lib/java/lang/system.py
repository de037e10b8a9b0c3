"""java.lang.System: copying arrays, the clocks, and the standard streams."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.functions import native_function
from pyjava.vm.execution.machine_forms import AsRoutine
from pyjava.vm.heap.objects import JavaArray

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/System")

_ARRAY_STORE = "java/lang/ArrayStoreException"
_OUT_OF_BOUNDS = "java/lang/ArrayIndexOutOfBoundsException"
_ARRAYCOPY = "arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V"

natives.leaf("currentTimeMillis()J")(lambda: time.time_ns() // 1_000_000)
natives.leaf("nanoTime()J")(time.monotonic_ns)


@natives.factory(_ARRAYCOPY, compiled=AsRoutine("native_arraycopy"))
def make_arraycopy(vm: Machine, method: Method) -> Function:
    """A valid copy between arrays of one class needs no Java frame, since it throws nothing."""
    checked = native_function(method, checked_arraycopy, (None,) * 5, None)

    def arraycopy(source: Any, start: int, target: Any, position: int, length: int) -> None:
        if type(source) is type(target) and isinstance(source, JavaArray):
            copied, overwritten = source.data, target.data
            end, target_end = start + length, position + length
            if 0 <= start <= end <= len(copied) and position >= 0 and target_end <= len(overwritten):
                if length:  # to an `array` whose buffer is in use, an empty slice is a forbidden deletion
                    overwritten[position:target_end] = copied[start:end]
                return
        checked(source, start, target, position, length)

    return arraycopy


def checked_arraycopy(vm: Machine, source: Any, start: int, target: Any, position: int, length: int) -> None:
    if source is None or target is None:
        raise vm.exceptions.new("java/lang/NullPointerException")
    for role, value in (("source", source), ("destination", target)):
        if not isinstance(value, JavaArray):
            raise vm.exceptions.new(_ARRAY_STORE, f"arraycopy: {role} type {value.vm_class.java_name} is not an array")
    given, wanted = source.vm_component, target.vm_component
    if given is not wanted and (given.is_primitive or wanted.is_primitive):
        raise vm.exceptions.new(
            _ARRAY_STORE, f"arraycopy: type mismatch: can not copy {_kind(source)}[] into {_kind(target)}[]"
        )
    if problem := _bounds_problem(source, start, target, position, length):
        raise vm.exceptions.new(_OUT_OF_BOUNDS, f"arraycopy: {problem}")
    copied = source.data[start : start + length]
    if wanted not in given.supertypes:
        for count, element in enumerate(copied):
            if element is not None and wanted not in element.vm_supertypes:
                target.data[position : position + count] = copied[:count]
                raise vm.exceptions.new(_ARRAY_STORE, f"arraycopy: {_element_problem(given, wanted)}")
    if length:
        target.data[position : position + length] = copied


def _kind(array: JavaArray) -> str:
    return array.vm_component.name if array.vm_component.is_primitive else "object array"


def _bounds_problem(source: JavaArray, start: int, target: JavaArray, position: int, length: int) -> str | None:
    if start < 0:
        index, array = f"source index {start}", source
    elif position < 0:
        index, array = f"destination index {position}", target
    elif length < 0:
        return f"length {length} is negative"
    elif start + length > len(source.data):
        index, array = f"last source index {start + length}", source
    elif position + length > len(target.data):
        index, array = f"last destination index {position + length}", target
    else:
        return None
    return f"{index} out of bounds for {_kind(array)}[{len(array.data)}]"


def _element_problem(given: JavaClass, wanted: JavaClass) -> str:
    if given not in wanted.supertypes:
        return f"type mismatch: can not copy {given.java_name}[] into {wanted.java_name}[]"
    return (
        f"element type mismatch: can not cast one of the elements of {given.java_name}[] "
        f"to the type of the destination array, {wanted.java_name}"
    )


@natives.factory("identityHashCode(Ljava/lang/Object;)I", compiled=AsRoutine("native_identity_hash"))
def make_identity_hash(vm: Machine, method: Method) -> Function:
    identity_hash = vm.heap.identity_hash
    return lambda value: 0 if value is None else identity_hash(value)


@natives.factory("setIn0(Ljava/io/InputStream;)V", "setOut0(Ljava/io/PrintStream;)V", "setErr0(Ljava/io/PrintStream;)V")
def make_stream_setter(vm: Machine, method: Method) -> Function:
    """The three fields are final, so Java code cannot write them."""
    field = method.owner.field(method.name.removeprefix("set").removesuffix("0").lower())
    return lambda stream: setattr(field, "value", stream)


@natives.method("mapLibraryName(Ljava/lang/String;)Ljava/lang/String;")
def library_file_name(vm: Machine, name: str) -> str:
    return f"lib{name}.so"
