"""Nested classes (JVMS 4.7.6 and 4.7.7) and nests (JVMS 4.7.28 and 4.7.29)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.java.lang.class_.hierarchy import resolvable_classes
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classes.access import nest_host_of
from pyjava.vm.invoke.reflection import mirrors_of

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaArray, JavaString
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/Class")


@natives.method("getDeclaredClasses0()[Ljava/lang/Class;")
def declared_classes(vm: Machine, this: JavaClass) -> JavaArray:
    members = []
    for inner, outer, _, _ in this.attributes.get("InnerClasses", ()):
        if outer and _denotes(this, outer, this):
            members.append(this.pool.class_at(inner))
            _check_agreement(this, members[-1], is_member=True)
    return mirrors_of(vm, members)


@natives.method("getDeclaringClass0()Ljava/lang/Class;")
def declaring_class(vm: Machine, this: JavaClass) -> JavaClass | None:
    entry = None if this.is_hidden else this.inner_class_entry()
    if entry is None:
        return None
    index = entry[1] or this.attributes.get("EnclosingMethod", (0,))[0]
    if not index:
        return None
    outer = this.pool.class_at(index)
    _check_agreement(outer, this, is_member=bool(entry[1]))
    return outer if entry[1] else None


def _denotes(klass: JavaClass, index: int, other: JavaClass) -> bool:
    """Names are compared first, so that no unrelated class is loaded."""
    return klass.pool.entries[index][1] == other.name and klass.pool.class_at(index) is other


def _check_agreement(outer: JavaClass, inner: JavaClass, is_member: bool) -> None:
    for inner_index, outer_index, _, _ in outer.attributes.get("InnerClasses", ()):
        is_listed_here = outer_index and _denotes(outer, outer_index, outer) if is_member else not outer_index
        if is_listed_here and _denotes(outer, inner_index, inner):
            return
    message = f"{outer.java_name} and {inner.java_name} disagree on InnerClasses attribute"
    raise outer.vm.exceptions.new("java/lang/IncompatibleClassChangeError", message, supplier=outer, user=inner)


@natives.method("getSimpleBinaryName0()Ljava/lang/String;")
def simple_binary_name(vm: Machine, this: JavaClass) -> JavaString | None:
    entry = None if this.is_hidden else this.inner_class_entry()
    return vm.strings.literal(entry[2]) if entry and entry[2] is not None else None


@natives.method("getEnclosingMethod0()[Ljava/lang/Object;")
def enclosing_method(vm: Machine, this: JavaClass) -> JavaArray | None:
    """The class, then the method's name and descriptor, which are null within an initialiser."""
    if "EnclosingMethod" not in this.attributes:
        return None
    class_index, method_index = this.attributes["EnclosingMethod"]
    method = map(vm.strings.new, this.pool.entries[method_index][1:]) if method_index else (None, None)
    return vm.objects.array_of("java/lang/Object", [this.pool.class_at(class_index).mirror, *method])


@natives.method("getNestHost0()Ljava/lang/Class;")
def nest_host(vm: Machine, this: JavaClass) -> JavaClass:
    return nest_host_of(this)


@natives.method("getNestMembers0()[Ljava/lang/Class;")
def nest_members(vm: Machine, this: JavaClass) -> JavaArray:
    host = nest_host_of(this)
    listed = resolvable_classes(host, () if host.is_hidden else host.attributes.get("NestMembers", ()))
    return mirrors_of(vm, [host, *(member for member in listed if nest_host_of(member) is host)])
