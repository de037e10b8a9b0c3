"""From Python values to Java values. A value fits a type as the nearest Java expression would (JLS 5.3), or loosely."""

from __future__ import annotations

import os
from array import array
from collections.abc import Callable
from functools import partial
from numbers import Integral
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from pyjava.api import times
from pyjava.api.errors import WrongVM
from pyjava.api.kinds import Kind, describe, kind_of
from pyjava.api.makers import Convert, Makers
from pyjava.api.primitives import RANGES, fitted_float, fitted_integer
from pyjava.vm.classes.array_classes import array_class_of
from pyjava.vm.classfile.descriptors import source_name
from pyjava.vm.invoke.boxing import WIDER, WRAPPED, WRAPPERS, widen

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


STRICT, BOXING, LOOSE = range(3)
_OBJECT = "java/lang/Object"
_MAX_REMEMBERED = 32
java_object_of: Convert = attrgetter("_java")


class Fit(NamedTuple):
    level: int
    convert: Convert


def fit(kind: Kind, target: JavaClass) -> Fit | None:
    return target.vm.state(Makers).fit(kind, target)  # type: ignore[no-any-return]


def standard_fit(kind: Kind, target: JavaClass) -> Fit | None:
    return _FORMS[kind.form](kind.detail, target)


class Converter:
    """Converts any value that fits one Java type."""

    def __init__(self, target: JavaClass) -> None:
        self.target = target
        self._kind_of = target.vm.state(Makers).kind_of
        self._known: dict[Kind, Convert] = {}

    def __call__(self, value: Any) -> Any:
        kind = self._kind_of(value)
        if not (convert := self._known.get(kind)):
            if not (found := fit(kind, self.target)):
                raise TypeError(f"cannot convert {describe(value)} to {source_name(self.target.descriptor)}")
            convert = found.convert
            if len(self._known) < _MAX_REMEMBERED:
                self._known[kind] = convert
        return convert(value)


def _accepts(target: JavaClass, class_name: str) -> bool:
    return not target.is_primitive and target in target.vm.classes.boot_class(class_name).supertypes


def _own(klass: JavaClass, target: JavaClass) -> JavaClass:
    if klass.vm is not target.vm:
        raise WrongVM(f"this {klass.java_name} belongs to another VM")
    return klass


# Numbers


def _boxing(vm: Machine, descriptor: str, convert: Convert) -> Convert:
    wrapper = vm.classes.initialised(WRAPPERS[descriptor])
    value_of = wrapper.methods[f"valueOf({descriptor}){wrapper.descriptor}"]
    return lambda value: value_of.entry()(convert(value))


def _primitive(source: str, target: JavaClass, plain: Convert | None = None) -> Fit | None:
    vm = target.vm
    convert: Convert = plain or {"Z": bool, "C": ord, "F": float, "D": float}.get(source, int)
    if not target.is_primitive:
        return Fit(BOXING, _boxing(vm, source, convert)) if _accepts(target, WRAPPERS[source]) else None
    wider = target.descriptor
    if wider not in WIDER[source]:
        return None
    is_same = wider == source or wider in RANGES
    return Fit(STRICT, convert if is_same else lambda value: widen(vm, convert(value), source, wider))


def _loosely(target: JavaClass, conversions: dict[str, Convert]) -> Fit | None:
    """To one of these primitive types, or to its wrapper."""
    descriptor = target.descriptor if target.is_primitive else WRAPPED.get(target.name, "")
    if not (convert := conversions.get(descriptor)):
        return None
    return Fit(LOOSE, convert if target.is_primitive else _boxing(target.vm, descriptor, convert))


_FROM_FLOAT: dict[str, Convert] = {"F": fitted_float, "D": float}
_FROM_INTEGER: dict[str, Convert] = {letter: partial(fitted_integer, letter) for letter in RANGES} | _FROM_FLOAT


def _integer(descriptor: str | None, target: JavaClass) -> Fit | None:
    vm = target.vm
    if target.name == "java/math/BigInteger":
        return Fit(
            LOOSE, lambda value: vm.objects.new(target, "(Ljava/lang/String;I)V", vm.strings.new(f"{value:x}"), 16)
        )
    if descriptor is None and _accepts(target, WRAPPERS["J"]):
        return Fit(LOOSE, _FROM_INTEGER["J"])  # which says that it is out of range
    return (_primitive(descriptor, target) if descriptor else None) or _loosely(target, _FROM_INTEGER)


def _decimal(_: None, target: JavaClass) -> Fit | None:
    vm, name = target.vm, "java/math/BigDecimal"
    if not _accepts(target, name):
        return _loosely(target, _FROM_FLOAT)
    return Fit(STRICT, lambda value: vm.objects.new(name, "(Ljava/lang/String;)V", vm.strings.new(str(value))))


# Objects


def _text(is_letter: bool, target: JavaClass) -> Fit | None:
    if _accepts(target, "java/lang/String"):
        return Fit(STRICT, target.vm.strings.new)
    return _loosely(target, {"C": ord}) if is_letter else None


def _object(klass: JavaClass, target: JavaClass) -> Fit | None:
    if target in _own(klass, target).supertypes:
        return Fit(STRICT, java_object_of)
    if target.is_primitive and klass.name in WRAPPED:
        found = _primitive(WRAPPED[klass.name], target, attrgetter("_java.value"))
        return found and Fit(BOXING, found.convert)
    return None


def _class(klass: JavaClass, target: JavaClass) -> Fit | None:
    mirror = _own(klass, target).mirror
    return Fit(STRICT, lambda _: mirror) if _accepts(target, "java/lang/Class") else None


def _path(_: None, target: JavaClass) -> Fit | None:
    vm = target.vm

    def to_file(path: Any) -> JavaObject:
        return vm.objects.new("java/io/File", "(Ljava/lang/String;)V", vm.strings.new(os.fsdecode(path)))

    if target.name == "java/nio/file/Path":
        return Fit(STRICT, lambda path: vm.calls.virtual(to_file(path), "toPath()Ljava/nio/file/Path;"))
    return Fit(BOXING, to_file) if target.name == "java/io/File" else None


def _time(sort: str, target: JavaClass) -> Fit | None:
    """Each further class that it can become is a looser fit than the one before."""
    for rank, (name, make) in enumerate(times.MAKERS[sort].items()):
        if target.java_name == name or (rank == 0 and _accepts(target, name.replace(".", "/"))):
            return Fit(rank and LOOSE + rank, partial(times.convert, target.vm, make))
    return None


def _file(streams: tuple[str, ...], target: JavaClass) -> Fit | None:
    name = next((each for each in streams if _accepts(target, each)), None)
    return Fit(STRICT, partial(target.vm.state(Makers).stream, target.vm, name)) if name else None


# Containers, which are copied


def _buffer(descriptor: str, target: JavaClass) -> Fit | None:
    vm = target.vm
    array_class = array_class_of(vm.classes.primitives[descriptor])

    def copy(value: Any) -> JavaObject:
        view = memoryview(value)
        created: JavaObject = array_class.allocator()(len(view))
        memoryview(created.data).cast("B")[:] = view.tobytes()
        return created

    if target in array_class.supertypes:
        return Fit(STRICT, copy)
    items = kind_of({"Z": False, "F": 0.0, "D": 0.0}.get(descriptor, 0))
    found = _sequence(frozenset([items]), target)
    return found and Fit(LOOSE, lambda value: found.convert(memoryview(value).tolist()))


def _sequence(kinds: frozenset[Kind], target: JavaClass) -> Fit | None:
    if not target.component:
        return _collection("java/util/ArrayList", kinds, target) or _collection(_SET, kinds, target, LOOSE)
    fits = [fit(kind, target.component) for kind in kinds]
    if None in fits:
        return None
    return Fit(LOOSE + max([each.level for each in fits if each], default=0), partial(new_array, target))


def new_array(klass: JavaClass, items: Any) -> JavaObject:
    assert klass.component is not None
    values = list(map(Converter(klass.component), items))
    created: JavaObject = klass.allocator()(len(values))
    created.data[:] = array(created.data.typecode, values) if klass.component.is_primitive else values
    return created


def array_from(klass: JavaClass, length_or_items: Any) -> JavaObject:
    if isinstance(length_or_items, Integral):
        return klass.allocator()(int(length_or_items))  # type: ignore[no-any-return]
    is_buffer = kind_of(length_or_items).form == "buffer"
    return Converter(klass)(length_or_items) if is_buffer else new_array(klass, length_or_items)


_SET, _MAP = "java/util/LinkedHashSet", "java/util/LinkedHashMap"


def _collection(class_name: str, kinds: frozenset[Kind], target: JavaClass, level: int = STRICT) -> Fit | None:
    vm = target.vm
    root = vm.classes.boot_class(_OBJECT)
    if not _accepts(target, class_name) or not all(fit(kind, root) for kind in kinds):
        return None

    def copy(items: Any) -> JavaObject:
        created, convert = vm.objects.new(class_name), Converter(root)
        if class_name == _MAP:
            for key, value in items.items():
                vm.calls.virtual(created, f"put(L{_OBJECT};L{_OBJECT};)L{_OBJECT};", convert(key), convert(value))
        else:
            for item in items:
                vm.calls.virtual(created, f"add(L{_OBJECT};)Z", convert(item))
        return created

    return Fit(level, copy)


# Python objects that Java calls back


def _callable(arities: range | None, target: JavaClass) -> Fit | None:
    convert = target.vm.state(Makers).function_proxy(target, arities)
    return Fit(STRICT, convert) if convert else None


def _implementation(python_class: type, target: JavaClass) -> Fit | None:
    convert = target.vm.state(Makers).declared_proxy(python_class, target)
    return Fit(STRICT, convert) if convert else None


_FORMS: dict[str, Callable[[Any, JavaClass], Fit | None]] = {
    "null": lambda _, target: None if target.is_primitive else Fit(STRICT, lambda _: None),
    "primitive": _primitive,
    "integer": _integer,
    "float": lambda _, target: _primitive("D", target) or _loosely(target, _FROM_FLOAT),
    "decimal": _decimal,
    "text": _text,
    "object": _object,
    "class": _class,
    "path": _path,
    "time": _time,
    "file": _file,
    "buffer": _buffer,
    "sequence": _sequence,
    "set": partial(_collection, _SET),
    "mapping": partial(_collection, _MAP),
    "callable": _callable,
    "implementation": _implementation,
    "other": lambda _, target: None,
}
