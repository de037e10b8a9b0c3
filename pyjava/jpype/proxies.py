"""Implementing Java's interfaces in Python: `JImplements` and `JProxy`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from keyword import iskeyword
from typing import Any, TypeVar

from pyjava.api.kinds import INTERFACES
from pyjava.jpype.classes import JClass
from pyjava.jpype.customizers import OVERRIDE
from pyjava.jpype.facades import FORMER_KEYWORDS
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_PUBLIC, ACC_STATIC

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
                    yield interface, method.name + "_" * iskeyword(method.name), is_needed


def JImplements(*interfaces: Any, deferred: bool = False) -> Callable[[PythonClass], PythonClass]:
    """A class decorator: Java takes the instances as these interfaces. Mark the methods with `JOverride`.

    With `deferred`, the interfaces are looked up at the first instance, so the VM need not have started.
    """

    def declare(python_class: Any) -> None:
        found = _interfaces(interfaces)
        for word in FORMER_KEYWORDS:
            if hasattr(python_class, f"{word}_") and not hasattr(python_class, word):
                setattr(python_class, word, getattr(python_class, f"{word}_"))
        for interface, name, is_needed in _methods(found):
            if is_needed and not hasattr(getattr(python_class, name, None), OVERRIDE):
                raise NotImplementedError(
                    f"Interface '{interface.__name__}' requires method '{name}' to be implemented."
                )
        setattr(python_class, INTERFACES, tuple(dict.fromkeys([*found, *getattr(python_class, INTERFACES, ())])))

    def decorate(python_class: Any) -> Any:
        if not isinstance(python_class, type):
            raise TypeError(f"JImplements only applies to types, not {type(python_class)}")
        if not deferred:
            declare(python_class)
            return python_class
        declare_once, create = cache(partial(declare, python_class)), python_class.__new__

        def declare_and_create(cls: type, *arguments: Any, **keywords: Any) -> Any:
            declare_once()
            return create(cls) if create is object.__new__ else create(cls, *arguments, **keywords)

        python_class.__new__ = staticmethod(declare_and_create)  # type: ignore[method-assign]
        return python_class

    return decorate


class JProxy:
    """An implementation of interfaces by a `dict` of functions, or by the methods of an object, `inst`.

    Given both, the functions take `inst` first. With `convert`, the proxy comes back from Java as `inst`.
    """

    def __new__(cls, intf: Any, dict: Mapping[str, Any] | None = None, inst: Any = None, convert: bool = False) -> Any:
        interfaces = _interfaces([intf])
        if dict is None and inst is None:
            raise TypeError("a dict or inst must be specified")
        proxy: Any = object.__new__(_proxy_class(cls, interfaces, convert))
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
        return obj.__javainst__ if isinstance(obj, JProxy) else obj  # type: ignore[attr-defined]


@cache
def _proxy_class(base: type, interfaces: tuple[JClass, ...], convert: bool) -> type:
    def refuse(name: str, *_: Any) -> None:
        raise JClass("java.lang.NoSuchMethodError")(name)

    missing = {name: staticmethod(partial(refuse, name)) for _, name, is_needed in _methods(interfaces) if is_needed}
    return type(base.__name__, (base,), {**missing, INTERFACES: interfaces, "_comes_back_unwrapped": convert})
