"""A class's kind, its supertypes, and the attributes that belong to it as a whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classfile.model import ACC_INTERFACE
from pyjava.vm.execution.machine_forms import AS_BYTECODE, AsRoutine
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.invoke.reflection import is_record, mirrors_of, raw_attribute

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/Class")
natives.keep("getSigners()[Ljava/lang/Object;", "setSigners([Ljava/lang/Object;)V")  # no field has the signers

natives.leaf("isArray()Z", compiled=AS_BYTECODE)(lambda this: this.vm_peer.component is not None)
natives.leaf("isInterface()Z", compiled=AS_BYTECODE)(lambda this: this.vm_peer.flags & ACC_INTERFACE != 0)
natives.leaf("isPrimitive()Z", compiled=AS_BYTECODE)(lambda this: this.vm_peer.is_primitive)
natives.leaf("isHidden()Z")(lambda this: this.vm_peer.is_hidden)
natives.leaf("isRecord0()Z")(lambda this: is_record(this.vm_peer))
natives.leaf("getModifiers()I", compiled=AS_BYTECODE)(lambda this: this.vm_peer.modifiers)
natives.leaf("getProtectionDomain0()Ljava/security/ProtectionDomain;")(
    lambda this: this.vm_peer.element.protection_domain
)


@natives.leaf("isInstance(Ljava/lang/Object;)Z", compiled=AsRoutine("native_is_instance"))
def is_instance(this: JavaObject, value: JavaObject | None) -> bool:
    return value is not None and this.vm_peer in value.vm_supertypes


@natives.method("isAssignableFrom(Ljava/lang/Class;)Z", compiled=AsRoutine("native_is_assignable_from"))
def is_assignable_from(vm: Machine, this: JavaObject, other: JavaClass) -> bool:
    return this.vm_peer in other.supertypes


@natives.leaf("getSuperclass()Ljava/lang/Class;", compiled=AsRoutine("native_get_superclass"))
def superclass(this: JavaObject) -> JavaObject | None:
    klass: JavaClass = this.vm_peer
    return klass.superclass.mirror if klass.superclass and not klass.flags & ACC_INTERFACE else None


@natives.method("getInterfaces0()[Ljava/lang/Class;")
def interfaces(vm: Machine, this: JavaClass) -> JavaArray:
    return mirrors_of(vm, this.interfaces)


@natives.method("getPermittedSubclasses0()[Ljava/lang/Class;")
def permitted_subclasses(vm: Machine, this: JavaClass) -> JavaArray | None:
    indices = this.attributes.get("PermittedSubclasses")
    return None if indices is None else mirrors_of(vm, resolvable_classes(this, indices))


def resolvable_classes(klass: JavaClass, indices: Iterable[int]) -> Iterator[JavaClass]:
    for index in indices:
        try:
            yield klass.pool.class_at(index)
        except Thrown as thrown:
            if thrown.is_a("java/lang/VirtualMachineError"):
                raise


@natives.method("getClassAccessFlagsRaw0()I")
def raw_access_flags(vm: Machine, this: JavaClass) -> int:
    return 0 if this.component else this.flags


@natives.method("getClassFileVersion0()I")
def class_file_version(vm: Machine, this: JavaClass) -> int:
    """The minor version, then the major one, in 32 bits."""
    if this.element.is_primitive:
        return vm.release.max_class_version
    file = this.element.pool.file
    return int.from_bytes(file.minor_version.to_bytes(2) + file.major_version.to_bytes(2), signed=True)


@natives.method("getGenericSignature0()Ljava/lang/String;")
def generic_signature(vm: Machine, this: JavaClass) -> str | None:
    return this.attributes.get("Signature")


@natives.method("getRawAnnotations()[B")
def annotations_of(vm: Machine, this: JavaClass) -> JavaArray | None:
    return raw_attribute(vm, this.attributes, "RuntimeVisibleAnnotations")


@natives.method("getRawTypeAnnotations()[B")
def type_annotations(vm: Machine, this: JavaClass) -> JavaArray | None:
    return raw_attribute(vm, this.attributes, "RuntimeVisibleTypeAnnotations")


@natives.method("getConstantPool()Ljdk/internal/reflect/ConstantPool;")
def constant_pool(vm: Machine, this: JavaClass) -> JavaObject | None:
    if this.component or this.is_primitive:
        return None
    pool = vm.objects.allocate("jdk/internal/reflect/ConstantPool")
    pool.constantPoolOop = this.mirror
    return pool


@natives.method("getSigners()[Ljava/lang/Object;")
def signers(vm: Machine, this: JavaClass) -> JavaArray | None:
    return this.signers and vm.objects.array_of(this.signers.vm_component, this.signers.data)


@natives.method("setSigners([Ljava/lang/Object;)V")
def set_signers(vm: Machine, this: JavaClass, given: JavaArray | None) -> None:
    if not this.component and not this.is_primitive:
        this.signers = given
