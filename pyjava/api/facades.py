"""Making the Python class that stands for a Java class."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from pyjava.api.calls import function_for
from pyjava.api.conversion import Converter, array_from
from pyjava.api.gate import Gate
from pyjava.api.makers import Makers
from pyjava.api.objects import JClass, JException, PlainObject, python_name
from pyjava.api.overloads import Overload
from pyjava.api.protocols import protocols_of
from pyjava.api.results import VALUE_READERS, exception_for, facade_of, from_java
from pyjava.vm.classes.loading import load_class, load_type
from pyjava.vm.classfile.descriptors import source_name
from pyjava.vm.classfile.model import ACC_FINAL, ACC_PROTECTED, ACC_PUBLIC, ACC_SYNTHETIC
from pyjava.vm.host.locks import lazy_property

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field, Method
    from pyjava.vm.heap.objects import JavaObject

_THROWABLE = "java/lang/Throwable"


def create_facade(klass: JavaClass) -> JClass:
    """This runs no Java code and loads no class."""
    gate, name = klass.vm.state(Gate), source_name(klass.descriptor)
    package, _, simple_name = name.rpartition(".")
    constructors = constructors_of(klass)
    namespace = {
        **members_of(gate, klass),
        "__slots__": (),
        "__init__": _initialise_base,
        "_extend": staticmethod(klass.vm.state(Makers).subclass),
        "__module__": package or "builtins",  # which tracebacks leave out
        "__doc__": "\n".join([f"The Java type {name}.", "", *sorted(map(str, constructors))]),
        "_class": klass,
        "_gate": gate,
        "_construct": staticmethod(constructor_for(gate, klass, constructors)),
        "_mirror": staticmethod(partial(gate.run, from_java, klass.mirror)),
    }
    is_throwable = klass.vm.classes.boot_class(_THROWABLE) in klass.supertypes
    if is_throwable:  # `except` goes by Python's own inheritance
        bases = (JException,) if klass.name == _THROWABLE else (facade_of(klass.superclass or klass),)
        bases += (IndexError,) * (klass.name == "java/lang/IndexOutOfBoundsException")  # type: ignore[assignment]
    facade = JClass(ascii(simple_name)[1:-1], bases if is_throwable else (*protocols_of(klass), PlainObject), namespace)

    def wrap(value: JavaObject) -> Any:
        wrapper: Any = object.__new__(facade)  # type: ignore[arg-type]
        wrapper._java = value
        return wrapper

    facade._wrap = staticmethod(exception_for if is_throwable else wrap)
    facade._from_java = staticmethod(VALUE_READERS.get(klass.name, facade._wrap))
    return facade


def create_base_facade(klass: JavaClass, more: dict[str, Any]) -> JClass:
    """The class as a subclass sees it: with its protected members, and constructors that take the new instance."""
    gate, facade, access = klass.vm.state(Gate), facade_of(klass), ACC_PUBLIC | ACC_PROTECTED
    constructors = [Overload(each.method, klass) for each in constructors_of(klass, access)]
    if not constructors:
        raise TypeError(f"{klass.java_name} cannot be extended: it has no public or protected constructor")
    namespace = {
        **members_of(gate, klass, access),
        **more,
        "__module__": facade.__module__,
        "_class": klass,
        "_construct_base": staticmethod(function_for(gate, constructors, klass.java_name)),
    }
    return JClass(facade.__name__, (facade,), namespace)


def _initialise_base(instance: Any, *arguments: Any) -> None:
    """Only a Python subclass calls `__init__`."""
    instance._construct_java(*arguments)


def constructors_of(klass: JavaClass, access: int = ACC_PUBLIC) -> list[Overload]:
    return [
        Overload(each, None) for each in klass.methods.values() if each.name == "<init>" and _is_shown(each, access)
    ]


def members_of(gate: Gate, klass: JavaClass, access: int = ACC_PUBLIC) -> dict[str, Any]:
    """A method hides a field of the same name, and that a nested class."""
    members = dict(_nested_classes(gate, klass, access)) | _fields(gate, klass, access) | _methods(gate, klass, access)
    return {python_name(name): member for name, member in members.items() if not _is_reserved(name)}


def constructor_for(gate: Gate, klass: JavaClass, constructors: list[Overload]) -> Callable[..., Any]:
    if klass.component:
        return partial(gate.run, lambda length_or_items: from_java(array_from(klass, length_or_items)))

    def refuse(*_: Any) -> None:
        raise TypeError(f"{klass.java_name} {'is abstract' if klass.is_abstract else 'has no public constructor'}")

    return function_for(gate, constructors, klass.java_name) if constructors and not klass.is_abstract else refuse


def _is_shown(member: Field | Method, access: int) -> bool:
    return bool(member.flags & access) and not member.flags & ACC_SYNTHETIC


def _is_reserved(name: str) -> bool:
    return name.startswith(("<", "__")) or name in ("_java", "_call")


def inherited_types(klass: JavaClass) -> list[JavaClass]:
    """In the order in which they hide each other's members."""
    return [*klass.superclasses(), *reversed(klass.superinterfaces())]


def inherited_methods(klass: JavaClass) -> Iterator[Method]:
    """One for each name and list of parameters, without constructors."""
    seen = set()
    for owner in inherited_types(klass):
        for method in owner.methods.values():
            key = method.signature.rpartition(")")[0]
            is_inherited = owner is klass or not (owner.is_interface and method.is_static)
            if is_inherited and key not in seen and not method.flags & ACC_SYNTHETIC and method.name[0] != "<":
                seen.add(key)
                yield method


def _methods(gate: Gate, klass: JavaClass, access: int) -> dict[str, Any]:
    groups: dict[tuple[str, bool], list[Overload]] = {}
    for method in (each for each in inherited_methods(klass) if _is_shown(each, access)):
        overload = Overload(method, None if method.is_static else klass)
        groups.setdefault((method.name, method.is_static), []).append(overload)
    if any(each.name == "java/util/Map" for each in klass.supertypes):  # as a Python mapping's `get` takes a default
        groups["get", False] += groups["getOrDefault", False]
    members: dict[str, Any] = {}
    for (name, is_static), overloads in sorted(groups.items()):
        function = function_for(gate, overloads, name)
        members[name] = (
            _Both(members[name], function) if name in members else staticmethod(function) if is_static else function
        )
    return members


class _Both:
    """A name of both instance methods and static ones, such as `Integer.toString`."""

    def __init__(self, on_instance: Any, on_class: Any) -> None:
        self.on_instance, self.on_class = on_instance, on_class

    def __get__(self, instance: Any, owner: type) -> Any:
        return self.on_class if instance is None else self.on_instance.__get__(instance)


def _fields(gate: Gate, klass: JavaClass, access: int) -> dict[str, Any]:
    fields = [field for owner in reversed(inherited_types(klass)) for field in owner.fields.values()]
    return {field.name: FieldAttribute(gate, field) for field in fields if _is_shown(field, access)}


class FieldAttribute:
    def __init__(self, gate: Gate, field: Field) -> None:
        self.gate, self.field = gate, field
        self.__doc__ = f"{'static ' * field.is_static}{source_name(field.descriptor)} {field.name}"

    @lazy_property
    def convert(self) -> Converter:
        return Converter(load_type(self.field.owner.loader, self.field.descriptor))

    def _place(self, instance: Any) -> tuple[Any, str]:
        if not self.field.is_static:
            return instance._java, self.field.slot
        self.gate.vm.classes.initialised(self.field.owner)
        return self.field, "value"

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None and not self.field.is_static:
            return self
        read = self.gate.vm.state(Makers).reader_for(self.field.descriptor) or (lambda value: value)
        return self.gate.run(lambda: read(getattr(*self._place(instance))))

    def __set__(self, instance: Any, value: Any) -> None:
        if self.field.flags & ACC_FINAL or (instance is None and not self.field.is_static):
            problem = "final" if self.field.flags & ACC_FINAL else "not static"
            raise AttributeError(f"{self.field.owner.java_name}.{self.field.name} is {problem}")
        self.gate.run(lambda: setattr(*self._place(instance), self.convert(value)))

    def assign_static(self, value: Any) -> None:
        self.__set__(None, value)


def _nested_classes(gate: Gate, klass: JavaClass, access: int) -> Iterator[tuple[str, _NestedClass]]:
    for owner in reversed(inherited_types(klass)):
        for inner, outer, name, flags in owner.attributes.get("InnerClasses", ()):
            if name and outer and flags & access and owner.pool.entries[outer][1] == owner.name:
                yield name, _NestedClass(gate, owner, owner.pool.entries[inner][1])


class _NestedClass:
    def __init__(self, gate: Gate, outer: JavaClass, name: str) -> None:
        self.gate, self.outer, self.name = gate, outer, name

    def __get__(self, instance: Any, owner: type | None = None) -> JClass:
        return facade_of(self.gate.run(load_class, self.outer.loader, self.name, "reflection"))
