"""`JImplementationFor`: Python members for a Java class and its subtypes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

from pyjava.jpype.classes import JClass

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass

PythonClass = TypeVar("PythonClass", bound=type)

OVERRIDE = "__joverride__"  # the attribute in which JOverride leaves its options

_bases: dict[str, list[type]] = {}
_implementations: dict[str, list[type]] = {}
_customised: WeakSet[JClass] = WeakSet()  # every class so far, for an implementation that comes after it


def JOverride(method: Any = None, /, **options: Any) -> Any:
    """Marks a method that implements an interface's, or that replaces a customised class's.

    The replaced one is kept under the name `rename`. With `sticky`, the overrides of subclasses are replaced too.
    """

    def mark(function: Any) -> Any:
        setattr(function, OVERRIDE, options)
        return function

    return mark if method is None else mark(method)


def JImplementationFor(clsname: str, base: bool = False) -> Callable[[PythonClass], PythonClass]:
    """A class decorator: the Java class of this name gets the class's members or, with `base`, inherits from it."""
    if not isinstance(clsname, str):
        raise TypeError("JImplementationFor takes the name of a Java class")
    name = clsname.replace("$", ".")

    def register(implementation: PythonClass) -> PythonClass:
        existing = [(each, owner) for each in list(_customised) for owner in _named(each._class, name)]
        if base and existing:
            raise TypeError(f"a base must be added before the first use of {clsname}")
        (_bases if base else _implementations).setdefault(name, []).append(implementation)
        for facade, owner in existing:
            _apply(implementation, owner, facade)
        return implementation

    return register


def _name_of(klass: JavaClass) -> str:
    return (f"{_name_of(klass.component)}[]" if klass.component else klass.java_name).replace("$", ".")


def _named(klass: JavaClass, name: str) -> list[JavaClass]:
    return [each for each in klass.supertypes if _name_of(each) == name]


def _general_first(klass: JavaClass) -> list[JavaClass]:
    return sorted(klass.supertypes, key=lambda each: (len(each.supertypes), each.name))


def bases_for(klass: JavaClass) -> list[type]:
    return [base for owner in _general_first(klass) for base in _bases.get(_name_of(owner), ())][::-1]


def customise(facade: JClass) -> None:
    _customised.add(facade)
    for owner in _general_first(facade._class):
        for implementation in _implementations.get(_name_of(owner), ()):
            _apply(implementation, owner, facade)


def _apply(implementation: type, owner: JavaClass, facade: JClass) -> None:
    below = [each for each in facade._class.supertypes if owner in each.supertypes and each is not owner]
    overridden = {method.name for each in below for method in each.methods.values()}
    members = vars(implementation)
    for name, member in members.items():
        options = getattr(member, OVERRIDE, None)
        is_member = callable(member) or isinstance(member, property | classmethod)
        if not is_member or (name in overridden and not (options and options.get("sticky"))):
            continue
        if options is not None and name in vars(facade) and not hasattr(vars(facade)[name], OVERRIDE):
            facade._customize(options.get("rename", f"_{name}"), vars(facade)[name])
        facade._customize(name, member)
    if "__jclass_init__" in members:
        members["__jclass_init__"](facade)
