"""The Python types that stand for Java's classes, objects and exceptions. `facades` makes one for each class."""

from __future__ import annotations

from collections.abc import Callable
from itertools import takewhile
from keyword import iskeyword
from operator import eq
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypeVar

from pyjava.api.errors import VMClosed
from pyjava.vm.classfile.descriptors import source_name
from pyjava.vm.exceptions.backtrace import frames_of
from pyjava.vm.heap.strings import text_of
from pyjava.vm.host.locks import lazy_property
from pyjava.vm.threads.frames import describe_frame

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject

_LONGEST_REPR = 200


Result = TypeVar("Result")


def python_name(java_name: str) -> str:
    return java_name + "_" * iskeyword(java_name)


class Runner(Protocol):
    """A VM's `Gate`, as its objects use it."""

    def run(self, function: Callable[..., Result], *arguments: Any) -> Result: ...


class JClass(type):
    """A Java class or interface. Call it to construct an instance. Its attributes are its public members."""

    _class: JavaClass
    _gate: Runner
    _construct: Callable[..., Any]
    _mirror: Callable[[], Any]
    _from_java: Callable[[JavaObject], Any]  # what Python gets for an instance
    _wrap: Callable[[JavaObject], Any]  # the same, but never a str or a number
    _extend: Callable[..., JClass]

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> JClass:
        if "_class" in namespace:
            return super().__new__(cls, name, bases, namespace)
        return next(each for each in bases if isinstance(each, JClass))._extend(name, bases, namespace, **options)

    def __call__(cls, *arguments: Any) -> Any:
        return cls._construct(*arguments)

    def __instancecheck__(cls, instance: object) -> bool:
        return cls.__subclasscheck__(type(instance))

    def __subclasscheck__(cls, other: type) -> bool:
        return isinstance(other, JClass) and cls._class in other._class.supertypes

    def __setattr__(cls, name: str, value: Any) -> None:
        if name in vars(cls) and hasattr(field := vars(cls)[name], "assign_static"):
            field.assign_static(value)
        elif name.startswith("_"):
            super().__setattr__(name, value)
        else:
            raise AttributeError(f"{cls._class.java_name} has no public static field {name!r}")

    def __repr__(cls) -> str:
        return f"<Java {'interface' if cls._class.is_interface else 'class'} {source_name(cls._class.descriptor)}>"

    def __dir__(cls) -> list[str]:
        return [*super().__dir__(), "class_"]

    @property
    def class_(cls) -> Any:
        """Its `java.lang.Class` object."""
        return cls._mirror()

    if TYPE_CHECKING:

        def __getattr__(cls, name: str) -> Any: ...


class JObject:
    """A Java object. `==`, `hash` and `str` are its `equals`, `hashCode` and `toString`."""

    __slots__ = ()

    _class: ClassVar[JavaClass]
    _gate: ClassVar[Runner]
    _java: JavaObject

    def _call(self, signature: str, *arguments: Any) -> Any:
        """Call a method whose arguments, if any, are Java values."""
        return self._gate.run(self._class.vm.calls.virtual, self._java, signature, *arguments)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, JObject) and other._gate is not self._gate:
            return False
        try:
            return bool(self.equals(other))
        except (TypeError, OverflowError):  # Java has no such value
            return NotImplemented

    def __hash__(self) -> int:
        return int(self._call("hashCode()I"))

    def __str__(self) -> str:
        text = self._call("toString()Ljava/lang/String;")
        return text_of(text) if text else "null"

    def __repr__(self) -> str:
        try:
            text = str(self)
        except VMClosed:
            return f"<{self._class.java_name} of a closed VM>"
        return f"<{self._class.java_name} {text[:_LONGEST_REPR]}{'...' * (len(text) > _LONGEST_REPR)}>"

    def __reduce__(self) -> Any:
        raise TypeError(f"a {self._class.java_name} lives in its VM and cannot be pickled: convert it to Python data")

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


class PlainObject(JObject):
    """Any object but a throwable, whose Python type needs the layout of an exception."""

    __slots__ = ("__weakref__", "_java")


class JException(JObject, Exception):
    """A Java throwable. Its text and Java stack outlast its VM, and are all that a pickled copy keeps."""

    __str__, __repr__ = Exception.__str__, Exception.__repr__
    _java_cause: BaseException | None = None  # unlike `__cause__`, no `raise` changes it

    def __eq__(self, other: object) -> bool:
        return isinstance(other, JException) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return self._identity()

    def _identity(self) -> int:
        return id(vars(self).get("_java", self))

    @lazy_property
    def java_class_name(self) -> str:
        """The name of its Java class."""
        return self._class.java_name

    @lazy_property
    def java_stack(self) -> list[str]:
        """Where it was created, innermost frame first."""
        backtrace = self._java.backtrace
        return [describe_frame(frame) for frame in frames_of(backtrace)] if backtrace else []

    @lazy_property
    def __notes__(self) -> list[str]:
        return [f"\tat {frame}" for frame in self.java_stack]

    def stacktrace(self) -> str:
        """Its class, message and Java stack, and those of its causes, as Java prints them."""
        parts, outer_stack = [], list[str]()
        current: BaseException | None = self
        while isinstance(current, JException):
            parts.append(current._trace_within(outer_stack))
            outer_stack, current = current.java_stack, current._java_cause
        if current is not None:
            parts.append(f"{type(current).__name__}: {current}")
        return "\nCaused by: ".join(parts) + "\n"

    def _trace_within(self, outer_stack: list[str]) -> str:
        stack = self.java_stack
        shared = sum(takewhile(bool, map(eq, reversed(stack), reversed(outer_stack))))
        heading = f"{self.java_class_name}: {self}" if self.args else self.java_class_name
        return "\n\tat ".join([heading, *stack[: len(stack) - shared]]) + f"\n\t... {shared} more" * (shared > 0)

    def __reduce__(self) -> Any:
        kept: dict[str, Any] = {"java_class_name": self.java_class_name, "java_stack": self.java_stack}
        if isinstance(self._java_cause, JException):  # a Python exception may refuse to be pickled
            kept |= dict.fromkeys(("_java_cause", "__cause__"), self._java_cause)
        return JException, self.args, {**kept, "__notes__": [self.java_class_name, *self.__notes__]}
