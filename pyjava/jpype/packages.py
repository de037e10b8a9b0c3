"""`JPackage`: a Java package, whose attributes are its classes and its subpackages."""

from __future__ import annotations

from contextlib import suppress
from keyword import iskeyword
from types import ModuleType
from typing import Any

from pyjava.api.packages import Packages
from pyjava.jpype import running
from pyjava.jpype.classes import JClass
from pyjava.jpype.facades import FORMER_KEYWORDS
from pyjava.jpype.objects import JException
from pyjava.vm.classfile.model import ACC_PUBLIC


def is_package(name: str) -> bool:
    return running.machine().state(Packages).exists(name.replace(".", "/"))


def _is_keyword(word: str) -> bool:
    return iskeyword(word) or word in FORMER_KEYWORDS


class JPackage(ModuleType):
    """It can be made before the VM has started, and looks at the class path only when an attribute is asked for."""

    def __init__(self, name: str, strict: bool = False) -> None:
        super().__init__(name)
        self.__path__: list[str] = []

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return self._importable()
        if name.startswith(("__", "_repr_", "_ipython_")):
            raise AttributeError(name)
        is_renamed = name.endswith("_") and _is_keyword(name[:-1])
        member = self._member(name) or (self._member(name[:-1]) if is_renamed else None)
        if member is None:
            problem = f"has no attribute '{name}'" if is_package(self.__name__) else "is not valid"
            raise AttributeError(f"Java package '{self.__name__}' {problem}")
        return vars(self).setdefault(name, member)

    def _member(self, name: str) -> JPackage | JClass | None:
        full_name = f"{self.__name__}.{name}".removeprefix(".")
        if is_package(full_name):
            return JPackage(full_name)
        try:
            if not JClass(full_name, initialize=False)._class.flags & ACC_PUBLIC:
                return None
        except TypeError:
            return None
        return JClass(full_name)

    def _importable(self) -> list[str]:
        found = []
        for name in dir(self):
            with suppress(AttributeError, ImportError, JException):  # it is not public, or needs an absent library
                getattr(self, name)
                found.append(name)
        return found

    def __dir__(self) -> list[str]:
        members = running.machine().state(Packages).members(self.__name__.replace(".", "/"))
        return [name + "_" * _is_keyword(name) for names in members for name in names]

    def __call__(self, *_: Any, **__: Any) -> None:
        raise TypeError(f"Package `{self.__name__}` is not callable")

    def __str__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return f"<java package '{self.__name__}'>"
