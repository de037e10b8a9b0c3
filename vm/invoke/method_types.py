"""Method types (JVMS 5.4.3.5), as classes and as `java.lang.invoke.MethodType` objects."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.access import check_class_access
from pyjava.vm.classes.loading import load_type
from pyjava.vm.classfile.descriptors import split_method_descriptor

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject

NATIVES = "java/lang/invoke/MethodHandleNatives"
_FIND_TYPE = "findMethodHandleType(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;"


class Signature:
    """A method descriptor with its classes resolved."""

    __slots__ = ("parameters", "result")

    def __init__(self, parameters: list[JavaClass], result: JavaClass) -> None:
        self.parameters = parameters
        self.result = result

    @property
    def descriptor(self) -> str:
        return f"({''.join([each.descriptor for each in self.parameters])}){self.result.descriptor}"


def resolve_type(accessor: JavaClass, descriptor: str) -> JavaClass:
    klass = load_type(accessor.loader, descriptor, "resolution")
    if not klass.is_primitive:
        check_class_access(accessor, klass)
    return klass


def resolve_signature(accessor: JavaClass, descriptor: str) -> Signature:
    parameters, result = split_method_descriptor(descriptor)
    return Signature([resolve_type(accessor, each) for each in parameters], resolve_type(accessor, result))


def resolve_method_type(accessor: JavaClass, descriptor: str) -> JavaObject:
    vm, signature = accessor.vm, resolve_signature(accessor, descriptor)
    parameters = vm.objects.array_of("java/lang/Class", [each.mirror for each in signature.parameters])
    method_type: JavaObject = vm.calls.static(NATIVES, _FIND_TYPE, signature.result.mirror, parameters)
    return method_type


def signature_of(method_type: JavaObject) -> Signature:
    return Signature([mirror.vm_peer for mirror in method_type.ptypes.data], method_type.rtype.vm_peer)
