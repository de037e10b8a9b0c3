"""Giving a method its function at its first call: translated bytecode, or a native (JVMS 5.6)."""

from __future__ import annotations

import marshal
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from pyjava.vm.classfile.descriptors import split_method_descriptor
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_SYNCHRONIZED, ClassFileError
from pyjava.vm.execution.binding import bindings_of
from pyjava.vm.execution.bodies import Body
from pyjava.vm.execution.dispatch import forget_selections
from pyjava.vm.host.code import labelled, make_function, names_of, namespace_of
from pyjava.vm.host.frames import JavaBuiltins
from pyjava.vm.host.turns import take_turns

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.ir.names import Form
    from pyjava.vm.machine import Machine

Converter = Callable[[Any], Any]


def bind_method(method: Method) -> Function:
    vm, pool = method.owner.vm, method.pool
    function = own_function(method, vm.execution.kept_function)
    if method.pool is not pool:  # redefined meanwhile
        return method.entry()
    if method.function is None:
        method.function = function
        if vm.execution.compiler:
            vm.execution.compiler.first_called(method)
    return method.function


def own_function(method: Method, kept: Callable[[Method], Function | None] | None = None) -> Function:
    """A new function for the method, as it runs when nobody has replaced it."""
    with method.owner.vm.stack.extended():
        if function := method.owner.vm.execution.natives.find(method):
            return function
        if method.flags & ACC_ABSTRACT:
            return _abstract(method)
        return (kept and kept(method)) or translated(method)


def runs_own_bytecode(method: Method) -> bool:
    """Whether its function is a translation, and not a native, an intrinsic or a replacement."""
    bindings = method.pool.bindings
    return bindings is not None and namespace_of(method.function) is bindings.globals


def translated(method: Method) -> Function:
    """A new function that runs the method's own bytecode."""
    stepper = method.owner.vm.execution.stepper
    return stepper.translated(method) if stepper else in_form(method, "plain")


def resumed(body: Body, first_block: int) -> Function:
    """A new function that runs the rest of a body, from a list of the variables at the start of a block."""
    execution = body.method.owner.vm.execution
    function = in_form(body, execution.form, first_block)
    return execution.stepper.adopt(function) if execution.stepper else function


def in_form(version: Method | Body, form: Form, first_block: int | None = None) -> Function:
    pool = version.pool
    return bindings_of(pool).link_function(version, *_translation(pool, version.index, form, first_block))


def _translation(pool: ConstantPool, index: int, form: Form, first_block: int | None) -> Any:
    vm, record = pool.owner.vm, pool.record
    key = index if form == "plain" and first_block is None else (index, form, first_block)
    translation = record.translations.get(key)
    if translation is None:
        from pyjava.vm.tier1.translate import translate_method  # a warm start translates nothing

        try:
            with vm.stack.extended():
                translation = record.translations[key] = translate_method(record.file, index, first_block, form)
        except ClassFileError as error:
            raise vm.exceptions.new(error.error_class, error.message, unverifiable=pool.owner) from None
        vm.cache.changed(record)
    return marshal.loads(translation)


def replace_function(method: Method, function: Function | None) -> None:
    """Make every later call of `method` run `function`, or bind anew if that is None. Running frames go on."""
    vm = method.owner.vm
    method.function = function
    (vm.execution.replaced_methods.add if function else vm.execution.replaced_methods.discard)(method)
    vm.execution.alterations.note_hook(method, function is not None)
    forget_selections(method)
    if vm.execution.compiler:
        vm.execution.compiler.forget(method)
    for klass in vm.classes.loaded():
        pool: Any = klass.pool
        while pool:
            if pool.bindings is not None:
                pool.bindings.unbind(method)
            pool = pool.previous


def native_function(
    method: Method,
    implementation: Function,
    parameter_converters: tuple[Converter | None, ...],
    result_converter: Converter | None,
) -> Function:
    """A Java frame for `method` around `implementation(vm, ...)`, with a converter or None for each argument."""
    vm = method.owner.vm
    if method.flags & ACC_SYNCHRONIZED:
        implementation = _synchronized(method, implementation)
    shape = tuple([converter is not None for converter in parameter_converters])
    names = {"vm": vm, "implementation": implementation, "to_java": result_converter, "take_turns": take_turns}
    names.update({f"convert{number}": each for number, each in enumerate(parameter_converters) if each})
    return framed_function(method, _native_source(shape, result_converter is not None), names)


def framed_function(method: Method, source: str, names: dict[str, Any]) -> Function:
    """The function that `source` defines, as a Java frame of a native method. It has these globals and no builtins."""
    template = method.owner.vm.cache.compiled(source)
    code = labelled(template, names_of(template), method.name, method.owner.name)
    builtins = names["__builtins__"] = JavaBuiltins()
    builtins.declare(Body(method, code))
    return make_function(code, names)


@cache
def _native_source(converted: tuple[bool, ...], converts_result: bool) -> str:
    names = [f"argument{number}" for number in range(len(converted))]
    arguments = [f"convert{number}({name})" if converted[number] else name for number, name in enumerate(names)]
    call = f"implementation({', '.join(['vm', *arguments])})"
    return f"def native({', '.join(names)}): take_turns(); return {f'to_java({call})' if converts_result else call}"


def _synchronized(method: Method, implementation: Function) -> Function:
    def locked(vm: Machine, *arguments: Any) -> Any:
        lock = method.owner.mirror if method.is_static else arguments[0]
        vm.monitors.enter(lock)
        try:
            return implementation(vm, *arguments)
        finally:
            vm.monitors.exit(lock)

    return locked


def _abstract(method: Method) -> Function:
    def fail(vm: Machine, *_: Any) -> None:
        raise vm.exceptions.new(
            "java/lang/AbstractMethodError", f"'{method.source_signature}'", supplier=method.owner, unimplemented=method
        )

    count = len(split_method_descriptor(method.descriptor)[0]) + (not method.is_static)
    return native_function(method, fail, (None,) * count, None)
