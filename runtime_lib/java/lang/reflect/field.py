"""java.lang.reflect.Field."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.invoke.reflection import field_of, raw_attribute

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/reflect/Field")


@natives.method("getTypeAnnotationBytes0()[B")
def type_annotations(vm: Machine, this: JavaObject) -> JavaArray | None:
    return raw_attribute(vm, field_of(this).attributes, "RuntimeVisibleTypeAnnotations")
