"""The conversions between a lambda's interface method and its implementation (see `LambdaMetafactory`)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classfile.descriptors import KINDS, PRIMITIVE_NAMES
from pyjava.vm.invoke.boxing import WIDER, WRAPPED, WRAPPERS

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.invoke.assembler import MethodAssembler

_OPCODE_LETTERS = {"I": "i", "J": "l", "F": "f", "D": "d"}


def is_void(klass: JavaClass) -> bool:
    return klass.is_primitive and klass.name == "void"


def is_adaptable(source: JavaClass, target: JavaClass, may_cast: bool) -> bool:
    """For two types other than void. Only a result may need a cast."""
    if source is target:
        return True
    if target.is_primitive:
        primitive = source.descriptor if source.is_primitive else WRAPPED.get(source.name)
        return target.descriptor in WIDER[primitive] if primitive else may_cast
    if source.is_primitive:
        return target in source.vm.classes.boot_class(WRAPPERS[source.descriptor]).supertypes
    return may_cast or target in source.supertypes


def adapt(code: MethodAssembler, source: JavaClass, target: JavaClass) -> None:
    """Convert the value on top of the stack."""
    if source is target:
        return
    if not source.is_primitive and not target.is_primitive:
        if target not in source.supertypes:
            code.with_class("checkcast", target)
    elif not target.is_primitive:
        box(code, source.descriptor)
    elif source.is_primitive:
        _widen(code, source.descriptor, target.descriptor)
    else:
        _unbox(code, source, target.descriptor)


def box(code: MethodAssembler, primitive: str) -> None:
    code.call(WRAPPERS[primitive], f"valueOf({primitive})L{WRAPPERS[primitive]};")


def _unbox(code: MethodAssembler, source: JavaClass, target: str) -> None:
    primitive = WRAPPED.get(source.name)
    if primitive:
        wrapper = source.name
    else:
        primitive, wrapper = target, WRAPPERS[target] if target in "ZC" else "java/lang/Number"
        code.with_class("checkcast", source.vm.classes.boot_class(wrapper))
    code.call(wrapper, f"{PRIMITIVE_NAMES[primitive]}Value(){primitive}")
    _widen(code, primitive, target)


def _widen(code: MethodAssembler, source: str, target: str) -> None:
    if KINDS[source] != KINDS[target]:
        code.emit(f"{_OPCODE_LETTERS[KINDS[source]]}2{_OPCODE_LETTERS[KINDS[target]]}")
