"""Deriving a class from a class file (JVMS 5.3.5)."""

from __future__ import annotations

from _thread import get_ident
from typing import TYPE_CHECKING

from pyjava.vm.classes.access import nest_host_of
from pyjava.vm.classes.constant_pool import ConstantPool
from pyjava.vm.classes.constraints import record_defining_loader
from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.classes.loading import load_class
from pyjava.vm.classes.members import Field, Method
from pyjava.vm.classes.mirrors import create_mirror
from pyjava.vm.classes.preparation import lay_out_fields
from pyjava.vm.classes.supertypes import check_final_methods, check_superclass, check_superinterface
from pyjava.vm.classfile.model import ClassFile, ClassFileError
from pyjava.vm.events import ClassFileParsed, ClassLoaded, DefinitionFailed
from pyjava.vm.heap.objects import Thrown

if TYPE_CHECKING:
    from pyjava.vm.cache.classes import ClassRecord
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


def define_class(
    loader: Loader,
    name: str | None,
    data: bytes,
    source: str | None,
    protection_domain: JavaObject | None = None,
    is_patch: bool = False,
) -> JavaClass:
    """Define the class in `data`, which must be called `name` if that is given."""
    vm = loader.vm
    with vm.stack:
        original = given = data
        if vm.classes.transform:
            original, data = vm.classes.transform(loader, name, data, protection_domain)
        file = None
        try:
            record = read_class_file(loader, name, data, vm.classes.verifies(loader))
            file = record.file
            if name is not None and file.name != name:
                message = wrong_name_message(vm, name, file.name)
                raise vm.exceptions.new("java/lang/NoClassDefFoundError", message, misnamed=file.name, source=source)
            klass = derive_class(loader, record, source, protection_domain, original)
        except Thrown as thrown:
            if vm.events.listeners:
                vm.events.report(DefinitionFailed(loader, name, source, file, thrown.throwable))
            raise
        if is_patch or data is not given:
            vm.execution.alterations.note_class(klass)
        return klass


def wrong_name_message(vm: Machine, requested: str, found: str) -> str:
    return (
        f"{requested} (wrong name: {found})"
        if vm.release.wrong_name_message_starts_with_request
        else (f"{found} (wrong name: {requested})")
    )


def read_class_file(loader: Loader, name: str | None, data: bytes, checked: bool) -> ClassRecord:
    """Steps 1 and 2: the format and the version."""
    vm = loader.vm
    variant = f"checked{vm.release.feature}{'+preview' * vm.options.enable_preview}" if checked else "trusted"
    return vm.cache.by_content(data, variant, lambda: parse(vm, data, name, checked, loader))


def parse(vm: Machine, data: bytes, name: str | None, checked: bool, loader: Loader | None = None) -> ClassFile:
    # Imported late: a warm start parses nothing, and construct is slow to import.
    try:
        with vm.stack.extended():
            if checked:
                from pyjava.vm.classfile.checks import parse_checked

                file = parse_checked(data, name, vm.release.max_class_version, vm.options.enable_preview)
            else:
                from pyjava.vm.classfile.parser import parse_class

                file = parse_class(data)
    except ClassFileError as error:
        raise vm.exceptions.new(error.error_class, error.message, unreadable=name, loader=loader, data=data) from None
    if vm.events.listeners:
        vm.events.report(ClassFileParsed(file.name))
    return file


def derive_class(
    loader: Loader,
    record: ClassRecord,
    source: str | None,
    protection_domain: JavaObject | None = None,
    class_file: bytes | None = None,
) -> JavaClass:
    klass = _build(loader, record, record.file.name, source, protection_domain)
    klass.class_file = class_file
    # Step 5. Two threads may have derived a boot class at once; the first to get here wins.
    winner = record_defining_loader(klass)
    if winner is klass:
        _announce(klass)
    return winner


def derive_hidden_class(
    host: JavaClass,
    record: ClassRecord,
    *,
    name: str | None = None,
    nestmate: bool = False,
    strong: bool = False,
    protection_domain: JavaObject | None = None,
) -> JavaClass:
    """A class that no loader can find by name. Unless `strong`, it can be unloaded before its loader."""
    unique_name = f"{name or record.file.name}+0x{next(host.vm.classes.serials):016x}"
    klass = _build(host.loader, record, unique_name, host.java_name, protection_domain, hidden=True)
    klass.nest_host = nest_host_of(host) if nestmate else klass
    if strong:
        host.loader.strong_hidden.append(klass)
    _announce(klass)
    return klass


def _build(
    loader: Loader,
    record: ClassRecord,
    name: str,
    source: str | None,
    protection_domain: JavaObject | None,
    hidden: bool = False,
) -> JavaClass:
    file = record.file
    loader.vm.threads.right_of_way.claim()
    superclass, interfaces = _load_supertypes(loader, name, file)
    if name.startswith("java/") and not loader.is_privileged:
        package = name.rpartition("/")[0].replace("/", ".")
        message = f"Class loader (instance of): {loader.description} tried to load prohibited package name: {package}"
        raise loader.vm.exceptions.new("java/lang/SecurityException", message)
    klass = JavaClass(name, file.flags, loader, loader.module_of(name.rpartition("/")[0]), superclass, interfaces)
    klass.is_hidden = hidden
    klass.source = source
    klass.protection_domain = protection_domain
    klass.attributes = file.attributes
    pool = klass.pool = ConstantPool(klass, record)
    klass.fields = {(info[1], info[2]): Field(klass, index, info) for index, info in enumerate(file.fields)}
    klass.methods = {info[1] + info[2]: Method(pool, index, info) for index, info in enumerate(file.methods)}
    if superclass and loader.vm.classes.checks_supertypes(loader):
        check_superclass(klass, superclass)
        for interface in interfaces:
            check_superinterface(klass, interface)
        check_final_methods(klass)
    loader.vm.memory.metaspace.make_room(klass)
    lay_out_fields(klass)
    create_mirror(klass)
    return klass


def _load_supertypes(loader: Loader, name: str, file: ClassFile) -> tuple[JavaClass | None, tuple[JavaClass, ...]]:
    """Steps 3 and 4. Like HotSpot, and unlike the specification's order, this asks for the interfaces first."""
    vm = loader.vm
    attempt = (get_ident(), loader.serial, name)
    if attempt in vm.classes.derivations or name == file.super_name or name in file.interface_names:
        raise vm.exceptions.new("java/lang/ClassCircularityError", name, circular=name, loader=loader)
    vm.classes.derivations.add(attempt)
    try:
        interfaces = tuple([load_class(loader, each, "supertype", name) for each in file.interface_names])
        return load_class(loader, file.super_name, "supertype", name) if file.super_name else None, interfaces
    finally:
        vm.classes.derivations.discard(attempt)


def _announce(klass: JavaClass) -> None:
    with klass.vm.classes.lock:
        klass.loader.defined.add(klass)
        klass.vm.memory.metaspace.record(klass)
    if klass.vm.events.listeners:
        klass.vm.events.report(ClassLoaded(klass))
