"""java.lang.reflect.Executable."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classfile.model import UTF8
from pyjava.vm.invoke.reflection import method_of, raw_attribute

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/reflect/Executable")


@natives.method("getParameters0()[Ljava/lang/reflect/Parameter;")
def parameters(vm: Machine, this: JavaObject) -> JavaArray | None:
    method = method_of(this)
    declared = method.attributes.get("MethodParameters")
    if declared is None:
        return None
    reflected = []
    for index, (name_index, flags) in enumerate(declared):
        parameter = vm.objects.allocate("java/lang/reflect/Parameter")
        parameter.name = vm.strings.new(_name_at(method, name_index)) if name_index else None
        parameter.modifiers, parameter.executable, parameter.index = flags, this, index
        reflected.append(parameter)
    return vm.objects.array_of("java/lang/reflect/Parameter", reflected)


def _name_at(method: Method, index: int) -> str:
    """Loading a class does not check this attribute (JVMS 4.8)."""
    vm, entries = method.owner.vm, method.pool.entries
    if index >= len(entries):
        raise vm.exceptions.new("java/lang/IllegalArgumentException", "Constant pool index out of bounds")
    if entries[index][0] != UTF8:
        raise vm.exceptions.new("java/lang/IllegalArgumentException", "Wrong type at constant pool index")
    return entries[index][1]  # type: ignore[no-any-return]


@natives.method("getTypeAnnotationBytes0()[B")
def type_annotations(vm: Machine, this: JavaObject) -> JavaArray | None:
    return raw_attribute(vm, method_of(this).attributes, "RuntimeVisibleTypeAnnotations")
