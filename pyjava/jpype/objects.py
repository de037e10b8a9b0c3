"""The bases of Java's objects, strings and exceptions, and the casts `JObject` and `JString`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from pyjava.api import objects as api
from pyjava.api.errors import VMClosed
from pyjava.jpype.classes import JClass, StandIn, boxed, class_for
from pyjava.jpype.primitives import Boolean, JChar
from pyjava.vm.heap.strings import text_of


class Instance(api.JObject):
    """Any Java object. Python may give it attributes of its own, if their names start with an underscore."""

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            member = next((vars(each)[name] for each in type(self).__mro__ if name in vars(each)), None)
            if not hasattr(member, "__set__"):
                problem = "is not found" if member is None else "is not settable"
                raise AttributeError(f"Field '{name}' {problem} on Java '{type(self).__name__}' object")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"<java object '{type(self).__name__}'>"


class Box:
    """A wrapper, such as an `Integer`, which is also a Python number. A copy or a pickle of it is just that."""

    def __str__(self) -> str:
        return str.__str__(self) if isinstance(self, str) else repr(self)

    def __reduce_ex__(self: Any, protocol: Any) -> Any:
        plain = next(each for each in (int, float, str) if isinstance(self, each))
        plain = bool if isinstance(self, Boolean) else plain
        return plain, (plain(self),)


def _comparison(operation: Callable[[str, str], bool]) -> Callable[[Any, Any], Any]:
    def compare(self: String, other: Any) -> Any:
        is_text = isinstance(other, str) or (isinstance(other, String) and other._java is not None)
        return operation(str(self), str(other)) if is_text else NotImplemented

    return compare


class String(Instance):
    """A `java.lang.String`. It has Java's methods, and compares and hashes as a `str` does."""

    __eq__, __lt__, __le__, __gt__, __ge__ = map(
        _comparison, (operator.eq, operator.lt, operator.le, operator.gt, operator.ge)
    )

    def __str__(self: Any) -> str:
        return text_of(self._java)

    def __repr__(self) -> str:
        return repr(str(self))

    def __hash__(self) -> int:
        return hash(str(self))

    def __len__(self) -> Any:
        return self.length()

    def __getitem__(self, key: Any) -> Any:
        return str(self)[key] if isinstance(key, slice) else JChar(self.charAt(range(len(self))[key]))

    def __contains__(self, part: Any) -> Any:
        return self.contains(part)

    def __add__(self, other: Any) -> Any:
        return self.concat(other)


class JException(api.JException, Instance):
    """The base of Java's throwables."""

    def __str__(self) -> str:
        try:
            return api.JObject.__str__(self)
        except VMClosed:  # a traceback is often printed only after that
            return ": ".join([self.java_class_name, *self.args])

    def message(self) -> str:
        return str(self.getMessage())

    def stacktrace(self) -> Any:
        """What `printStackTrace` prints."""
        text = JClass("java.io.StringWriter")()
        self.printStackTrace(JClass("java.io.PrintWriter")(text))
        return text.toString()


class JObject(metaclass=StandIn, stands_for="java.lang.Object"):
    """`JObject(value, type)` casts, and boxes where the type is primitive. With no type, it takes the natural one."""

    def __new__(cls, *arguments: Any) -> Any:
        if not arguments:
            return JClass("java.lang.Object")()
        value, wanted = arguments if len(arguments) > 1 else (*arguments, None)
        if wanted is not None:
            return boxed(class_for(wanted)) @ value
        if isinstance(value, api.JObject):
            return value
        shown = cls @ value
        if value is None:
            return shown
        if interfaces := getattr(value, "_java_interfaces", ()):
            return JClass(interfaces[0]) @ shown
        return JClass(shown.getClass()) @ shown


class JString(metaclass=StandIn, stands_for="java.lang.String"):
    """`JString(...)` constructs a `java.lang.String`, which stays Java's even with `convertStrings`."""

    def __new__(cls, *arguments: Any) -> Any:
        return JClass("java.lang.String")(*arguments)


class _Interfaces(type):
    def __subclasscheck__(cls, other: type) -> bool:
        return isinstance(other, JClass) and other._class.is_interface

    def __instancecheck__(cls, instance: Any) -> bool:
        return cls.__subclasscheck__(instance)


class JInterface(metaclass=_Interfaces):
    """`issubclass(java_class, JInterface)` tells whether it is an interface."""
