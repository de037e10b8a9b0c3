"""Core reflection's view of fields and methods, and calls through it. An object's `slot` is its member's position."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.classes.loading import load_class, load_type
from pyjava.vm.classes.selection import select_method
from pyjava.vm.classfile.descriptors import split_method_descriptor
from pyjava.vm.classfile.model import ACC_FINAL
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.invoke.boxing import box, unbox

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field, Method
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

FIELD_MODIFIERS = 0x50DF  # the flags of JVMS table 4.5-A
METHOD_MODIFIERS = 0x1DFF  # the flags of JVMS table 4.6-A
_ILLEGAL_ARGUMENT = "java/lang/IllegalArgumentException"


def method_of(reflected: JavaObject) -> Method:
    """The method behind a Method or Constructor object."""
    klass: JavaClass = reflected.clazz.vm_peer
    return next(islice(klass.methods.values(), reflected.slot, None))


def field_of(reflected: JavaObject) -> Field:
    klass: JavaClass = reflected.clazz.vm_peer
    return next(islice(klass.fields.values(), reflected.slot, None))


def reflect_method(method: Method) -> JavaObject:
    """A new Method object, or a Constructor for `<init>`. This loads the classes in its signature."""
    owner, attributes = method.owner, method.attributes
    vm, is_constructor = owner.vm, method.name == "<init>"
    parameters, result = split_method_descriptor(method.descriptor)
    reflected = vm.objects.allocate("java/lang/reflect/Constructor" if is_constructor else "java/lang/reflect/Method")
    reflected.parameterTypes = mirrors_of(vm, [load_type(owner.loader, each) for each in parameters])
    if not is_constructor:
        reflected.name = vm.strings.literal(method.name)
        reflected.returnType = load_type(owner.loader, result).mirror
        reflected.annotationDefault = raw_attribute(vm, attributes, "AnnotationDefault")
    thrown = [
        load_class(owner.loader, method.pool.entries[index][1], "reflection")
        for index in attributes.get("Exceptions", ())
    ]
    reflected.exceptionTypes = mirrors_of(vm, thrown)
    reflected.clazz = owner.mirror
    reflected.slot = method.slot
    reflected.modifiers = method.flags & METHOD_MODIFIERS
    reflected.parameterAnnotations = raw_attribute(vm, attributes, "RuntimeVisibleParameterAnnotations")
    attach_signature_and_annotations(vm, reflected, attributes)
    return reflected


def reflect_field(field: Field) -> JavaObject:
    owner, vm = field.owner, field.owner.vm
    reflected = vm.objects.allocate("java/lang/reflect/Field")
    reflected.clazz = owner.mirror
    reflected.slot = field.index
    reflected.name = vm.strings.literal(field.name)
    reflected.type = load_type(owner.loader, field.descriptor).mirror
    reflected.modifiers = field.flags & FIELD_MODIFIERS
    reflected.trustedFinal = int(is_trusted_final(field))
    attach_signature_and_annotations(vm, reflected, field.attributes)
    return reflected


def is_trusted_final(field: Field) -> bool:
    """Whether not even `setAccessible` lets reflection write it."""
    return bool(field.flags & ACC_FINAL) and (field.is_static or field.owner.is_hidden or is_record(field.owner))


def is_record(klass: JavaClass) -> bool:
    extends_record = klass.superclass is not None and klass.superclass.name == "java/lang/Record"
    return extends_record and bool(klass.flags & ACC_FINAL) and "Record" in klass.attributes


def attach_signature_and_annotations(vm: Machine, reflected: JavaObject, attributes: dict[str, Any]) -> None:
    if "Signature" in attributes:
        reflected.signature = vm.strings.literal(attributes["Signature"])
    reflected.annotations = raw_attribute(vm, attributes, "RuntimeVisibleAnnotations")


def raw_attribute(vm: Machine, attributes: dict[str, Any], name: str) -> JavaArray | None:
    """The library parses annotations itself."""
    return vm.objects.byte_array(attributes[name]) if name in attributes else None


def mirrors_of(vm: Machine, classes: Iterable[JavaClass]) -> JavaArray:
    return vm.objects.array_of("java/lang/Class", [klass.mirror for klass in classes])


def invoke_reflected(vm: Machine, reflected: JavaObject, receiver: JavaObject | None, boxed: JavaArray | None) -> Any:
    """`Method.invoke`, after the library has checked access."""
    method = method_of(reflected)
    initialise_class(method.owner, "reflection")
    if method.is_static:
        result = _call(vm, method, _arguments(vm, reflected, boxed))
    elif receiver is None:
        raise vm.exceptions.new("java/lang/NullPointerException")
    elif method.owner not in receiver.vm_supertypes:
        raise vm.exceptions.new(_ILLEGAL_ARGUMENT, "object is not an instance of declaring class")
    else:
        result = _call(vm, method, [receiver, *_arguments(vm, reflected, boxed)], receiver.vm_class)
    return box(vm, result, split_method_descriptor(method.descriptor)[1])


def construct_reflected(vm: Machine, reflected: JavaObject, boxed: JavaArray | None) -> JavaObject:
    """`Constructor.newInstance`, after the library has checked access."""
    constructor = method_of(reflected)
    klass = constructor.owner
    initialise_class(klass, "reflection")
    if klass.is_abstract:
        raise vm.exceptions.new("java/lang/InstantiationException", klass.java_name)
    created = vm.objects.allocate(klass)
    _call(vm, constructor, [created, *_arguments(vm, reflected, boxed)])
    return created


def _arguments(vm: Machine, reflected: JavaObject, boxed: JavaArray | None) -> list[Any]:
    types, given = reflected.parameterTypes.data, boxed.data if boxed else []
    if len(given) != len(types):
        counts = f": {len(given)} expected: {len(types)}" if vm.release.argument_count_message_is_detailed else ""
        raise vm.exceptions.new(_ILLEGAL_ARGUMENT, "wrong number of arguments" + counts)
    arguments = []
    for mirror, value in zip(types, given, strict=True):
        expected = mirror.vm_peer
        if expected.is_primitive:
            arguments.append(unbox(vm, value, expected.descriptor))
        elif value is None or expected in value.vm_supertypes:
            arguments.append(value)
        else:
            raise vm.exceptions.new(_ILLEGAL_ARGUMENT, "argument type mismatch")
    return arguments


def _call(vm: Machine, method: Method, arguments: list[Any], receiver_class: JavaClass | None = None) -> Any:
    try:
        return vm.calls.exact(select_method(receiver_class, method) if receiver_class else method, *arguments)
    except Thrown as thrown:
        cause = thrown.throwable
    raise Thrown(vm.objects.new("java/lang/reflect/InvocationTargetException", "(Ljava/lang/Throwable;)V", cause))
