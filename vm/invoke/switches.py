"""Switches over patterns, linked as `SwitchBootstraps` specifies.

The method takes the selector and the index at which to start, and gives the index of the first label that matches.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classfile.model import ACC_ENUM, ACC_STATIC, CLASS, INTEGER, STRING
from pyjava.vm.invoke.assembler import ClassAssembler, MethodAssembler
from pyjava.vm.invoke.dynamic_sites import CallSite, require
from pyjava.vm.invoke.method_types import resolve_signature

if TYPE_CHECKING:
    from collections.abc import Callable

    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method

    # Writes the test of the label at a position, and gives the jumps that are taken when it fails.
    LabelTest = Callable[[MethodAssembler, CallSite, int], list[int]]

_SELECTOR, _RESTART = 0, 1
_MAX_LABELS = 1000  # what surely fits in one method
_EQUALS = ("java/lang/String", "equals(Ljava/lang/Object;)Z")


def link_type_switch(site: CallSite) -> Method:
    _selector_type(site)
    return _link(site, _test_type_label)


def link_enum_switch(site: CallSite) -> Method:
    enum = _selector_type(site)
    require(enum.flags & ACC_ENUM and enum.superclass is enum.vm.classes.boot_class("java/lang/Enum"))
    for position in range(len(site.arguments)):
        require(site.tag(position) == STRING or site.argument(position, CLASS) == enum.name)
    return _link(site, _test_enum_label)


def _selector_type(site: CallSite) -> JavaClass:
    signature = resolve_signature(site.caller, site.descriptor)
    require(len(signature.parameters) == 2 and site.descriptor.endswith(";I)I"))
    return signature.parameters[_SELECTOR]


def _link(site: CallSite, test_label: LabelTest) -> Method:
    count = len(site.arguments)
    require(count <= _MAX_LABELS)
    klass = ClassAssembler(site.caller, [])
    code = klass.add_method(ACC_STATIC, "typeSwitch", site.descriptor)
    code.load(_RESTART)
    from_the_start = code.jump("ifeq")
    code.load(_RESTART)
    code.push(count + 1)
    code.call("java/util/Objects", "checkIndex(II)I")
    code.emit("pop")
    code.land(from_the_start)
    code.load(_SELECTOR)
    _return_unless(code, -1, [code.jump("ifnonnull")])
    for position in range(count):
        mismatches = test_label(code, site, position)
        code.load(_RESTART)
        code.push(position)
        _return_unless(code, position, [*mismatches, code.jump("if_icmpgt")])
    _return_unless(code, count, [])
    return klass.define("$$TypeSwitch").methods["typeSwitch" + site.descriptor]


def _return_unless(code: MethodAssembler, result: int, jumps: list[int]) -> None:
    code.push(result)
    code.emit_return()
    code.land(*jumps)


def _test_type_label(code: MethodAssembler, site: CallSite, position: int) -> list[int]:
    if site.tag(position) == CLASS:
        return [_jump_unless_instance(code, site.pool.class_at(site.arguments[position]))]
    if site.tag(position) == STRING:
        code.push(site.argument(position, STRING))
        code.load(_SELECTOR)
        code.call(*_EQUALS)
        return [code.jump("ifeq")]
    value = site.argument(position, INTEGER)
    not_a_number = _jump_unless_instance(code, code.vm.classes.boot_class("java/lang/Number"))
    code.load(_SELECTOR)
    code.call("java/lang/Number", "intValue()I")
    unboxed = code.jump("goto")
    code.land(not_a_number)
    not_a_character = _jump_unless_instance(code, code.vm.classes.boot_class("java/lang/Character"))
    code.load(_SELECTOR)
    code.call("java/lang/Character", "charValue()C")
    code.land(unboxed)
    code.push(value)
    return [not_a_character, code.jump("if_icmpne")]


def _test_enum_label(code: MethodAssembler, site: CallSite, position: int) -> list[int]:
    if site.tag(position) == CLASS:
        return []
    code.push(site.argument(position, STRING))
    code.load(_SELECTOR)
    code.call("java/lang/Enum", "name()Ljava/lang/String;")
    code.call(*_EQUALS)
    return [code.jump("ifeq")]


def _jump_unless_instance(code: MethodAssembler, klass: JavaClass) -> int:
    code.load(_SELECTOR)
    code.with_class("instanceof", klass)
    return code.jump("ifeq")
