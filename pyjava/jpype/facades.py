"""Making the Python class that stands for a Java class, from the members that pyjava's API finds."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from pyjava.api.facades import constructor_for, constructors_of, members_of
from pyjava.api.gate import Gate
from pyjava.api.protocols import protocols_of
from pyjava.api.results import exception_for, facade_of, from_java
from pyjava.jpype import arrays, customizers
from pyjava.jpype.classes import JClass, new_type
from pyjava.jpype.objects import Box, Instance, JException, String
from pyjava.jpype.primitives import PRIMITIVES, Boolean, Char
from pyjava.vm.classfile.descriptors import source_name
from pyjava.vm.heap.strings import text_of
from pyjava.vm.invoke.boxing import WRAPPED

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject

FORMER_KEYWORDS = ("print", "exec")  # JPype still gives these an underscore

_THROWABLE, _STRING = "java/lang/Throwable", "java/lang/String"
_ALSO_PYTHON_ERRORS = {"java/lang/IndexOutOfBoundsException": IndexError, "java/lang/NullPointerException": ValueError}
_BOXES: dict[str, type] = {"Z": Boolean, "C": Char, "F": float, "D": float} | dict.fromkeys("BSIJ", int)

_being_customised: dict[JavaClass, JClass] = {}


def create_facade(klass: JavaClass, converts_strings: bool) -> JClass:
    if klass.is_primitive:
        return PRIMITIVES[klass.descriptor]  # type: ignore[no-any-return]
    if klass in _being_customised:  # a customiser has asked for it
        return _being_customised[klass]
    gate, name = klass.vm.state(Gate), source_name(klass.descriptor)
    package, _, simple_name = name.rpartition(".")
    members = members_of(gate, klass)
    members |= {f"{word}_": members[word] for word in FORMER_KEYWORDS if word in members}
    if klass.component:
        members.pop("clone", None)
    constructors = constructors_of(klass)
    namespace = {
        **members,
        "__module__": package or "builtins",
        "__qualname__": simple_name,
        "__doc__": "\n".join([f"Java class '{name}'", "", *sorted(map(str, constructors))]),
        "_class": klass,
        "_gate": gate,
        "_construct": staticmethod(_constructor(klass, constructor_for(gate, klass, constructors))),
        "_mirror": staticmethod(partial(gate.run, from_java, klass.mirror)),
    }
    facade = new_type(name.replace("$", "."), _bases(klass), namespace)
    facade._wrap = staticmethod(exception_for if issubclass(facade, JException) else _wrapper(facade))
    facade._from_java = staticmethod(text_of if converts_strings and klass.name == _STRING else facade._wrap)
    _being_customised[klass] = facade
    try:
        customizers.customise(facade)
    finally:
        del _being_customised[klass]
    return facade  # type: ignore[no-any-return]


def _bases(klass: JavaClass) -> tuple[type, ...]:
    added = customizers.bases_for(klass)
    if klass.name == _THROWABLE:
        return (*added, JException)
    if klass.superclass and any(each.name == _THROWABLE for each in klass.supertypes):
        parent = facade_of(klass.superclass)  # as `except` goes by Python's own inheritance
        added += filter(None, [_ALSO_PYTHON_ERRORS.get(klass.name)])
        protocols = [each for each in _protocols(klass) if each not in parent.__mro__]
        return (*protocols, parent, *[each for each in added if each not in parent.__mro__])
    if klass.component:
        return (*added, arrays.array_base(klass))
    if klass.name in WRAPPED:
        return (*added, Box, _BOXES[WRAPPED[klass.name]], Instance)
    return (*added, String) if klass.name == _STRING else (*added, *_protocols(klass), Instance)


def _protocols(klass: JavaClass) -> list[type]:
    """In JPype, only a wrapper is one of Python's numbers."""
    return [each for each in protocols_of(klass) if not hasattr(each, "__int__")]


def _wrapper(facade: Any) -> Callable[[JavaObject], Any]:
    def wrap(value: JavaObject) -> Any:
        wrapper = object.__new__(facade)
        wrapper.__dict__["_java"] = value
        return wrapper

    def wrap_box(value: JavaObject) -> Any:
        wrapper = box.__new__(facade, chr(value.value) if box is Char else value.value)
        wrapper.__dict__["_java"] = value
        return wrapper

    box: Any = _BOXES.get(WRAPPED.get(facade._class.name, ""))
    return wrap_box if box else wrap


def _constructor(klass: JavaClass, usual: Callable[..., Any]) -> Callable[..., Any]:
    if klass.component:
        return partial(arrays.construct, klass)
    if klass.name not in WRAPPED:
        return usual

    def construct_box(value: Any) -> Any:
        """A number is cast first, as in `Short(Integer(1))`. Text is parsed."""
        is_text = isinstance(value, str | String) and klass.name != "java/lang/Character"
        return usual(value if is_text else PRIMITIVES[WRAPPED[klass.name]](value))

    return construct_box
