"""`JClass`: the type of Java's classes, which also looks them up, casts to them and makes arrays of them."""

from __future__ import annotations

from functools import cache
from operator import index
from typing import TYPE_CHECKING, Any

from pyjava.api import objects as api
from pyjava.api.conversion import STRICT, Converter, fit
from pyjava.api.lookup import find_class
from pyjava.api.makers import Makers
from pyjava.api.results import facade_of, wrap
from pyjava.jpype import running
from pyjava.vm.classes.array_classes import array_class_of
from pyjava.vm.classfile.descriptors import source_name
from pyjava.vm.classfile.model import MAX_DIMENSIONS
from pyjava.vm.invoke.boxing import WRAPPED, WRAPPERS

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass

_NOT_FOUND = "java.lang.ClassNotFoundException"
_FOR_PYTHON_TYPES = {bool: "boolean", int: "long", float: "double", str: "java.lang.String", object: "java.lang.Object"}


class JClass(api.JClass):
    """`JClass(name)` is the Java class of that name, initialised. It also takes a `java.lang.Class` object."""

    # To Python's import system a class is a package of its members.
    __path__, __spec__ = (), None

    def __new__(cls, wanted: Any, loader: Any = None, initialize: Any = True, **_: Any) -> Any:
        if isinstance(loader, tuple):  # a class statement
            raise TypeError("Java classes cannot be extended in Python through JPype's interface")
        if isinstance(wanted, JClass):
            return wanted
        if not isinstance(wanted, str) and isinstance(wanted, JClass("java.lang.String")):
            wanted = str(wanted)
        if isinstance(wanted, str):
            return _load(wanted, loader, initialize)
        if not isinstance(wanted, JClass("java.lang.Class")) or wanted._java is None:
            raise TypeError(f"JClass requires a name or a java.lang.Class, not {type(wanted).__name__}")
        return running.run(facade_of, wanted._java.vm_peer)

    def __init__(cls, *_: Any, **__: Any) -> None:
        pass

    def __class_getitem__(cls, dimensions: Any) -> Any:
        return JClass("java.lang.Class")[dimensions]

    def __repr__(cls) -> str:
        return f"<java class '{cls.__name__}'>"

    def __getitem__(cls, dimensions: Any) -> Any:
        """`JInt[:, :]` is the class `int[][]`, and `JInt[2, :]` and `JInt[2, 3]` are new arrays of it."""
        parts = dimensions if isinstance(dimensions, tuple) else (dimensions,)
        lengths = [index(each) for each in parts[: len(parts) - parts.count(slice(None))]]
        array_class = array_of(cls, len(parts))
        if not lengths:
            return array_class
        if len(lengths) == 1:
            return array_class(lengths[0])
        return array_class([cls[parts[1:]] for _ in range(lengths[0])])

    def __matmul__(cls, value: Any) -> Any:
        """`Type @ value` casts: the result has that type's members, and chooses overloads as that type."""
        return cls(value) if cls._class.is_primitive else running.run(_cast, cls._class, value)

    def __imatmul__(cls, value: Any) -> Any:
        raise TypeError("a cast is written with @, not with @=")

    __iter__ = None  # or Python would iterate by `__getitem__`, for ever

    def _customize(cls, name: str, value: Any) -> None:
        type.__setattr__(cls, name, value)

    def _canConvertToJava(cls, value: Any) -> str:
        """How well a value fits a parameter of this type: "exact", "implicit", "explicit" (by a cast) or "none"."""
        kind = running.machine().state(Makers).kind_of(value)
        if found := running.run(fit, kind, cls._class):
            is_same = kind.detail is cls._class if kind.form in ("object", "cast") else found.level == STRICT
            is_derived = kind.form in ("object", "cast") and cls._class in kind.detail.supertypes
            return "exact" if is_same and value is not None else "derived" if is_derived else "implicit"
        return "explicit" if cls._canCast(value) else "none"

    def _canCast(cls, value: Any) -> bool:
        try:
            cls @ value
        except TypeError:
            return False
        return True


def new_type(name: str, bases: tuple[type, ...], namespace: dict[str, Any], metaclass: type[JClass] = JClass) -> Any:
    """What a class statement would do, if JClass allowed one."""
    return type.__new__(metaclass, name, bases, namespace)


def _load(name: str, loader: Any, initialize: bool) -> api.JClass:
    """Besides the API's names, this takes `a/b/C`, `[La.b.C;` and `C<T>`."""
    vm = running.machine()
    plain = name.partition("<")[0] if name.endswith(">") else name
    plain = source_name(plain.replace(".", "/")) if plain.startswith("[") else plain.replace("/", ".")
    to_loader = Converter(vm.classes.boot_class("java/lang/ClassLoader"))
    try:
        klass = running.run(lambda: find_class(vm, plain, to_loader(loader)))
    except api.JException as error:
        if loader is None and error.java_class_name == _NOT_FOUND:
            raise TypeError(f"Class {name} is not found") from error
        raise
    if initialize and not klass.is_primitive and not klass.component:
        running.run(vm.classes.initialised, klass)
    return running.run(facade_of, klass)  # type: ignore[no-any-return]


def class_for(wanted: Any) -> JClass:
    """The class that a name, a class or a Python type stands for."""
    if wanted in (type, JClass):
        return JClass("java.lang.Class")
    return JClass(_FOR_PYTHON_TYPES.get(wanted, wanted) if isinstance(wanted, type) else wanted)


def boxed(java_type: JClass) -> JClass:
    klass = java_type._class
    return JClass(WRAPPERS[klass.descriptor]) if klass.is_primitive else java_type


def array_of(element: JClass, dimensions: int) -> Any:
    def create(klass: JavaClass) -> api.JClass:
        if not 1 <= index(dimensions) <= MAX_DIMENSIONS - klass.name.count("["):
            raise ValueError(f"a Java array has from 1 to {MAX_DIMENSIONS} dimensions")
        for _ in range(dimensions):
            klass = array_class_of(klass)
        return facade_of(klass)

    return running.run(create, element._class)


# Classes that a program names before the VM has started


class StandIn(JClass):
    """The type of `JObject`, `JString` and the primitives. Each finds its Java class only when that is needed."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], stands_for: str = "") -> Any:
        if not stands_for:
            raise TypeError("Java types cannot be extended in Python through JPype's interface")
        return new_type(name, bases, {**namespace, "_class": _Named(stands_for)}, cls)

    __call__ = type.__call__

    @property
    def class_(cls) -> Any:
        return running.run(wrap, cls._class.mirror)


class _Named:
    def __init__(self, name: str) -> None:
        self.name, self.found = name, None

    def __get__(self, instance: Any, owner: type) -> Any:
        self.found = self.found or running.run(find_class, running.machine(), self.name)
        return self.found


# Casts


class View(JClass):
    """The type of a cast object, a typed null or a slice.

    It equals the class that it shows, but is another: a call's shortcut takes that class for the object's exact one.
    """

    def __eq__(cls, other: object) -> bool:
        return isinstance(other, JClass) and cls._class is other._class

    def __hash__(cls) -> int:
        return hash(cls._class.facade)


class Null:
    """Mixed into the type of a null that has been cast."""

    _java = None

    def __eq__(self, other: object) -> bool:
        return other is None or isinstance(other, Null)

    def __hash__(self) -> int:
        return hash(None)

    def __bool__(self) -> bool:
        return False

    def __str__(self) -> str:
        return "null"

    def __repr__(self) -> str:
        return f"<java object '{type(self).__name__}'>"


@cache
def view_of(facade: Any, *mixins: type) -> Any:
    namespace = {"__module__": facade.__module__, "__qualname__": facade.__qualname__}
    return new_type(facade.__name__, (*mixins, facade), namespace, View)


@cache
def _null_of(facade: Any) -> Any:
    if facade._class.name in WRAPPED:  # a wrapper, but there is no number for it to be
        members = {name: member for name, member in vars(facade).items() if not name.startswith("__")}
        members |= dict.fromkeys(("__str__", "__repr__"), lambda _: "None")
        view = new_type(facade.__name__, (Null, api.JObject), members, View)
    else:
        view = view_of(facade, Null)
    return view.__new__(view)


def _cast(target: JavaClass, value: Any) -> Any:
    java = value._java if isinstance(value, api.JObject) else None
    if java is None or target not in java.vm_supertypes:
        java = None if isinstance(value, Null) else Converter(target)(value)
    facade: Any = facade_of(target)
    if java is None:
        return _null_of(facade)
    if java.vm_class is target or Exception in facade.__mro__:
        return wrap(java)
    shown: Any = object.__new__(view_of(facade))
    shown._java = java
    return shown
