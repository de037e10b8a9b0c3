"""Naming methods and fields exactly, whatever their access."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from pyjava.api.calls import function_for
from pyjava.api.facades import FieldAttribute, constructor_for, inherited_methods, inherited_types
from pyjava.api.gate import Gate
from pyjava.api.objects import JClass, JObject
from pyjava.api.overloads import Overload
from pyjava.vm.classfile.descriptors import source_name

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method


def method(target: JClass | JObject, name: str, *parameter_types: str | JClass) -> Callable[..., Any]:
    """The one method of a class or an object that has these parameter types, even if it is private.

    The name of a constructor is "<init>". An instance method of a class takes its receiver first.
    """
    klass, gate = target._class, target._class.vm.state(Gate)
    (found,) = methods_named(klass, name, parameter_types)
    if name == "<init>":
        return constructor_for(gate, klass, [Overload(found, None)])
    function = function_for(gate, [Overload(found, None if found.is_static else klass)], name)
    return function if found.is_static or isinstance(target, JClass) else partial(function, target)


class BoundField:
    """A field of one object, or a static field. Read or assign its `value`."""

    def __init__(self, access: FieldAttribute, instance: JObject | None) -> None:
        self._access, self._instance = access, instance

    @property
    def value(self) -> Any:
        return self._access.__get__(self._instance)

    @value.setter
    def value(self, value: Any) -> None:
        self._access.__set__(self._instance, value)


def field(target: JClass | JObject, name: str) -> BoundField:
    """A field of a class or an object, even if it is private or a method has its name."""
    klass = target._class
    found = next(
        (each for owner in inherited_types(klass) for each in owner.fields.values() if each.name == name), None
    )
    if found is None or (isinstance(target, JClass) and not found.is_static):
        raise AttributeError(f"{klass.java_name} has no {'static ' * bool(found)}field {name!r}")
    return BoundField(FieldAttribute(klass.vm.state(Gate), found), None if isinstance(target, JClass) else target)


def methods_named(klass: JavaClass, name: str, parameter_types: Sequence[str | JClass] | None) -> list[Method]:
    """Those that the class declares or inherits. With no types, every overload."""
    methods = klass.methods.values() if name.startswith("<") else inherited_methods(klass)
    named = [Overload(each, None) for each in methods if each.name == name]
    if not named:
        raise AttributeError(f"{klass.java_name} has no method {name!r}")
    if parameter_types is None:
        return [each.method for each in named]
    wanted = [source_name(each._class.descriptor) if isinstance(each, JClass) else each for each in parameter_types]
    for overload in named:
        if [_plain(source_name(each)) for each in overload.descriptors] == list(map(_plain, wanted)):
            return [overload.method]
    problem = f"{klass.java_name} has no method {name}({', '.join(wanted)}). There are:"
    raise AttributeError("\n    ".join([problem, *sorted(map(str, named))]))


def _plain(type_name: str) -> str:
    return type_name.replace("...", "[]").replace("$", ".").removeprefix("java.lang.")
