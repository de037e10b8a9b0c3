"""Python classes that extend Java classes. Each stands on a hidden Java class, whose overrides are native methods."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from inspect import unwrap
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from pyjava.api.callbacks import callback
from pyjava.api.facades import create_base_facade, inherited_types
from pyjava.api.kinds import arities_of
from pyjava.api.lookup import find_class
from pyjava.api.objects import JClass, JException, JObject, PlainObject, python_name
from pyjava.api.proxies import arity_of, host_among
from pyjava.api.results import from_java, wrap
from pyjava.vm.classes.resolution import maximally_specific_methods
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_BRIDGE, ACC_FINAL, ACC_NATIVE, ACC_PROTECTED, ACC_PUBLIC
from pyjava.vm.heap.strings import text_of
from pyjava.vm.invoke.assembler import ClassAssembler

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

_PEER = "pythonPeer"  # the field that leads from the Java object to the Python one
_ONLY_FOR_THE_COMPILER = ("java/lang/Enum", "java/lang/Record")


class Subclass(JClass):
    """The type of such a class."""

    _overridden: dict[Method, Method]  # for each native method, the one that `super()` reaches
    _unimplemented: list[Method]
    _construct_base: Callable[..., Any]

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> JClass:
        return extend(name, bases, namespace, **options)

    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        if cls._unimplemented:
            raise TypeError(f"{cls.__name__} is abstract: it lacks {cls._unimplemented[0].source_signature}")
        instance = type.__call__(cls, *arguments, **options)
        instance._java  # noqa: B018 - this constructs it, if nothing has
        return instance

    def __subclasscheck__(cls, other: type) -> bool:
        return type.__subclasscheck__(cls, other)

    def __setattr__(cls, name: str, value: Any) -> None:
        inherited = next((vars(each)[name] for each in cls.__mro__ if name in vars(each)), None)
        if inherited is not None and hasattr(inherited, "assign_static"):
            inherited.assign_static(value)
        else:
            type.__setattr__(cls, name, value)

    __repr__ = type.__repr__


def extend(name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> JClass:
    """What a `class` statement does that has a Java class or interface among its bases."""
    first = next(each for each in bases if isinstance(each, JClass))
    return first._gate.run(_extend, first._class.vm, name, bases, namespace, options)


def _extend(
    vm: Machine, name: str, bases: tuple[type, ...], namespace: dict[str, Any], options: dict[str, Any]
) -> JClass:
    superclass, interfaces = _supertypes(vm, name, [each for each in bases if isinstance(each, JClass)])
    python_class = type.__new__(Subclass, name, _python_bases(bases, superclass), namespace, **options)
    overridden, unimplemented = _overrides(python_class, superclass, interfaces)
    assembler = ClassAssembler(host_among([superclass, *interfaces]), interfaces, superclass)
    assembler.add_field(ACC_FINAL, _PEER, "Ljava/lang/Object;")
    for method in overridden:
        assembler.add_method(ACC_PUBLIC | ACC_NATIVE, method.name, method.descriptor)
    klass = assembler.define(f"$${name}")
    for method in klass.methods.values():
        method.function = callback(method, _finder(python_name(method.name)))
        vm.execution.replaced_methods.add(method)
    python_class._class, python_class._unimplemented = klass, unimplemented
    python_class._overridden = {klass.methods[each.signature]: each for each in overridden}
    python_class._from_java = python_class._wrap = staticmethod(_peer_of)
    python_class._mirror = staticmethod(lambda: python_class._gate.run(wrap, klass.mirror))
    klass.facade = python_class
    return python_class


def _supertypes(vm: Machine, name: str, bases: list[JClass]) -> tuple[JavaClass, list[JavaClass]]:
    """The Java class to extend, and the interfaces. A base that is Python's contributes its own."""
    found: list[JavaClass] = []
    for base in bases:
        klass = find_class(vm, base)
        found += [klass.superclass or klass, *klass.interfaces] if isinstance(base, Subclass) else [klass]
    for klass in found:
        is_sealed = "PermittedSubclasses" in klass.attributes
        if is_sealed or klass.flags & ACC_FINAL or klass.name in _ONLY_FOR_THE_COMPILER or klass.component:
            raise TypeError(f"{name} cannot extend {klass.java_name}, which is {'sealed' if is_sealed else 'final'}")
    classes = [each for each in found if not each.is_interface] or [vm.classes.boot_class("java/lang/Object")]
    superclass = max(classes, key=lambda each: len(each.supertypes))
    if strays := [each for each in classes if each not in superclass.supertypes]:
        raise TypeError(f"{name} cannot extend both {superclass.java_name} and {strays[0].java_name}")
    return superclass, [each for each in dict.fromkeys(found) if each.is_interface]


def _python_bases(bases: tuple[type, ...], superclass: JavaClass) -> tuple[type, ...]:
    """The superclass's facade gives way to one that also has the protected members."""
    java_side = [each for each in bases if isinstance(each, JClass) and not isinstance(each, Subclass)]
    listed = [each for each in bases if each not in java_side or each._class.is_interface]
    if not any(isinstance(each, Subclass) and each._class.superclass is superclass for each in bases):
        base = create_base_facade(superclass, {"_java": _Unconstructed(), "_construct_java": _construct_java})
        listed.insert(bases.index(java_side[0]), base)
    if any(issubclass(each, JException) for each in listed):  # whose layout no other Java object's fits
        listed = [each for each in listed if not issubclass(each, PlainObject)]
    return tuple(listed)


def _overrides(
    python_class: type, superclass: JavaClass, interfaces: list[JavaClass]
) -> tuple[list[Method], list[Method]]:
    """The methods that the Python class overrides, and the abstract ones that it does not."""
    overridden, unimplemented = [], []
    for method in _inherited(superclass, interfaces):
        if not _defines(python_class, method):
            unimplemented += [method] * bool(method.flags & ACC_ABSTRACT)
        elif method.flags & ACC_FINAL:
            raise TypeError(f"{python_class.__name__} cannot override the final method {method.source_signature}")
        else:
            overridden.append(method)
    return overridden, unimplemented


def _inherited(superclass: JavaClass, interfaces: list[JavaClass]) -> Iterator[Method]:
    """For each signature, what a class with these supertypes and no method of its own would run."""
    supertypes = [superclass, *interfaces]
    owners = [owner for each in supertypes for owner in inherited_types(each)]
    methods = [each for owner in owners for each in owner.methods.values() if each.name[0] != "<"]
    nearest: dict[str, Method] = {}
    for method in methods:
        if method.flags & (ACC_PUBLIC | ACC_PROTECTED) and not method.is_static and not _forwards(method):
            nearest.setdefault(method.signature, method)
    forwarded = {each.signature for each in methods if _forwards(each)}
    for signature, method in nearest.items():
        if method.owner.is_interface:
            found = [each for root in supertypes for each in _declared_or_inherited(root, signature)]
            method = max(found, key=lambda each: (len(each.owner.supertypes), not each.flags & ACC_ABSTRACT))
        if signature not in forwarded:
            yield method


def _declared_or_inherited(klass: JavaClass, signature: str) -> list[Method]:
    return [klass.methods[signature]] if signature in klass.methods else maximally_specific_methods(klass, signature)


def _forwards(method: Method) -> bool:
    """Whether it is a bridge to narrower types, and not one that only makes an inherited method public."""
    if not method.flags & ACC_BRIDGE:
        return False
    above = (each.methods.get(method.signature) for each in method.owner.superclasses() if not each.flags & ACC_PUBLIC)
    return not any(each and not each.flags & (ACC_BRIDGE | ACC_ABSTRACT) for each in above)


def _defines(python_class: type, method: Method) -> bool:
    """Whether Python code comes first for the method's name, and takes its number of arguments."""
    name = python_name(method.name)
    owner = next((each for each in python_class.__mro__ if name in vars(each)), JObject)
    if issubclass(owner, JObject) and not isinstance(owner, Subclass):
        return False
    member = vars(owner)[name]
    arities = arities_of(function := unwrap(member))
    receivers = int(not isinstance(member, staticmethod))
    return callable(function) and (arities is None or receivers + arity_of(method) in arities)


def _finder(name: str) -> Callable[[JavaObject], Any]:
    method_of = attrgetter(name)
    return lambda this: method_of(_peer_of(this))


def _peer_of(value: JavaObject) -> Any:
    peer = getattr(value, _PEER).vm_peer
    if peer._java is not value:  # `Object.clone` has copied the field
        original, peer = peer, peer.__new__(peer.__class__)
        vars(peer).update(vars(original))
        _pair(peer, value)
    return peer


def _pair(instance: Any, value: JavaObject) -> None:
    vars(instance)["_java"] = value
    setattr(value, _PEER, value.vm_class.vm.objects.opaque(instance))


def _construct_java(instance: Any, *arguments: Any) -> None:
    """Run a constructor of the superclass. The two objects are paired first, since it may call an override."""
    if "_java" in vars(instance):
        raise TypeError(f"{type(instance).__name__} must call super().__init__ once, before it uses its Java side")
    instance._gate.run(lambda: _pair(instance, instance._class.vm.objects.allocate(instance._class)))
    type(instance)._construct_base(instance, *arguments)
    if isinstance(instance, JException):
        message, cause = instance._java.detailMessage, instance._java.cause
        if cause is not instance._java:  # which stands for none yet
            instance.__cause__ = instance._java_cause = instance._gate.run(from_java, cause)
        instance.args = (text_of(message),) if message else ()


class _Unconstructed:
    """Stands for the Java object until there is one. As in Java, the constructor with no parameters is implied."""

    def __get__(self, instance: Any, owner: type) -> Any:
        if instance is None:
            return self
        _construct_java(instance)
        return instance._java
