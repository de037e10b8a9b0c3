"""Lambda expressions and method references, linked as `LambdaMetafactory` specifies."""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING

from pyjava.vm.classes.resolution import is_polymorphic
from pyjava.vm.classfile.model import (
    ACC_BRIDGE,
    ACC_FINAL,
    ACC_PRIVATE,
    ACC_PROTECTED,
    ACC_PUBLIC,
    ACC_STATIC,
    CLASS,
    INTEGER,
    METHOD_HANDLE,
    METHOD_TYPE,
)
from pyjava.vm.invoke import kinds
from pyjava.vm.invoke.adaptation import adapt, box, is_adaptable, is_void
from pyjava.vm.invoke.assembler import ClassAssembler, MethodAssembler
from pyjava.vm.invoke.dynamic_sites import CallSite, require
from pyjava.vm.invoke.method_types import Signature, resolve_signature

if TYPE_CHECKING:
    from collections.abc import Iterator

    from pyjava.vm.classes.members import Method
    from pyjava.vm.machine import Machine

# The flags of `altMetafactory`.
_SERIALIZABLE, _HAS_MARKERS, _HAS_BRIDGES = 1, 2, 4
_PLAIN_ARGUMENTS = 3

_SERIALIZED = "java/lang/invoke/SerializedLambda"
_SERIALIZED_CONSTRUCTOR = (
    f"<init>(Ljava/lang/Class;{'Ljava/lang/String;' * 3}I{'Ljava/lang/String;' * 4}[Ljava/lang/Object;)V"
)


def link_lambda(site: CallSite) -> Method:
    require(len(site.arguments) == _PLAIN_ARGUMENTS)
    return Lambda(site).link()


def link_lambda_with_options(site: CallSite) -> Method:
    linked = Lambda(site)
    positions = count(_PLAIN_ARGUMENTS)
    flags = site.argument(next(positions), INTEGER)

    def listed(flag: int, tag: int) -> Iterator[int]:
        length = site.argument(next(positions), INTEGER) if flags & flag else 0
        require(length >= 0)
        for _ in range(length):
            require(site.tag(position := next(positions)) == tag)
            yield site.arguments[position]

    linked.interfaces += [site.pool.class_at(index) for index in listed(_HAS_MARKERS, CLASS)]
    linked.methods += [
        resolve_signature(site.caller, site.pool.entries[index][1]) for index in listed(_HAS_BRIDGES, METHOD_TYPE)
    ]
    require(next(positions) == len(site.arguments))
    linked.is_serializable = bool(flags & _SERIALIZABLE)
    return linked.link()


class Implementation:
    """The method handle that a lambda calls, resolved without making the handle."""

    def __init__(self, site: CallSite) -> None:
        pool = site.pool
        self.kind, index = site.argument(1, METHOD_HANDLE)
        require(self.kind >= kinds.INVOKE_VIRTUAL)
        self.referenced = pool.class_at(pool.entries[index][1])
        declared = resolve_signature(site.caller, pool.entries[index][3])
        method = self.method = pool.method_at(index)
        require(method.is_static == (self.kind == kinds.INVOKE_STATIC) and not is_polymorphic(method))
        require(self.kind != kinds.INVOKE_SPECIAL or (method.flags & ACC_PRIVATE and method.owner is site.caller))
        require(not method.flags & ACC_PROTECTED or method.owner.shares_package_with(site.caller))
        self.has_receiver = self.kind not in (kinds.INVOKE_STATIC, kinds.NEW_INVOKE_SPECIAL)
        self.parameters = [self.referenced] * self.has_receiver + declared.parameters
        self.result = self.referenced if self.kind == kinds.NEW_INVOKE_SPECIAL else declared.result

    @property
    def instruction(self) -> str:
        if self.method.is_static:
            return "invokestatic"
        if self.referenced.is_interface:
            return "invokeinterface"
        return "invokespecial" if self.method.flags & ACC_PRIVATE or not self.has_receiver else "invokevirtual"


class Lambda:
    def __init__(self, site: CallSite) -> None:
        self.site = site
        self.vm = site.caller.vm
        self.factory = resolve_signature(site.caller, site.descriptor)
        self.interfaces = [self.factory.result]
        self.methods = [resolve_signature(site.caller, site.argument(0, METHOD_TYPE))]  # the bridges follow
        self.implementation = Implementation(site)
        self.enforced = resolve_signature(site.caller, site.argument(2, METHOD_TYPE))  # the type with generics applied
        self.is_serializable = False

    def link(self) -> Method:
        """The static method that gives an instance for the captured values."""
        self._check()
        serializable = self.vm.classes.boot_class("java/io/Serializable")
        extends_serializable = any(serializable in each.supertypes for each in self.interfaces)
        if self.is_serializable and not extends_serializable:
            self.interfaces.append(serializable)

        klass = ClassAssembler(self.site.caller, list(dict.fromkeys(self.interfaces)))
        fields = [
            klass.add_field(ACC_PRIVATE | ACC_FINAL, f"arg${number}", captured.descriptor)
            for number, captured in enumerate(self.factory.parameters, 1)
        ]
        self._add_constructor(klass, fields)
        for signature in self.methods:
            self._add_interface_method(klass, fields, signature)
        if self.is_serializable:
            self._add_write_replace(klass, fields)
        elif extends_serializable:
            _add_refusals_to_serialize(klass)
        return self._define_with_factory(klass, fields)

    def _check(self) -> None:
        """The linkage invariants of `LambdaMetafactory`."""
        implementation, enforced, captured = self.implementation, self.enforced, self.factory.parameters
        require(all(each.is_interface for each in self.interfaces))
        require(len({each.descriptor for each in self.methods}) == len(self.methods))
        supplied = captured + enforced.parameters
        require(len(supplied) == len(implementation.parameters))
        for position, (source, target) in enumerate(zip(supplied, implementation.parameters, strict=True)):
            if position == 0 and implementation.has_receiver:
                require(target in source.supertypes)
            else:
                require(source is target if position < len(captured) else is_adaptable(source, target, may_cast=False))
        if not is_void(enforced.result):
            require(not is_void(implementation.result))
            require(is_adaptable(implementation.result, enforced.result, may_cast=True))
        for method in self.methods:
            require(len(method.parameters) == len(enforced.parameters))
            types = zip([*enforced.parameters, enforced.result], [*method.parameters, method.result], strict=True)
            require(all(erased in exact.supertypes for exact, erased in types))

    def _add_constructor(self, klass: ClassAssembler, fields: list[int]) -> None:
        code = klass.add_method(ACC_PRIVATE, "<init>", self.site.descriptor.rpartition(")")[0] + ")V")
        code.emit("aload_0")
        code.call("java/lang/Object", "<init>()V")
        code.emit("aload_0")
        _store_parameters(code, fields)
        code.emit("pop")
        code.emit_return()

    def _add_interface_method(self, klass: ClassAssembler, fields: list[int], signature: Signature) -> None:
        implementation = self.implementation
        is_flagged = signature is not self.methods[0] and self.vm.release.lambda_bridges_are_flagged
        flags = ACC_PUBLIC | ACC_BRIDGE if is_flagged else ACC_PUBLIC
        code = klass.add_method(flags, self.site.name, signature.descriptor)
        if implementation.kind == kinds.NEW_INVOKE_SPECIAL:
            code.with_class("new", implementation.referenced)
            code.emit("dup")
        for field in fields:
            code.emit("aload_0")
            code.emit("getfield", field)
        for position, enforced in enumerate(self.enforced.parameters):
            code.load(position)
            adapt(code, signature.parameters[position], enforced)
            adapt(code, enforced, implementation.parameters[len(fields) + position])
        code.invoke(implementation.instruction, implementation.method, implementation.referenced)
        if not is_void(signature.result):
            adapt(code, implementation.result, signature.result)
        elif not is_void(implementation.result):
            code.emit("pop2" if implementation.result.descriptor in ("J", "D") else "pop")
        code.emit_return()

    def _add_write_replace(self, klass: ClassAssembler, fields: list[int]) -> None:
        from pyjava.vm.invoke.member_names import call_kind

        implementation, method = self.implementation, self.implementation.method
        kind = implementation.kind
        declaring = call_kind(implementation.referenced, method, dispatches=True)[1]
        if kind in (kinds.INVOKE_VIRTUAL, kinds.INVOKE_INTERFACE):
            kind = kinds.INVOKE_INTERFACE if declaring.is_interface else kinds.INVOKE_VIRTUAL
        code = klass.add_method(ACC_PRIVATE | ACC_FINAL, "writeReplace", "()Ljava/lang/Object;")
        code.with_class("new", self.vm.classes.boot_class(_SERIALIZED))
        code.emit("dup")
        code.with_class("ldc_w", self.site.caller)
        for value in (
            *(self.factory.result.name, self.site.name, self.methods[0].descriptor),
            *(kind, declaring.name, method.name, method.descriptor),
            self.enforced.descriptor,
            len(fields),
        ):
            code.push(value)
        code.with_class("anewarray", self.vm.classes.boot_class("java/lang/Object"))
        for position, captured in enumerate(self.factory.parameters):
            code.emit("dup")
            code.push(position)
            code.emit("aload_0")
            code.emit("getfield", fields[position])
            if captured.is_primitive:
                box(code, captured.descriptor)
            code.emit("aastore")
        code.call(_SERIALIZED, _SERIALIZED_CONSTRUCTOR)
        code.emit_return()

    def _define_with_factory(self, klass: ClassAssembler, fields: list[int]) -> Method:
        """The factory and the shared instance are taken out of the class again, since HotSpot's has neither."""
        code = klass.add_method(ACC_STATIC, "$create", self.site.descriptor)
        if fields:
            code.with_class("new", None)
            _store_parameters(code, fields)
        else:
            shared = klass.add_field(ACC_STATIC | ACC_FINAL, "$instance", self.factory.result.descriptor)
            code.emit("getstatic", shared)
        code.emit_return()
        numbered = self.vm.release.lambda_classes_are_numbered
        defined = klass.define(f"$$Lambda${next(self.vm.state(_lambda_numbers))}" if numbered else "$$Lambda")
        if not fields:
            defined.pool.field_at(shared).value = defined.allocator()()
            defined.fields.clear()
        return defined.methods.popitem()[1]


def _lambda_numbers(_: Machine) -> Iterator[int]:
    return count(1)


def _store_parameters(code: MethodAssembler, fields: list[int]) -> None:
    """Into the object on top of the stack, which stays there."""
    for position, field in enumerate(fields):
        code.emit("dup")
        code.load(position)
        code.emit("putfield", field)


def _add_refusals_to_serialize(klass: ClassAssembler) -> None:
    """For a lambda whose interface became Serializable after it was compiled."""
    refusal = "java/io/NotSerializableException"
    for name, stream in (("writeObject", "ObjectOutputStream"), ("readObject", "ObjectInputStream")):
        code = klass.add_method(ACC_PRIVATE | ACC_FINAL, name, f"(Ljava/io/{stream};)V")
        code.with_class("new", code.vm.classes.boot_class(refusal))
        code.emit("dup")
        code.push("Non-serializable lambda")
        code.call(refusal, "<init>(Ljava/lang/String;)V")
        code.emit("athrow")
