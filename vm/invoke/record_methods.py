"""The `equals`, `hashCode` and `toString` of records, linked as `ObjectMethods` specifies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classfile.model import ACC_STATIC, CLASS, METHOD_HANDLE, STRING
from pyjava.vm.heap.strings import text_of
from pyjava.vm.invoke.assembler import ClassAssembler, MethodAssembler
from pyjava.vm.invoke.boxing import WRAPPERS
from pyjava.vm.invoke.concatenation import Texts, literal, specifier_for
from pyjava.vm.invoke.dynamic_sites import CallSite, require
from pyjava.vm.invoke.kinds import GET_FIELD
from pyjava.vm.invoke.method_types import resolve_type

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field, Function, Method
    from pyjava.vm.heap.objects import JavaObject, JavaString

_DESCRIPTORS = {"equals": "({}Ljava/lang/Object;)Z", "hashCode": "({})I", "toString": "({})Ljava/lang/String;"}
_FIRST_GETTER = 2


def link_record_method(site: CallSite) -> Method | Function:
    record = site.caller
    require(site.argument(0, CLASS) == record.name)
    require(site.descriptor == _DESCRIPTORS.get(site.name, "").format(record.descriptor))
    components = [_component(site, position) for position in range(_FIRST_GETTER, len(site.arguments))]
    require(site.argument(1, STRING) == ";".join([each.name for each in components]))
    if site.name == "toString":
        return _to_string(record, components)
    klass = ClassAssembler(record, [])
    code = klass.add_method(ACC_STATIC, site.name, site.descriptor)
    (_write_equals if site.name == "equals" else _write_hash_code)(code, record, components)
    return klass.define("$$ObjectMethods").methods[site.name + site.descriptor]


def _component(site: CallSite, position: int) -> Field:
    kind, index = site.argument(position, METHOD_HANDLE)
    require(kind == GET_FIELD)
    field = site.pool.field_at(index)
    require(field.owner is site.caller and not field.is_static)
    resolve_type(site.caller, field.descriptor)
    return field


def _write_equals(code: MethodAssembler, record: JavaClass, components: list[Field]) -> None:
    code.load(0)
    code.load(1)
    same = code.jump("if_acmpeq")
    code.load(1)
    code.with_class("instanceof", record)
    differences = [code.jump("ifeq")]
    for field in reversed(components):  # the library's order, which an `equals` with side effects shows
        for position in (0, 1):
            code.load(position)
            code.emit("getfield", code.klass.field_index(field))
        differences.append(_jump_if_different(code, field.descriptor))
    code.land(same)
    code.push(1)
    code.emit_return()
    code.land(*differences)
    code.push(0)
    code.emit_return()


def _jump_if_different(code: MethodAssembler, descriptor: str) -> int:
    if descriptor not in WRAPPERS:
        code.call("java/util/Objects", "equals(Ljava/lang/Object;Ljava/lang/Object;)Z")
        return code.jump("ifeq")
    if descriptor in "FD":
        code.call(WRAPPERS[descriptor], f"compare({descriptor * 2})I")
    elif descriptor == "J":
        code.emit("lcmp")
    else:
        return code.jump("if_icmpne")
    return code.jump("ifne")


def _write_hash_code(code: MethodAssembler, _: JavaClass, components: list[Field]) -> None:
    code.push(0)
    for field in components:
        code.push(31)
        code.emit("imul")
        code.load(0)
        code.emit("getfield", code.klass.field_index(field))
        if field.descriptor not in WRAPPERS:
            code.call("java/util/Objects", "hashCode(Ljava/lang/Object;)I")
        elif field.descriptor in "ZJFD":  # the others are their own hash codes
            code.call(WRAPPERS[field.descriptor], f"hashCode({field.descriptor})I")
        code.emit("iadd")
    code.emit_return()


def _to_string(record: JavaClass, components: list[Field]) -> Function:
    vm = record.vm
    texts = vm.state(Texts)
    name = text_of(vm.calls.virtual(record.mirror, "getSimpleName()Ljava/lang/String;"))
    listed = ", ".join([f"{literal(each.name)}={specifier_for(each.descriptor)}" for each in components])
    template = f"{literal(name)}[{listed}]"
    readers = [(each.slot, texts.converters.get(each.descriptor[0], int)) for each in components]

    def to_string(instance: JavaObject) -> JavaString:
        return texts.to_string(template % tuple([convert(getattr(instance, slot)) for slot, convert in readers]))

    return to_string
