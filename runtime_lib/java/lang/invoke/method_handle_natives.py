"""What the library's method handles ask of the VM."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.classes.loading import load_type
from pyjava.vm.classes.members import Field
from pyjava.vm.classes.resolution import is_polymorphic
from pyjava.vm.heap.objects import JavaObject, Thrown
from pyjava.vm.heap.offsets import offset_of, static_base
from pyjava.vm.invoke.boxing import box
from pyjava.vm.invoke.kinds import INVOKE_INTERFACE, INVOKE_VIRTUAL
from pyjava.vm.invoke.member_names import IS_FIELD, KIND_SHIFT, fill_with_field, fill_with_method, resolve_member
from pyjava.vm.invoke.reflection import field_of, method_of

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/invoke/MethodHandleNatives")

_MEMBER = "Ljava/lang/invoke/MemberName;"
_UNCONDITIONAL_LOOKUP, _TRUSTED_LOOKUP = 0x20, -1


@natives.method(f"init({_MEMBER}Ljava/lang/Object;)V")
def fill_from_reflection(vm: Machine, member: JavaObject, reflected: JavaObject) -> None:
    if reflected.vm_class.name == "java/lang/reflect/Field":
        fill_with_field(member, field_of(reflected), is_setter=False)
    elif not is_polymorphic(method := method_of(reflected)):
        fill_with_method(member, method.owner, method, dispatches=True)


@natives.method(f"expand({_MEMBER})V")
def fill_in_name_and_type(vm: Machine, member: JavaObject) -> None:
    target = member.vm_peer
    if target is None:
        raise vm.exceptions.new("java/lang/InternalError", "nothing to expand")
    member.clazz = member.clazz or target.owner.mirror
    member.name = member.name or vm.strings.literal(target.name)
    if member.type is None:
        is_field = isinstance(target, Field)
        member.type = (
            load_type(target.owner.loader, target.descriptor).mirror if is_field else vm.strings.new(target.descriptor)
        )


@natives.method(f"resolve({_MEMBER}Ljava/lang/Class;IZ){_MEMBER}")
def resolve(
    vm: Machine, member: JavaObject, caller: JavaClass | None, lookup_modes: int, speculative: bool
) -> JavaObject | None:
    if member.vm_peer is not None:
        return member
    if member.clazz is None or member.name is None or member.type is None:
        raise vm.exceptions.new("java/lang/IllegalArgumentException", "nothing to resolve")
    # The library has checked access to the class. The public lookup stands for no class in particular,
    # so it imposes no loading constraints.
    is_public_lookup = lookup_modes != _TRUSTED_LOOKUP and lookup_modes & _UNCONDITIONAL_LOOKUP
    try:
        with vm.stack:
            if resolve_member(member, None if is_public_lookup else caller):
                return member
    except Thrown as thrown:
        if not speculative or not thrown.is_a("java/lang/LinkageError"):
            raise
    if speculative:
        return None
    if member.flags & IS_FIELD:
        raise vm.exceptions.new("java/lang/NoSuchFieldError", "field resolution failed")
    raise vm.exceptions.new("java/lang/NoSuchMethodError", "method resolution failed")


@natives.method(f"objectFieldOffset({_MEMBER})J", f"staticFieldOffset({_MEMBER})J")
def field_offset(vm: Machine, member: JavaObject) -> int:
    return offset_of(member.vm_peer)


@natives.method(f"staticFieldBase({_MEMBER})Ljava/lang/Object;")
def static_field_base(vm: Machine, member: JavaObject) -> JavaObject:
    return static_base(member.vm_peer)


@natives.method(f"getMemberVMInfo({_MEMBER})Ljava/lang/Object;")
def describe_for_assertions(vm: Machine, member: JavaObject) -> JavaObject:
    """A field's offset and class; or a method's place in a dispatch table, negative for none, and the member."""
    target = member.vm_peer
    if isinstance(target, Field):
        return vm.objects.array_of("java/lang/Object", [box(vm, offset_of(target), "J"), member.clazz])
    dispatches = member.flags >> KIND_SHIFT in (INVOKE_VIRTUAL, INVOKE_INTERFACE)
    return vm.objects.array_of("java/lang/Object", [box(vm, target.index if dispatches else -1, "J"), member])


@natives.leaf(
    "setCallSiteTargetNormal(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V",
    "setCallSiteTargetVolatile(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V",
)
def set_target(site: JavaObject, target: JavaObject) -> None:
    site.target = target


# No compiled code depends on a call site's target, and the VM has no copies of the library's constants to compare.
natives.constant(None, "clearCallSiteContext(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V")
natives.constant(0, "getNamedCon(I[Ljava/lang/Object;)I")
