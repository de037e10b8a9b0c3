"""Implementing Java's interfaces in Python: `JImplements` and `JProxy`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial, update_wrapper
from operator import attrgetter
from types import new_class
from typing import TYPE_CHECKING, Any, TypeVar

from pyjava.api.kinds import INTERFACES
from pyjava.api.objects import python_name
from pyjava.api.proxies import declared_proxy
from pyjava.api.results import facade_of
from pyjava.jpype.classes import JClass
from pyjava.jpype.customizers import OVERRIDE
from pyjava.jpype.facades import FORMER_KEYWORDS
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_PUBLIC, ACC_STATIC

if TYPE_CHECKING:
    from pyjava.api.makers import Convert
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject

PythonClass = TypeVar("PythonClass", bound=type)

_OF_OBJECT = ("equals", "hashCode", "toString")


def _interfaces(given: Iterable[Any]) -> tuple[JClass, ...]:
    listed = [each for one in given for each in (one if isinstance(one, list | tuple | set) else [one])]
    if not listed:
        raise TypeError("At least one Java interface must be specified")
    found = tuple(dict.fromkeys(JClass(each) if isinstance(each, str) else each for each in listed))
    for each in found:
        if not isinstance(each, JClass) or not each._class.is_interface:
            raise TypeError(f"'{getattr(each, '__name__', type(each).__name__)}' is not a Java interface")
    return found


def _methods(interfaces: tuple[JClass, ...]) -> Iterator[tuple[JClass, str, bool]]:
    """Each interface with the Python names of its instance methods, and whether one must be implemented."""
    for interface in interfaces:
        seen = set()
        for owner in sorted(interface._class.supertypes, key=lambda each: -len(each.supertypes)):
            for signature, method in owner.methods.items() if owner.is_interface else ():
                if method.flags & (ACC_PUBLIC | ACC_STATIC) == ACC_PUBLIC and signature not in seen:
                    seen.add(signature)
                    is_needed = bool(method.flags & ACC_ABSTRACT) and method.name not in _OF_OBJECT
                    yield interface, python_name(method.name), is_needed


class _Implementation:
    """Keeps its Java object, so that Java sees the same one each time."""

    __slots__ = ("_java_proxy",)

    _java_proxy: JavaObject


def proxy_converter(python_class: type, target: JavaClass) -> Convert | None:
    """The layer's `Makers.declared_proxy`."""
    create = declared_proxy(python_class, target)
    if create is None or not issubclass(python_class, _Implementation):
        return create

    def convert(instance: Any) -> JavaObject:
        proxy: Any = getattr(instance, "_java_proxy", None)
        if proxy is None or proxy.target.vm_peer is not instance:  # it may be a copy of another
            proxy = create(instance)
            object.__setattr__(instance, "_java_proxy", proxy)
            if getattr(python_class, "_comes_back_unwrapped", False):
                facade_of(proxy.vm_class)._from_java = staticmethod(attrgetter("target.vm_peer.__javainst__"))
        return proxy  # type: ignore[no-any-return]

    return convert


def JImplements(*interfaces: Any, deferred: bool = False) -> Callable[[PythonClass], PythonClass]:
    """A class decorator: Java takes the instances as these interfaces. Mark the methods with `JOverride`.

    With `deferred`, the interfaces are looked up at the first instance, so the VM need not have started.
    """

    def decorate(python_class: Any) -> Any:
        if not isinstance(python_class, type):
            raise TypeError(f"JImplements only applies to types, not {type(python_class)}")
        create: Any = python_class.__new__

        def declare_and_create(cls: type, *arguments: Any, **keywords: Any) -> Any:
            if INTERFACES not in vars(subclass):
                _declare(subclass, interfaces)
            return create(cls) if create is object.__new__ else create(cls, *arguments, **keywords)

        bases = (python_class, _Implementation)
        subclass = new_class(python_class.__name__, bases, None, lambda names: names.update(__new__=declare_and_create))
        if not deferred:
            _declare(subclass, interfaces)
        return update_wrapper(subclass, python_class, updated=())

    return decorate


def _declare(python_class: type, interfaces: Iterable[Any]) -> None:
    found = _interfaces(interfaces)
    for word in FORMER_KEYWORDS:
        if hasattr(python_class, f"{word}_") and not hasattr(python_class, word):
            setattr(python_class, word, getattr(python_class, f"{word}_"))
    for interface, name, is_needed in _methods(found):
        if is_needed and not hasattr(getattr(python_class, name, None), OVERRIDE):
            raise NotImplementedError(f"Interface '{interface.__name__}' requires method '{name}' to be implemented.")
    setattr(python_class, INTERFACES, tuple(dict.fromkeys([*found, *getattr(python_class, INTERFACES, ())])))


class JProxy(_Implementation):
    """An implementation of interfaces by a `dict` of functions, or by the methods of an object, `inst`.

    Given both, the functions take `inst` first. With `convert`, the proxy comes back from Java as `inst`.
    """

    __javainst__: Any

    def __new__(cls, intf: Any, dict: Mapping[str, Any] | None = None, inst: Any = None, convert: bool = False) -> Any:
        interfaces = _interfaces([intf])
        if dict is None and inst is None:
            raise TypeError("a dict or inst must be specified")
        proxy = object.__new__(_proxy_class(cls, interfaces, convert and inst is not None))  # type: ignore[arg-type]
        proxy.__javainst__ = inst
        for name in (*_OF_OBJECT, *[name for _, name, _ in _methods(interfaces)]):
            spellings = (name, f"{name}_", name.removesuffix("_"))
            if function := next(filter(None, [(dict or {}).get(each) for each in spellings]), None):
                setattr(proxy, name, function if inst is None else partial(function, inst))
            elif function := next(filter(None, [getattr(inst, each, None) for each in spellings]), None):
                setattr(proxy, name, function)
        return proxy

    @staticmethod
    def unwrap(obj: Any) -> Any:
        return obj.__javainst__ if isinstance(obj, JProxy) else obj


@cache
def _proxy_class(base: type, interfaces: tuple[JClass, ...], convert: bool) -> Any:
    def refuse(name: str, *_: Any) -> None:
        raise JClass("java.lang.NoSuchMethodError")(name)

    missing = {name: staticmethod(partial(refuse, name)) for _, name, is_needed in _methods(interfaces) if is_needed}
    return type(base.__name__, (base,), {**missing, INTERFACES: interfaces, "_comes_back_unwrapped": convert})
