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
    from pyjava.vm.execution.machine_forms import MachineForm
    from pyjava.vm.machine import Machine

Decorated = TypeVar("Decorated", bound=Callable[..., Any])
Factory = Callable[["Machine", "Method"], "Function | None"]

# In the JDK's C code these look up addresses and field IDs, which this VM does not need.
SET_UP_NATIVES = frozenset(("registerNatives()V", "initIDs()V"))
_MODULES_THAT_SET_UP_C = ("java.desktop", "jdk.sctp")  # their C code does run


class NativeClass:
    """The natives of a class. Give more names where other releases declare the same natives in another class.

    Each decorator takes one or more signatures, name + descriptor. On a method that has bytecode, all but `method`
    declare an intrinsic. `compiled` says what machine code does instead of calling it.
    """

    def __init__(self, *class_names: str) -> None:
        self.class_names = class_names
        self.factories: dict[str, Factory] = {}
        self.machine_forms: dict[str, MachineForm] = {}
        self.kept: set[str] = set()

    def method(self, *signatures: str, compiled: MachineForm | None = None) -> Callable[[Decorated], Decorated]:
        """`function(vm, [this,] *parameters)`, run in a Java frame. Annotations convert: see `conversions`.

        Only for a native: later releases often give a native's name to Java code that does more than call it.
        """

        def declare(function: Decorated) -> Decorated:
            self.factory(*signatures, compiled=compiled)(
                lambda vm, method: _framed(method, function) if method.flags & ACC_NATIVE else None
            )
            return function

        return declare

    def replacement(self, *signatures: str) -> Callable[[Decorated], Decorated]:
        """The same, in place of a method's bytecode."""

        def declare(function: Decorated) -> Decorated:
            self.factory(*signatures)(lambda vm, method: _framed(method, function))
            return function

        return declare

    def leaf(self, *signatures: str, compiled: MachineForm | None = None) -> Callable[[Decorated], Decorated]:
        """`function([this,] *parameters)`, called directly: no VM, no conversion and no Java frame."""

        def declare(function: Decorated) -> Decorated:
            self.factory(*signatures, compiled=compiled)(lambda vm, method: function)
            return function

        return declare

    def factory(self, *signatures: str, compiled: MachineForm | None = None) -> Callable[[Decorated], Decorated]:
        """`function(vm, method)` gives the leaf, once per VM; or None, to leave the method as it is."""

        def declare(function: Decorated) -> Decorated:
            self.factories.update(dict.fromkeys(signatures, function))
            if compiled:
                self.only_compiled(compiled, *signatures)
            return function

        return declare

    def intrinsic(self, *signatures: str, compiled: MachineForm | None = None) -> Callable[[Decorated], Decorated]:
        """`function(vm, original)` gives the leaf. What is rare, or throws, it leaves to `original`."""

        def declare(function: Decorated) -> Decorated:
            self.factory(*signatures, compiled=compiled)(lambda vm, method: function(vm, _bytecode_of(method)))
            return function

        return declare

    def constant(self, value: object, *signatures: str, compiled: MachineForm | None = None) -> None:
        """For natives whose true answer in this VM is always `value`, or that have nothing to do here (None)."""
        self.leaf(*signatures, compiled=compiled)(lambda *_: value)

    def only_compiled(self, form: MachineForm, *signatures: str) -> None:
        """For methods whose bytecode is good enough in tier 1."""
        self.machine_forms.update(dict.fromkeys(signatures, form))

    def keep(self, *signatures: str) -> None:
        """These do not step aside when the library is altered, since this VM needs more than their bytecode."""
        self.kept.update(signatures)


def _framed(method: Method, function: Function) -> Function:
    return native_function(method, function, *converters_for(method.owner.vm, function))


def _bytecode_of(method: Method) -> Function:
    function = None

    def run_bytecode(*arguments: Any) -> Any:
        nonlocal function
        function = function or translated(method)
        return function(*arguments)

    return run_bytecode


class LibraryNatives:
    """The natives that this package has for the JDK's own modules. Any other is looked for in JNI libraries."""

    def declares(self, method: Method) -> bool:
        return self.lists(method) and _applies(method)

    def lists(self, method: Method) -> bool:
        return _is_of_the_library(method) and method.signature in factories_of(method.owner.name)

    def machine_form(self, method: Method) -> MachineForm | None:
        form = machine_forms_of(method.owner.name).get(method.signature) if _is_of_the_library(method) else None
        return form if form and _applies(method) else None

    def find(self, method: Method) -> Function | None:
        function = _declared_function(method) if _is_of_the_library(method) else None
        if function is None and method.flags & ACC_NATIVE:
            from pyjava.vm.native.binding import jni_function  # most programs have no such method

            return jni_function(method)
        return function


def _declared_function(method: Method) -> Function | None:
    owner, is_native = method.owner, method.flags & ACC_NATIVE
    if not (is_native or factories_of(owner.name)):
        return None
    signature = owner.vm.execution.unprefixed(method.signature) if is_native else method.signature
    if (factory := factories_of(owner.name).get(signature)) and _applies(method):
        return factory(owner.vm, method)
    if is_native and signature in SET_UP_NATIVES and owner.module.name not in _MODULES_THAT_SET_UP_C:
        return lambda *_: None
    return None


def _is_of_the_library(method: Method) -> bool:
    return method.owner.loader.is_privileged or (method.owner.module.location or "").startswith("jrt:")


def _applies(method: Method) -> bool:
    """Whether what is declared for it may take the place of its code."""
    if method.flags & ACC_NATIVE or not method.owner.vm.execution.alterations.affect(method):
        return True
    return any(method.signature in natives.kept for natives in _declared_for(method.owner.name))


@cache
def factories_of(class_name: str) -> dict[str, Factory]:
    return {key: factory for natives in _declared_for(class_name) for key, factory in natives.factories.items()}


@cache
def machine_forms_of(class_name: str) -> dict[str, MachineForm]:
    return {key: form for natives in _declared_for(class_name) for key, form in natives.machine_forms.items()}


def _declared_for(class_name: str) -> list[NativeClass]:
    package, _, simple_name = class_name.partition("$")[0].rpartition("/")
    stem = _modules_in(package).get(simple_name.replace("_", "").lower())
    if stem is None:
        return []
    home = f"{package}/{stem}"
    return [
        declared
        for path in [home, *(f"{home}/{part}" for part in _modules_in(home).values())]
        for declared in list(vars(import_module(f"{__package__}.{path.replace('/', '.')}")).values())
        if isinstance(declared, NativeClass) and class_name in declared.class_names
    ]


@cache
def _modules_in(package: str) -> dict[str, str]:
    """The modules and packages in one folder, by their names without underscores."""
    folder = os.path.join(os.path.dirname(__file__), package)
    entries = os.listdir(folder) if package and os.path.isdir(folder) else []
    stems = [entry.removesuffix(".py") for entry in entries if not entry.startswith("__")]
    return {stem.replace("_", ""): stem for stem in stems if stem.isidentifier()}
