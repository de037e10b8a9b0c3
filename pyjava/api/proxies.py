"""Java objects whose methods are Python's. Each is an instance of a hidden class of native methods."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary

from pyjava.api.callbacks import callback
from pyjava.api.kinds import INTERFACES
from pyjava.api.lookup import find_class
from pyjava.api.objects import JClass, python_name
from pyjava.api.results import facade_of
from pyjava.vm.classes.resolution import maximally_specific_methods
from pyjava.vm.classfile.descriptors import split_method_descriptor
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_BRIDGE, ACC_FINAL, ACC_NATIVE, ACC_PUBLIC, ACC_STATIC
from pyjava.vm.invoke.assembler import ClassAssembler

if TYPE_CHECKING:
    from pyjava.api.makers import Convert
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

PythonClass = TypeVar("PythonClass", bound=type)

_target_of = attrgetter("target.vm_peer")


def _hash(target: object) -> int:
    return (hash(target) if isinstance(target, Hashable) else id(target) >> 4) & 0x7FFFFFFF


# So two proxies for one Python object are equal, and a listener that was added can be removed.
_OBJECT_METHODS: dict[str, Callable[..., Any]] = {
    "equals(Ljava/lang/Object;)Z": lambda target, other: target is other or target == other,
    "hashCode()I": _hash,
    "toString()Ljava/lang/String;": str,
}


def implements(*interfaces: str | JClass) -> Callable[[PythonClass], PythonClass]:
    """A class decorator: Java takes the instances wherever it takes one of these interfaces, or an Object.

    Given by name, the interfaces are looked up in each VM that an instance is passed to.
    """

    def declare(python_class: PythonClass) -> PythonClass:
        if isinstance(python_class, JClass):
            raise TypeError(f"{python_class.__name__} extends a Java class, so its interfaces go among its bases")
        setattr(python_class, INTERFACES, (*getattr(python_class, INTERFACES, ()), *interfaces))
        return python_class

    return declare


def _methods_of(interfaces: list[JavaClass]) -> dict[str, Method]:
    """The instance methods of these interfaces that Object lacks, by signature, as each inherits them."""
    found: dict[str, Method] = {}
    for interface in interfaces:
        for owner in (interface, *interface.superinterfaces()):
            for signature, method in owner.methods.items():
                if method.flags & (ACC_PUBLIC | ACC_STATIC) == ACC_PUBLIC and signature not in _OBJECT_METHODS:
                    inherited = interface.methods.get(signature) or maximally_specific_methods(interface, signature)[0]
                    found.setdefault(signature, inherited)
    return found


def functional_method(klass: JavaClass) -> Method | None:
    """JLS 9.8. Abstract methods that differ only in their types count as one."""
    abstract = (
        [each for each in _methods_of([klass]).values() if each.flags & ACC_ABSTRACT] if klass.is_interface else []
    )
    return abstract[0] if len({(each.name, arity_of(each)) for each in abstract}) == 1 else None


def arity_of(method: Method) -> int:
    return len(split_method_descriptor(method.descriptor)[0])


def function_proxy(target: JavaClass, arities: range | None) -> Convert | None:
    method = functional_method(target)
    if method is None or (arities is not None and arity_of(method) not in arities):
        return None
    return lambda function: new_proxy([target], function, is_function=True)


def declared_proxy(python_class: type, target: JavaClass) -> Convert | None:
    interfaces = [find_class(target.vm, each) for each in getattr(python_class, INTERFACES)]
    if not any(target in each.supertypes for each in interfaces):
        return None
    return lambda instance: new_proxy(interfaces, instance, is_function=False)


class _ProxyClasses:
    def __init__(self, vm: Machine) -> None:
        self.by_python_class: WeakKeyDictionary[type, dict[Any, JavaClass]] = WeakKeyDictionary()


def new_proxy(interfaces: list[JavaClass], target: Any, is_function: bool) -> JavaObject:
    vm = interfaces[0].vm
    known = vm.state(_ProxyClasses).by_python_class.setdefault(object if is_function else type(target), {})
    key = (*interfaces, frozenset(() if is_function else getattr(target, "__dict__", ())))  # as these may be methods
    if key not in known:
        known[key] = _define(list(dict.fromkeys(interfaces)), None if is_function else target)
    proxy = vm.objects.allocate(known[key])
    proxy.target = vm.objects.opaque(target)
    return proxy


def _define(interfaces: list[JavaClass], example: Any) -> JavaClass:
    """With no `example`, the target is a function that serves for every abstract method."""
    vm = interfaces[0].vm
    if strays := [each.java_name for each in interfaces if not each.is_interface]:
        raise TypeError(f"{strays[0]} is a class: extend it with a `class` statement")
    finders: dict[str, Callable[[JavaObject], Any]] = {}
    for signature, method in _methods_of(interfaces).items():
        name = python_name(method.name)
        if example is None:
            finders |= {signature: _target_of} if method.flags & ACC_ABSTRACT else {}
        elif hasattr(example, name) and not method.flags & ACC_BRIDGE:
            finders[signature] = attrgetter(f"target.vm_peer.{name}")
        elif method.flags & ACC_ABSTRACT:
            raise TypeError(f"{type(example).__name__} lacks the method {name} of {method.owner.java_name}")
    for signature, default in _OBJECT_METHODS.items():
        name = signature.partition("(")[0]
        own = attrgetter(f"target.vm_peer.{name}")
        finders[signature] = own if example is not None and hasattr(example, name) else _bound(default)

    assembler = ClassAssembler(host_among(interfaces), interfaces)
    assembler.add_field(ACC_FINAL, "target", "Ljava/lang/Object;")
    for signature in finders:
        name, parenthesis, rest = signature.partition("(")
        assembler.add_method(ACC_PUBLIC | ACC_NATIVE, name, parenthesis + rest)
    klass = assembler.define("$$Python")
    for signature, method in klass.methods.items():
        method.function = callback(method, finders[signature])
        vm.execution.replaced_methods.add(method)
    facade_of(klass)._from_java = staticmethod(_target_of)
    return klass


def host_among(supertypes: list[JavaClass]) -> JavaClass:
    """The loader that is furthest from the boot loader is the likeliest to see them all."""
    return max(supertypes, key=lambda each: (each.loader.serial, not each.flags & ACC_PUBLIC))


def _bound(function: Callable[..., Any]) -> Callable[[JavaObject], Any]:
    return lambda proxy: partial(function, _target_of(proxy))
