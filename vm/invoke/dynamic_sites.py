"""Linking an `invokedynamic` instruction (JVMS 5.4.3.6).

The bootstrap methods that compilers use for lambdas, concatenation, records and switches load hundreds of classes at
their first call. The VM links their ordinary uses itself. Whatever is unusual or wrong goes to the real bootstrap
method, which therefore reports every error.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pyjava.vm.classfile.model import METHODREF, unpack_attributes
from pyjava.vm.events import CallSiteLinked
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.invoke.kinds import INVOKE_STATIC

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.classes.members import Function, Method

_CONTEXT = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;"
_TYPE, _HANDLE = "Ljava/lang/invoke/MethodType;", "Ljava/lang/invoke/MethodHandle;"
_SITE = ")Ljava/lang/invoke/CallSite;"
_ANY_ARGUMENTS = f"{_CONTEXT}{_TYPE}[Ljava/lang/Object;{_SITE}"

# The module and function that stand in for each bootstrap method.
_STAND_INS = {
    f"java/lang/invoke/LambdaMetafactory.metafactory{_CONTEXT}{_TYPE}{_TYPE}{_HANDLE}{_TYPE}{_SITE}": (
        "lambdas",
        "link_lambda",
    ),
    f"java/lang/invoke/LambdaMetafactory.altMetafactory{_ANY_ARGUMENTS}": ("lambdas", "link_lambda_with_options"),
    (
        f"java/lang/invoke/StringConcatFactory.makeConcatWithConstants{_CONTEXT}{_TYPE}"
        f"Ljava/lang/String;[Ljava/lang/Object;{_SITE}"
    ): ("concatenation", "link_concatenation"),
    (
        f"java/lang/runtime/ObjectMethods.bootstrap{_CONTEXT}Ljava/lang/invoke/TypeDescriptor;Ljava/lang/Class;"
        f"Ljava/lang/String;[{_HANDLE})Ljava/lang/Object;"
    ): ("record_methods", "link_record_method"),
    f"java/lang/runtime/SwitchBootstraps.typeSwitch{_ANY_ARGUMENTS}": ("switches", "link_type_switch"),
    f"java/lang/runtime/SwitchBootstraps.enumSwitch{_ANY_ARGUMENTS}": ("switches", "link_enum_switch"),
}


class Unusual(Exception):
    """A call site is left to its real bootstrap method."""


def require(condition: object) -> None:
    if not condition:
        raise Unusual


class CallSite:
    """A symbolic reference to a call site. `arguments` are the pool indices of its static arguments."""

    def __init__(self, pool: ConstantPool, index: int) -> None:
        self.pool = pool
        self.caller = pool.owner
        _, specifier, self.name, self.descriptor = pool.entries[index]
        self.bootstrap_index, self.arguments = pool.file.attributes["BootstrapMethods"][specifier]

    def tag(self, position: int) -> int:
        require(position < len(self.arguments))
        tag: int = self.pool.entries[self.arguments[position]][0]
        return tag

    def argument(self, position: int, tag: int) -> Any:
        """What the pool holds for a static argument that must have this tag."""
        require(self.tag(position) == tag)
        entry = self.pool.entries[self.arguments[position]]
        return entry[1] if len(entry) == 2 else entry[1:]

    @property
    def bootstrap_name(self) -> str | None:
        _, kind, member = self.pool.entries[self.bootstrap_index]
        tag, class_index, name, descriptor = self.pool.entries[member]
        if (kind, tag) != (INVOKE_STATIC, METHODREF):
            return None
        return f"{self.pool.entries[class_index][1]}.{name}{descriptor}"


def link_call_site(pool: ConstantPool, method_index: int, offset: int) -> Method | Function:
    """A function, or a static method of an initialised class."""
    bytecode = unpack_attributes(pool.file.methods[method_index][3])["Code"][2]
    index = int.from_bytes(bytecode[offset + 1 : offset + 3])
    vm, by_the_vm = pool.owner.vm, True
    try:
        if (target := _link_without_bootstrap(CallSite(pool, index))) is None:
            by_the_vm = False
            with vm.stack.extended():
                from pyjava.vm.invoke.polymorphic import link_through_bootstrap

            target = link_through_bootstrap(pool, index)
    except Thrown as thrown:
        if vm.events.listeners:
            vm.events.report(CallSiteLinked(pool, index, by_the_vm, None, thrown.throwable))
        raise
    if vm.events.listeners:
        vm.events.report(CallSiteLinked(pool, index, by_the_vm, target, None))
    return target


def _link_without_bootstrap(site: CallSite) -> Method | Function | None:
    if stand_in := _STAND_INS.get(site.bootstrap_name or ""):
        with site.caller.vm.stack.extended():
            link = getattr(import_module(f"{__package__}.{stand_in[0]}"), stand_in[1])
        try:
            return link(site)  # type: ignore[no-any-return]
        except Unusual:
            pass
        except Thrown as thrown:
            if not thrown.is_a("java/lang/IncompatibleClassChangeError"):  # the library words these differently
                raise
    return None
