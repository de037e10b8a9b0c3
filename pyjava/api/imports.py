"""Java's packages as Python's modules, so that `from java.util import ArrayList` works."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec
from keyword import iskeyword
from types import ModuleType
from typing import TYPE_CHECKING, Any

from pyjava.api.gate import Gate
from pyjava.api.lookup import class_if_present
from pyjava.api.objects import JClass, JException, python_name
from pyjava.api.packages import Packages
from pyjava.api.results import facade_of
from pyjava.vm.classfile.model import ACC_PUBLIC

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


class JPackage(ModuleType):
    """A Java package. Its attributes are its classes and its subpackages."""

    def __init__(self, vm: Machine, package: str, module_name: str | None = None) -> None:
        super().__init__(package.replace("/", ".") if module_name is None else module_name)
        self.__path__: list[str] = []
        self._vm, self._package = vm, package

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return self._public_classes()
        is_pythons = name.startswith(("__", "_repr_", "_ipython_"))
        if is_pythons or (member := self._member(name)) is None:
            raise AttributeError(f"the Java package {self.__name__} has no class or package {name!r}")
        return vars(self).setdefault(name, member)

    def __dir__(self) -> list[str]:
        return [python_name(each) for names in self._vm.state(Packages).members(self._package) for each in names]

    def __repr__(self) -> str:
        return f"<Java package {self._package.replace('/', '.')}>"

    def _member(self, name: str) -> JPackage | JClass | None:
        return self._subpackage(name) or self._vm.state(Gate).run(self._class, self._inner_name(name))

    def _inner_name(self, name: str) -> str:
        java_name = name[:-1] if name.endswith("_") and iskeyword(name[:-1]) else name
        return f"{self._package}/{java_name}".removeprefix("/")

    def _subpackage(self, name: str) -> JPackage | None:
        package = self._inner_name(name)
        if not name.isidentifier() or not self._vm.state(Packages).exists(package):
            return None
        return JPackage(self._vm, package, f"{self.__name__}.{name}".removeprefix("."))

    def _class(self, name: str) -> JClass | None:
        klass = class_if_present(self._vm, name)
        return facade_of(klass) if klass else None

    def _public_classes(self) -> list[str]:
        found = []
        for name in sorted(map(python_name, self._vm.state(Packages).members(self._package)[1])):
            with suppress(JException, AttributeError):  # it needs a library that is absent
                found += [name] * bool(getattr(self, name)._class.flags & ACC_PUBLIC)
        return found


class JavaFinder:
    """The last of Python's finders, so that Python's own modules win. It is also the loader of what it finds."""

    def __init__(self, vm: Machine, prefix: str) -> None:
        self._prefix = prefix
        self._root = JPackage(vm, "", prefix)
        self._imported: dict[str, Any] = {}

    def install(self) -> None:
        for other in list(sys.meta_path):
            if isinstance(other, JavaFinder) and other._prefix == self._prefix:
                other.remove()
        sys.meta_path.append(self)

    def remove(self) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        while self._imported:
            name, member = self._imported.popitem()
            parent, _, attribute = name.rpartition(".")
            if sys.modules.get(name) is member:
                del sys.modules[name]
            with suppress(KeyError):  # a folder of classes on sys.path is a namespace package, which stays
                del vars(sys.modules[parent])[attribute]

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        member = self._find(name)
        return None if member is None else ModuleSpec(name, self, loader_state=member)  # type: ignore[arg-type]

    def _find(self, name: str) -> JPackage | JClass | None:
        """Every import that fails in the process comes here, so only one from a Java package may run Java code."""
        parts = name.split(".")
        if self._root._vm.threads.has_ended or (self._prefix and parts.pop(0) != self._prefix):
            return None
        found: Any = self._root
        for part in parts:
            if not isinstance(found, JPackage):
                return None
            found = found._subpackage(part) if found is self._root else getattr(found, part, None)
        return found  # type: ignore[no-any-return]

    def create_module(self, spec: ModuleSpec) -> JPackage | None:
        return spec.loader_state if isinstance(spec.loader_state, JPackage) else None

    def exec_module(self, module: ModuleType) -> None:
        """A class takes the place of its module, which lets its nested classes and static members be imported."""
        assert module.__spec__ is not None
        sys.modules[module.__name__] = self._imported[module.__name__] = module.__spec__.loader_state
