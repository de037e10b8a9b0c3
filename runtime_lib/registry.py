"""Declaring natives and intrinsics, and finding the one for a method.

Those of `java/io/FileInputStream`, and of its nested classes, are in `java/io/file_input_stream.py`, or in the
modules of a package of that name. A module is imported when a method of its class is first called.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from pyjava.runtime_lib.conversions import converters_for
from pyjava.vm.classfile.model import ACC_NATIVE
from pyjava.vm.execution.functions import native_function, translated

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.machine import Machine

Decorated = TypeVar("Decorated", bound=Callable[..., Any])
Factory = Callable[["Machine", "Method"], "Function | None"]

# In the JDK's C code these look up addresses and field IDs, which this VM does not need.
SET_UP_NATIVES = frozenset(("registerNatives()V", "initIDs()V"))


class NativeClass:
    """The natives of a class. Give more names where other releases declare the same natives in another class.

    Each decorator takes one or more signatures, name + descriptor. On a method that has bytecode, it declares an
    intrinsic.
    """

    def __init__(self, *class_names: str) -> None:
        self.class_names = class_names
        self.factories: dict[str, Factory] = {}

    def method(self, *signatures: str) -> Callable[[Decorated], Decorated]:
        """`function(vm, [this,] *parameters)`, run in a Java frame. Annotations convert: see `conversions`."""

        def declare(function: Decorated) -> Decorated:
            self.factory(*signatures)(
                lambda vm, method: native_function(method, function, *converters_for(vm, function))
            )
            return function

        return declare

    def leaf(self, *signatures: str) -> Callable[[Decorated], Decorated]:
        """`function([this,] *parameters)`, called directly: no VM, no conversion and no Java frame."""

        def declare(function: Decorated) -> Decorated:
            self.factory(*signatures)(lambda vm, method: function)
            return function

        return declare

    def factory(self, *signatures: str) -> Callable[[Decorated], Decorated]:
        """`function(vm, method)` gives the leaf, once per VM; or None, to leave the method as it is."""

        def declare(function: Decorated) -> Decorated:
            self.factories.update(dict.fromkeys(signatures, function))
            return function

        return declare

    def intrinsic(self, *signatures: str) -> Callable[[Decorated], Decorated]:
        """`function(vm, original)` gives the leaf. What is rare, or throws, it leaves to `original`."""

        def declare(function: Decorated) -> Decorated:
            self.factory(*signatures)(lambda vm, method: function(vm, _bytecode_of(method)))
            return function

        return declare

    def constant(self, value: object, *signatures: str) -> None:
        """For natives whose true answer in this VM is always `value`, or that have nothing to do here (None)."""
        self.leaf(*signatures)(lambda *_: value)


def _bytecode_of(method: Method) -> Function:
    function = None

    def run_bytecode(*arguments: Any) -> Any:
        nonlocal function
        function = function or translated(method)
        return function(*arguments)

    return run_bytecode


class LibraryNatives:
    """The natives of the JDK's own modules."""

    def declares(self, method: Method) -> bool:
        return _is_of_the_library(method) and method.signature in factories_of(method.owner.name)

    def find(self, method: Method) -> Function | None:
        owner = method.owner
        if not _is_of_the_library(method) or not (method.flags & ACC_NATIVE or factories_of(owner.name)):
            return None
        signature = method.signature
        if method.flags & ACC_NATIVE:
            for prefix in reversed([prefix for prefixes in owner.vm.native_prefixes.values() for prefix in prefixes]):
                signature = signature.removeprefix(prefix)
        if factory := factories_of(owner.name).get(signature):
            return factory(owner.vm, method)
        if method.flags & ACC_NATIVE and signature in SET_UP_NATIVES:
            return lambda *_: None
        return None


def _is_of_the_library(method: Method) -> bool:
    return method.owner.loader.is_privileged or (method.owner.module.location or "").startswith("jrt:")


@cache
def factories_of(class_name: str) -> dict[str, Factory]:
    package, _, simple_name = class_name.partition("$")[0].rpartition("/")
    stem = _modules_in(package).get(simple_name.replace("_", "").lower())
    if stem is None:
        return {}
    found: dict[str, Factory] = {}
    for path in [
        f"{package}/{stem}",
        *(f"{package}/{stem}/{part}" for part in _modules_in(f"{package}/{stem}").values()),
    ]:
        for declared in list(vars(import_module(f"{__package__}.{path.replace('/', '.')}")).values()):
            if isinstance(declared, NativeClass) and class_name in declared.class_names:
                found.update(declared.factories)
    return found


@cache
def _modules_in(package: str) -> dict[str, str]:
    """The modules and packages in one folder, by their names without underscores."""
    folder = os.path.join(os.path.dirname(__file__), package)
    entries = os.listdir(folder) if package and os.path.isdir(folder) else []
    stems = [entry.removesuffix(".py") for entry in entries if not entry.startswith("__")]
    return {stem.replace("_", ""): stem for stem in stems if stem.isidentifier()}
