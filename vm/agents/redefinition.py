"""Replacing the code of loaded classes, for agents (JVM TI, "Redefine Classes").

A class keeps its identity, its fields and its `Method` objects, and gets a new constant pool. Frames that are
running finish with the code and the pool that they started with.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.cache.classes import ClassRecord
from pyjava.vm.classes.derivation import read_class_file
from pyjava.vm.classes.linking import link_class
from pyjava.vm.classes.verification import verify
from pyjava.vm.classfile.model import ACC_NATIVE, ClassFile
from pyjava.vm.events import ClassRedefined
from pyjava.vm.execution.functions import replace_function

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass

_CLASS_MODIFIERS = 0x7631  # the flags of JVMS table 4.1-B, without ACC_MODULE


def is_modifiable(klass: JavaClass) -> bool:
    return not (klass.is_primitive or klass.component or klass.is_hidden)


def class_file_of(klass: JavaClass) -> bytes:
    """Where a retransformation starts. A class from the image keeps no copy."""
    return klass.class_file or klass.vm.home.image.read(klass.module.name or "", klass.name + ".class") or b""


def check_redefinition(klass: JavaClass, data: bytes) -> ClassRecord:
    """Parse and verify `data`, which may differ from `klass` only in its code, constants and annotations."""
    vm = klass.vm
    checked = vm.options.verify != "none"  # an agent's work is not trusted, even in a boot class
    record = read_class_file(klass.loader, klass.name, data, checked)
    if record.file.name != klass.name:
        raise vm.exceptions.new("java/lang/NoClassDefFoundError", "class names don't match")
    link_class(klass)
    if change := _forbidden_change(klass.pool.file, record.file):
        raise vm.exceptions.new(
            "java/lang/UnsupportedOperationException", f"class redefinition failed: attempted to {change}"
        )
    if checked:
        verify(klass, record)
    return record


def _forbidden_change(old: ClassFile, new: ClassFile) -> str | None:
    if (old.super_name, old.interface_names) != (new.super_name, new.interface_names):
        return "change superclass or interfaces"
    if (old.flags ^ new.flags) & _CLASS_MODIFIERS:
        return "change the class modifiers"
    if _relations(old) != _relations(new):
        return "change the class NestHost, NestMembers, Record, or PermittedSubclasses attribute"
    if [field[:3] for field in old.fields] != [field[:3] for field in new.fields]:
        return "change the schema (add/remove fields)"
    before, after = ({info[1:3]: info[0] & ~ACC_NATIVE for info in file.methods} for file in (old, new))
    if before.keys() - after.keys():
        return "delete a method"
    if after.keys() - before.keys():
        return "add a method"
    return "change method modifiers" if before != after else None


def _relations(file: ClassFile) -> list[object]:
    attributes = file.attributes
    named = (
        attributes.get("NestMembers", ()),
        attributes.get("PermittedSubclasses", ()),
        [attributes.get("NestHost", 0)],
    )
    components = [component[:2] for component in attributes.get("Record", ())]
    return [components, *({file.pool[index] for index in indices} for indices in named)]


def redefine(klass: JavaClass, record: ClassRecord) -> None:
    """Install what `check_redefinition` accepted."""
    vm, file = klass.vm, record.file
    pool = type(klass.pool)(klass, record)  # a watched pool's successor is watched too
    with vm.stack.extended(), vm.classes.lock:
        pool.previous, klass.pool, klass.attributes = klass.pool, pool, file.attributes
        for field, info in zip(klass.fields.values(), file.fields, strict=True):
            field.packed = info[3]
        for index, (flags, name, descriptor, packed) in enumerate(file.methods):
            method = klass.methods[name + descriptor]
            method.pool, method.index, method.flags, method.packed = pool, index, flags, packed
            replace_function(method, None)
        vm.execution.alterations.note_class(klass)
        for each in vm.classes.loaded():
            if klass in each.supertypes:
                each.mirror.classRedefinedCount += 1  # the library then drops what it cached for reflection
    if vm.events.listeners:
        vm.events.report(ClassRedefined(klass))
