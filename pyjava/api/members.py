"""Naming methods exactly, whatever their access."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from pyjava.api.calls import function_for
from pyjava.api.facades import constructor_for, inherited_methods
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
