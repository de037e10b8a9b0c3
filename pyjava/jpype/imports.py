"""`jpype.imports`: once this is imported, so can Java's packages and classes be."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from pyjava.jpype import running
from pyjava.jpype.classes import JClass
from pyjava.jpype.objects import JException
from pyjava.jpype.packages import JPackage, is_package

__all__ = ["JImportCustomizer", "registerDomain", "registerImportCustomizer"]

# The top-level names that are taken for Java's even before the start, each with the package that it stands for.
_domains = {name: name for name in ("com", "edu", "gov", "java", "mil", "net", "org")}
_customizers: list[JImportCustomizer] = []


def registerDomain(mod: str, alias: str | None = None) -> None:
    """Let `import mod` give the Java package `alias`, as where a Python module hides that name."""
    _domains[mod] = alias or mod


class JImportCustomizer:
    """Supplies the module for some names inside Java's packages."""

    def canCustomize(self, name: str) -> bool:
        return False

    def getSpec(self, name: str) -> ModuleSpec:
        raise NotImplementedError


def registerImportCustomizer(customizer: JImportCustomizer) -> None:
    _customizers.append(customizer)


class _Imported(JPackage):
    """Here, a class that cannot be loaded or initialised is an ImportError."""

    def _member(self, name: str) -> JPackage | JClass | None:
        try:
            found = super()._member(name)
        except JException as error:
            cause = "initializer error" if isinstance(error, JClass("java.lang.ExceptionInInitializerError")) else error
            raise ImportError(f"Unable to import '{self.__name__}.{name}' due to {cause}") from error
        return _Imported(found.__name__) if isinstance(found, JPackage) else found


class _Finder:
    """The last of Python's finders, so that Python's own modules win."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        parent, _, last = name.rpartition(".")
        if not running.isJVMStarted():
            if name.partition(".")[0] in _domains:
                raise ModuleNotFoundError(f"Attempt to create Java package '{name}' without jvm", name=name)
            return None
        if name in _domains or not parent:
            package = _domains.get(name, name)
            found = _Imported(package) if is_package(package) else None
        elif isinstance(owner := sys.modules.get(parent), JPackage | JClass):
            if customizer := next((each for each in _customizers if each.canCustomize(name)), None):
                return customizer.getSpec(name)
            found = getattr(owner, last, None)
        else:
            return None
        return ModuleSpec(name, self, loader_state=found) if isinstance(found, JPackage | JClass) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        assert placeholder.__spec__ is not None
        found = sys.modules[placeholder.__name__] = placeholder.__spec__.loader_state
        if isinstance(found, JPackage):
            found.__spec__ = placeholder.__spec__


sys.meta_path.append(_Finder())
