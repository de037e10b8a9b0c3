"""Filling in and resolving `java.lang.invoke.MemberName`, the library's reference to a field or method.

A resolved one has its `Field` or `Method` as `vm_peer`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.linking import link_class
from pyjava.vm.classes.members import Field, Method
from pyjava.vm.classes.resolution import INCOMPATIBLE, is_polymorphic, resolve_field, resolve_method
from pyjava.vm.classes.selection import select_special
from pyjava.vm.classfile.descriptors import source_signature
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_FINAL, ACC_PRIVATE, ACC_SYNTHETIC, ACC_VARARGS
from pyjava.vm.heap.strings import text_of
from pyjava.vm.invoke import kinds
from pyjava.vm.invoke.method_types import signature_of
from pyjava.vm.invoke.reflection import FIELD_MODIFIERS, METHOD_MODIFIERS, is_trusted_final

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject

# `MemberName.flags`, above the member's own modifiers.
IS_METHOD = 0x1_0000
IS_CONSTRUCTOR = 0x2_0000
IS_FIELD = 0x4_0000
CALLER_SENSITIVE = 0x10_0000
TRUSTED_FINAL = 0x20_0000
KIND_SHIFT = 24

_CALLER_SENSITIVE_ANNOTATION = "Ljdk/internal/reflect/CallerSensitive;"


def call_kind(referenced: JavaClass, method: Method, dispatches: bool) -> tuple[int, JavaClass]:
    """How a handle calls `method` when it is named through `referenced`, and the class that the handle reports."""
    owner = method.owner
    if method.is_static:
        return kinds.INVOKE_STATIC, owner
    if not dispatches or method.flags & (ACC_PRIVATE | ACC_FINAL) or owner.flags & ACC_FINAL or method.name == "<init>":
        return kinds.INVOKE_SPECIAL, owner
    if not owner.is_interface:
        return kinds.INVOKE_VIRTUAL, owner
    return (kinds.INVOKE_INTERFACE, owner) if referenced.is_interface else (kinds.INVOKE_VIRTUAL, referenced)


def fill_with_method(member: JavaObject, referenced: JavaClass, method: Method, dispatches: bool) -> None:
    kind, reported = call_kind(referenced, method, dispatches)
    flags = method.flags & METHOD_MODIFIERS | kind << KIND_SHIFT
    flags |= IS_CONSTRUCTOR if method.name == "<init>" else IS_METHOD
    if method.is_annotated(_CALLER_SENSITIVE_ANNOTATION):
        flags |= CALLER_SENSITIVE
    member.flags, member.clazz, member.vm_peer = flags, reported.mirror, method


def fill_with_field(member: JavaObject, field: Field, is_setter: bool) -> None:
    owner = field.owner
    kind = (kinds.GET_STATIC if field.is_static else kinds.GET_FIELD) + (kinds.PUT_FIELD - kinds.GET_FIELD) * is_setter
    flags = field.flags & FIELD_MODIFIERS | IS_FIELD | kind << KIND_SHIFT
    if is_trusted_final(field):
        flags |= TRUSTED_FINAL
    member.flags, member.clazz, member.vm_peer = flags, owner.mirror, field


def resolve_member(member: JavaObject, caller: JavaClass | None) -> bool:
    """Resolve what `member` names by class, name and type. False if no method handle can refer to it directly."""
    klass: JavaClass = member.clazz.vm_peer
    name, kind = text_of(member.name), member.flags >> KIND_SHIFT & 0xF
    if klass.is_primitive or name == "<clinit>":
        return False
    link_class(klass)
    descriptor = _descriptor_of(member.type)
    if member.flags & IS_FIELD:
        field = resolve_field(None, klass, name, descriptor)  # the library checks access to fields itself
        fill_with_field(member, field, kind in (kinds.PUT_FIELD, kinds.PUT_STATIC))
        return True
    if bool(member.flags & IS_CONSTRUCTOR) != (name == "<init>"):
        return False
    dispatches = kind in (kinds.INVOKE_VIRTUAL, kinds.INVOKE_INTERFACE)
    of_interface = kind == kinds.INVOKE_INTERFACE if dispatches else klass.is_interface
    method = resolve_method(caller, klass, name, descriptor, of_interface)
    if method.is_static != (kind == kinds.INVOKE_STATIC):
        complaint = "Expected static method" if not method.is_static else "Expected instance not static method"
        if kind == kinds.INVOKE_VIRTUAL:
            complaint = "Expecting non-static method"
        raise klass.vm.exceptions.new(
            INCOMPATIBLE,
            f"{complaint} '{source_signature(f'{klass.java_name}.{name}', descriptor)}'",
            supplier=method.owner,
            member=(name, descriptor),
        )
    if is_polymorphic(method):
        specialised = _specialise(method, descriptor)
        if specialised is None:
            return False
        method = specialised
    elif kind == kinds.INVOKE_SPECIAL and (caller or method.flags & ACC_ABSTRACT):
        method = select_special(caller or klass, klass, method)
    fill_with_method(member, klass, method, dispatches)
    return True


def _specialise(method: Method, descriptor: str) -> Method | None:
    """`invokeBasic` or `linkTo*` for one descriptor. The other polymorphic methods need an appendix."""
    from pyjava.vm.invoke.polymorphic import INTRINSICS, intrinsic

    if method.name not in INTRINSICS:
        return None
    flags = method.flags & ~ACC_VARARGS | ACC_FINAL | ACC_SYNTHETIC
    specialised = Method(method.pool, method.index, (flags, method.name, descriptor, b""))
    specialised.function = intrinsic(method.name, descriptor)
    return specialised


def _descriptor_of(member_type: JavaObject) -> str:
    """A MemberName's type is a MethodType, a Class or the descriptor itself."""
    type_name = member_type.vm_class.name
    if type_name == "java/lang/invoke/MethodType":
        return signature_of(member_type).descriptor
    return member_type.vm_peer.descriptor if type_name == "java/lang/Class" else text_of(member_type)  # type: ignore[arg-type]
