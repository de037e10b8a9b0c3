"""Reading and writing fields."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.classes.resolution import look_up_field
from pyjava.vm.invoke.reflection import field_of, reflect_field
from pyjava.vm.native.jni.ids import FieldId, id_of
from pyjava.vm.native.jni.prototypes import VALUES, c_type, jni

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.native.environment import Environment

_WORDS = [word for word in VALUES if word != "Boolean"]  # of a boolean, only the lowest bit is stored


@jni("jfieldID GetFieldID(jclass, utf, utf)")
def field_id(env: Environment, klass: JavaClass, name: str, descriptor: str) -> FieldId:
    initialise_class(klass, "native code")
    for each in klass.superclasses():
        if (field := each.fields.get((name, descriptor))) and not field.is_static:
            return id_of(env, FieldId, field)
    raise env.vm.exceptions.new("java/lang/NoSuchFieldError", f"{klass.java_name}.{name} {descriptor}")


@jni("jfieldID GetStaticFieldID(jclass, utf, utf)")
def static_field_id(env: Environment, klass: JavaClass, name: str, descriptor: str) -> FieldId:
    initialise_class(klass, "native code")
    if (field := look_up_field(klass, (name, descriptor))) and field.is_static:
        return id_of(env, FieldId, field)
    raise env.vm.exceptions.new("java/lang/NoSuchFieldError", name)


@jni("jfieldID FromReflectedField(jobject)")
def from_reflected(env: Environment, reflected: JavaObject) -> FieldId:
    field = field_of(reflected)
    initialise_class(field.owner, "native code")
    return id_of(env, FieldId, field)


@jni("jobject ToReflectedField(jclass, jfieldID, jboolean)")
def to_reflected(env: Environment, klass: JavaClass, accessed: FieldId, is_static: int) -> JavaObject:
    return reflect_field(accessed.field)


@jni(*[f"{c_type(word)} Get{word}Field(jobject, jfieldID)" for word in VALUES])
def get_field(env: Environment, holder: JavaObject, accessed: FieldId) -> Any:
    return getattr(holder, accessed.field.slot)


@jni(*[f"void Set{word}Field(jobject, jfieldID, {c_type(word)})" for word in _WORDS])
def set_field(env: Environment, holder: JavaObject, accessed: FieldId, value: Any) -> None:
    setattr(holder, accessed.field.slot, value)


@jni("void SetBooleanField(jobject, jfieldID, jboolean)")
def set_boolean(env: Environment, holder: JavaObject, accessed: FieldId, value: int) -> None:
    set_field(env, holder, accessed, value & 1)


@jni(*[f"{c_type(word)} GetStatic{word}Field(handle, jfieldID)" for word in VALUES])
def get_static(env: Environment, klass: int, accessed: FieldId) -> Any:
    return accessed.field.value


@jni(*[f"void SetStatic{word}Field(handle, jfieldID, {c_type(word)})" for word in _WORDS])
def set_static(env: Environment, klass: int, accessed: FieldId, value: Any) -> None:
    accessed.field.value = value


@jni("void SetStaticBooleanField(handle, jfieldID, jboolean)")
def set_static_boolean(env: Environment, klass: int, accessed: FieldId, value: int) -> None:
    accessed.field.value = value & 1
