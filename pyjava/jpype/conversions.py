"""Where JPype converts values otherwise than pyjava's API does. The layer's VM has these steps as its `Makers`."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, datetime
from operator import index
from typing import TYPE_CHECKING, Any, NamedTuple

from pyjava.api import kinds
from pyjava.api.conversion import BOXING, LOOSE, STRICT, Fit, java_object_of, standard_fit
from pyjava.api.kinds import Kind
from pyjava.api.results import from_java
from pyjava.jpype.classes import JClass, StandIn, View, class_for
from pyjava.jpype.primitives import READERS
from pyjava.vm.classfile.descriptors import source_name
from pyjava.vm.classfile.model import ACC_ABSTRACT
from pyjava.vm.invoke.boxing import WRAPPED

if TYPE_CHECKING:
    from pyjava.api.overloads import Overload
    from pyjava.vm.classes.java_class import JavaClass

_LAST_RESORT = LOOSE + 1
_TAKING_ANY_COLLECTION = ("java/util/Collection", "java/lang/Iterable")
_NUMPY_TYPES = {"int8": "B", "int16": "S", "int32": "I", "int64": "J", "float32": "F"}
_NAIVE_TIME, _AWARE_TIME = kinds.kind_of(datetime.min), kinds.kind_of(datetime.min.replace(tzinfo=UTC))


def reader_for(descriptor: str) -> Any:
    return None if descriptor == "V" else READERS.get(descriptor, from_java)


def is_virtual(overload: Overload, receiver: Any) -> bool:
    """`Base.method(instance)` runs the code of that class, as in Python, where it has any."""
    method, is_own = overload.method, getattr(receiver, "_class", overload.receiver) is overload.receiver
    return is_own or method.owner.is_interface or bool(method.flags & ACC_ABSTRACT)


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


def _custom(kind: Kind, target: JavaClass) -> Fit | None:
    usual_kind, candidates = kind.detail
    if (usual := fit(usual_kind, target)) and usual.level <= BOXING:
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
    python_type = type(value)
    metaclass = type(python_type)
    if metaclass is JClass or metaclass is StandIn:  # a primitive is an "object" too, so that its calls get shortcuts
        return Kind("object", value._class)
    if metaclass is View:
        return Kind("cast", value._class)
    if python_type is bytes:
        return Kind("bytes")
    kind = kinds.kind_of(value)
    if kind.form in ("integer", "float") and (descriptor := _NUMPY_TYPES.get(python_type.__name__)):
        return Kind("sized number", (kind, descriptor))
    if kind.form == "other" and hasattr(python_type, "__index__"):
        return kinds.kind_of(index(value))
    return kinds.FLOAT if kind.form == "other" and hasattr(python_type, "__float__") else kind


def fit(kind: Kind, target: JavaClass) -> Fit | None:
    return _FORMS.get(kind.form, standard_fit)(kind, target)


def _at_least(level: int, found: Fit | None) -> Fit | None:
    return found and Fit(max(level, found.level), found.convert)


def _after(step: Callable[[Any], Any], level: int, found: Fit | None) -> Fit | None:
    return found and Fit(level, lambda value: found.convert(step(value)))


def _letter_of(target: JavaClass) -> str | None:
    """The descriptor of a primitive type, or of the one that a wrapper holds."""
    return target.descriptor if target.is_primitive else WRAPPED.get(target.name)


# Numbers


def _integer(kind: Kind, target: JavaClass) -> Fit | None:
    """An int boxes as a Long. It also passes for a boolean or a char."""
    if (letter := _letter_of(target)) == "Z":
        return _at_least(_LAST_RESORT, standard_fit(kinds.BOOLEAN, target))
    if letter == "C":
        return _after(_char_numbered, _LAST_RESORT, standard_fit(kinds.LETTER, target))
    return standard_fit(kinds.LONG if kind == kinds.INT and not letter else kind, target)


def _char_numbered(number: int) -> str:
    if not 0 <= number <= 0xFFFF:
        raise OverflowError(f"{number} is out of range for a Java char")
    return chr(number)


def _float(kind: Kind, target: JavaClass) -> Fit | None:
    found = standard_fit(kind, target)
    return Fit(BOXING, found.convert) if found and target.descriptor == "F" else found


def _sized_number(kind: Kind, target: JavaClass) -> Fit | None:
    plain, descriptor = kind.detail
    return standard_fit(Kind("primitive", descriptor), target) or _at_least(LOOSE, fit(plain, target))


def _bool(kind: Kind, target: JavaClass) -> Fit | None:
    as_number = kind == kinds.BOOLEAN and target.is_primitive and target.descriptor != "Z"
    return _at_least(_LAST_RESORT, standard_fit(kinds.INT, target)) if as_number else standard_fit(kind, target)


# Java's own values


def _object(kind: Kind, target: JavaClass) -> Fit | None:
    """A primitive also fits the wrapper of any type that holds its value."""
    klass = kind.detail
    if klass.name == "java/lang/Double" and target.descriptor == "F":  # as it is a Python float too
        return standard_fit(kinds.FLOAT, target)
    if not klass.is_primitive:
        return standard_fit(kind, target)
    found = standard_fit(Kind("primitive", klass.descriptor), target)
    if found or target.name not in WRAPPED or klass.descriptor in "ZC":
        return found
    return _at_least(LOOSE, standard_fit(kinds.FLOAT if klass.descriptor in "FD" else kinds.LONG, target))


def _cast(kind: Kind, target: JavaClass) -> Fit | None:
    return Fit(STRICT, java_object_of) if target in kind.detail.supertypes else None


# Text, times and containers


def _text(kind: Kind, target: JavaClass) -> Fit | None:
    if target.name == "[C":
        return Fit(_LAST_RESORT, lambda text: JClass("char[]")(text)._java)
    return standard_fit(kind, target)


def _bytes(kind: Kind, target: JavaClass) -> Fit | None:
    """Where no array is wanted, they are text in UTF-8."""
    if target.component:
        return standard_fit(Kind("buffer", "B"), target) if target.name == "[B" else None
    return _after(_decoded, _LAST_RESORT, standard_fit(kinds.TEXT, target))


def _decoded(content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        raise ValueError("these bytes would be a Java String, but are not UTF-8: pass JArray(JByte)(...)") from error


def _time(kind: Kind, target: JavaClass) -> Fit | None:
    """As an Instant, a datetime with no zone is in UTC."""
    if kind == _NAIVE_TIME and target.name == "java/time/Instant":
        return _after(lambda value: value.replace(tzinfo=UTC), LOOSE, standard_fit(_AWARE_TIME, target))
    return standard_fit(kind, target)


def _sequence(kind: Kind, target: JavaClass) -> Fit | None:
    """An array comes first. The only other parameters that take one are a Collection and an Iterable."""
    if not target.component:
        return _collection(kind, target)
    found = standard_fit(kind, target)
    return Fit(found.level - LOOSE, found.convert) if found and kind.form == "sequence" else found


def _collection(kind: Kind, target: JavaClass) -> Fit | None:
    is_taken = target.name in (("java/util/Map",) if kind.form == "mapping" else _TAKING_ANY_COLLECTION)
    return _at_least(LOOSE, standard_fit(kind, target)) if is_taken else None


_FORMS: dict[str, Callable[[Kind, JavaClass], Fit | None]] = {
    "custom": _custom,
    "integer": _integer,
    "float": _float,
    "sized number": _sized_number,
    "primitive": _bool,
    "object": _object,
    "cast": _cast,
    "text": _text,
    "bytes": _bytes,
    "time": _time,
    "buffer": _sequence,
    "sequence": _sequence,
    "set": _collection,
    "mapping": _collection,
}
