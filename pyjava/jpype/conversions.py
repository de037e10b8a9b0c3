"""Where JPype converts values otherwise than pyjava's API does. The layer's VM has these steps as its `Makers`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from pyjava.api import kinds
from pyjava.api.conversion import BOXING, LOOSE, STRICT, Fit, java_object_of, standard_fit
from pyjava.api.kinds import Kind
from pyjava.api.results import from_java
from pyjava.jpype.classes import JClass, Null, StandIn, View, class_for
from pyjava.jpype.primitives import READERS
from pyjava.vm.classfile.descriptors import source_name
from pyjava.vm.invoke.boxing import WRAPPED

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass

_LAST_RESORT = LOOSE + 1
_TAKING_ANY_COLLECTION = ("java/util/Collection", "java/lang/Iterable")


def reader_for(descriptor: str) -> Any:
    return None if descriptor == "V" else READERS.get(descriptor, from_java)


# A program's own conversions


class _Conversion(NamedTuple):
    target: str
    applies_to: Callable[[Any], bool]
    function: Callable[[Any, Any], Any]


_conversions: list[_Conversion] = []


def JConversion(
    cls: Any, exact: type | None = None, instanceof: Any = None, attribute: str | None = None, excludes: Any = None
) -> Callable[[Any], Any]:
    """A decorator for `function(java_class, value)`, which then converts values wherever Java takes that class.

    It is for the values of `exact`ly one type, the instances of one, or those with an attribute, but for `excludes`.
    """
    name = cls if isinstance(cls, str) else source_name(class_for(cls)._class.descriptor)

    def applies_to(value: Any) -> bool:
        is_named = type(value) is exact or isinstance(value, instanceof or ())
        return (is_named or bool(attribute and hasattr(value, attribute))) and not isinstance(value, excludes or ())

    def register(function: Any) -> Any:
        _conversions.append(_Conversion(name.replace("$", "."), applies_to, function))
        return function

    return register


def _custom(detail: tuple[Kind, tuple[_Conversion, ...]], target: JavaClass) -> Fit | None:
    kind, candidates = detail
    if (usual := fit(kind, target)) and usual.level <= BOXING:
        return usual
    name = source_name(target.descriptor).replace("$", ".")
    conversion = next((each for each in candidates if each.target == name), None)
    if conversion is None:
        return usual

    def convert(value: Any) -> Any:
        result = conversion.function(JClass(from_java(target.mirror)), value)
        if not (found := fit(_usual_kind_of(result), target)):
            raise TypeError(f"the conversion to {name} gave a {type(result).__name__}")
        return found.convert(result)

    return Fit(BOXING, convert)


# Kinds and fits


def kind_of(value: Any) -> Kind:
    kind = _usual_kind_of(value)
    if _conversions and (candidates := tuple(each for each in _conversions if each.applies_to(value))):
        return Kind("custom", (kind, candidates))
    return kind


def _usual_kind_of(value: Any) -> Kind:
    metaclass = type(type(value))
    if metaclass is JClass or metaclass is StandIn:  # a primitive is an "object" too, so that its calls get shortcuts
        return Kind("object", value._class)
    if metaclass is View:
        return Kind("typed null" if isinstance(value, Null) else "cast", value._class)
    return kinds.kind_of(value)


def fit(kind: Kind, target: JavaClass) -> Fit | None:
    if kind.form == "custom":
        return _custom(kind.detail, target)
    return _FORMS.get(kind.form, standard_fit)(kind, target)


def _at_least(level: int, found: Fit | None) -> Fit | None:
    return found and Fit(max(level, found.level), found.convert)


def _integer(kind: Kind, target: JavaClass) -> Fit | None:
    """A Python int is a `long` first of all, and boxes as a Long."""
    if target.descriptor == "Z" or target.name == "java/lang/Boolean":
        return _at_least(_LAST_RESORT, standard_fit(kinds.BOOLEAN, target))
    if target.descriptor == "J":
        return standard_fit(kind, target)
    is_narrow = target.is_primitive or target.name == "java/lang/Integer"
    return _at_least(BOXING, standard_fit(kinds.LONG if kind == kinds.INT and not is_narrow else kind, target))


def _float(kind: Kind, target: JavaClass) -> Fit | None:
    found = standard_fit(kind, target)
    return Fit(BOXING, found.convert) if found and target.descriptor == "F" else found


def _bool(kind: Kind, target: JavaClass) -> Fit | None:
    as_number = kind == kinds.BOOLEAN and target.is_primitive and target.descriptor != "Z"
    return _at_least(_LAST_RESORT, standard_fit(kinds.INT, target)) if as_number else standard_fit(kind, target)


def _object(kind: Kind, target: JavaClass) -> Fit | None:
    klass = kind.detail
    if klass.is_primitive:
        found = standard_fit(Kind("primitive", klass.descriptor), target)
        is_wider_box = not target.is_primitive and target.name in WRAPPED and klass.descriptor not in "ZC"
        return found or (_as_python_number(klass.descriptor, target) if is_wider_box else None)
    found = standard_fit(kind, target)
    return found or (_as_python_number(WRAPPED[klass.name], target) if klass.name in WRAPPED else None)


def _as_python_number(descriptor: str, target: JavaClass) -> Fit | None:
    kind = kinds.FLOAT if descriptor in "FD" else kinds.LONG if descriptor in "BSIJ" else None
    is_number = target.is_primitive or target.name in WRAPPED
    return _at_least(LOOSE, standard_fit(kind, target)) if kind and is_number else None


def _cast(kind: Kind, target: JavaClass) -> Fit | None:
    return Fit(STRICT, java_object_of) if target in kind.detail.supertypes else None


def _text(kind: Kind, target: JavaClass) -> Fit | None:
    if target.name != "[C":
        return standard_fit(kind, target)
    return Fit(_LAST_RESORT, lambda text: JClass("char[]")(text)._java)


def _sequence(kind: Kind, target: JavaClass) -> Fit | None:
    """An array comes first. The only other parameters that take one are a Collection and an Iterable."""
    if not target.component:
        return _collection(kind, target)
    found = standard_fit(kind, target)
    return found and Fit(found.level - LOOSE, found.convert)


def _collection(kind: Kind, target: JavaClass) -> Fit | None:
    is_taken = target.name in (("java/util/Map",) if kind.form == "mapping" else _TAKING_ANY_COLLECTION)
    return _at_least(LOOSE, standard_fit(kind, target)) if is_taken else None


_FORMS: dict[str, Callable[[Kind, JavaClass], Fit | None]] = {
    "integer": _integer,
    "float": _float,
    "primitive": _bool,
    "object": _object,
    "cast": _cast,
    "typed null": _cast,
    "text": _text,
    "sequence": _sequence,
    "set": _collection,
    "mapping": _collection,
}
