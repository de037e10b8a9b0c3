"""java.lang.ClassLoader: how a loader written in Java defines and finds classes."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classes.derivation import define_class, derive_hidden_class, read_class_file
from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.classes.linking import link_class
from pyjava.vm.classes.loading import find_class
from pyjava.vm.events import LoaderAsked

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/ClassLoader")

_NESTMATE, _HIDDEN, _STRONG = 1, 2, 4  # the flags of `defineClass0`


@natives.method(
    "defineClass1(Ljava/lang/ClassLoader;Ljava/lang/String;[BIILjava/security/ProtectionDomain;Ljava/lang/String;)"
    "Ljava/lang/Class;"
)
def define_from_array(
    vm: Machine,
    loader: Loader,
    name: str | None,
    data: bytes,
    offset: int,
    length: int,
    domain: JavaObject | None,
    source: str | None,
) -> JavaClass:
    return define_class(loader, _internal(name), _region(vm, data, offset, length), source, domain)


@natives.method(
    "defineClass2(Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/nio/ByteBuffer;IILjava/security/ProtectionDomain;"
    "Ljava/lang/String;)Ljava/lang/Class;"
)
def define_from_direct_buffer(
    vm: Machine,
    loader: Loader,
    name: str | None,
    buffer: JavaObject,
    offset: int,
    length: int,
    domain: JavaObject | None,
    source: str | None,
) -> JavaClass:
    return define_class(loader, _internal(name), ctypes.string_at(buffer.address + offset, length), source, domain)


@natives.method(
    "defineClass0(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;[BIILjava/security/ProtectionDomain;ZI"
    "Ljava/lang/Object;)Ljava/lang/Class;"
)
def define_for_lookup(
    vm: Machine,
    loader: Loader,
    host: JavaClass,
    name: str | None,
    data: bytes,
    offset: int,
    length: int,
    domain: JavaObject | None,
    initialise: int,
    flags: int,
    class_data: JavaObject | None,
) -> JavaClass:
    name, data = _internal(name), _region(vm, data, offset, length)
    if flags & _HIDDEN:
        with vm.stack:
            record = read_class_file(host.loader, None, data, vm.classes.verifies(host.loader))
            klass = derive_hidden_class(
                host,
                record,
                name=name,
                nestmate=bool(flags & _NESTMATE),
                strong=bool(flags & _STRONG),
                protection_domain=domain,
            )
        klass.mirror.classData = class_data
    else:
        klass = define_class(host.loader, name, data, host.java_name, domain)
    if initialise:
        initialise_class(klass, "reflection")
    else:
        link_class(klass)
    return klass


def _internal(name: str | None) -> str | None:
    return name and name.replace(".", "/")


def _region(vm: Machine, data: bytes, offset: int, length: int) -> bytes:
    if length < 0:
        raise vm.exceptions.new("java/lang/ArrayIndexOutOfBoundsException")
    if offset < 0 or offset + length > len(data):
        message = f"Array region {offset}..{offset + length} out of bounds for length {len(data)}"
        raise vm.exceptions.new("java/lang/ArrayIndexOutOfBoundsException", message)
    return data[offset : offset + length]


@natives.method("findBootstrapClass(Ljava/lang/String;)Ljava/lang/Class;")
def find_bootstrap_class(vm: Machine, name: str | None) -> JavaClass | None:
    return find_class(vm.classes.boot_loader, name.replace(".", "/"), "delegation") if name else None


@natives.method("findLoadedClass0(Ljava/lang/String;)Ljava/lang/Class;")
def find_loaded_class(vm: Machine, this: Loader, name: str | None) -> JavaClass | None:
    internal_name = _internal(name) or ""
    if vm.events.listeners:
        vm.events.report(LoaderAsked(this, internal_name))
    return this.classes.get(internal_name)


@natives.method("retrieveDirectives()Ljava/lang/AssertionStatusDirectives;")
def assertion_directives(vm: Machine) -> JavaObject:
    rules = vm.options.assertion_rules
    classes = {name: enabled for name, enabled in rules if not name.endswith("...")}
    packages = {name.removesuffix("..."): enabled for name, enabled in rules if name.endswith("...")}
    directives = vm.objects.allocate("java/lang/AssertionStatusDirectives")
    directives.classes, directives.classEnabled = (
        vm.objects.string_array(classes),
        vm.objects.array_of("Z", classes.values()),
    )
    directives.packages, directives.packageEnabled = (
        vm.objects.string_array(packages),
        vm.objects.array_of("Z", packages.values()),
    )
    directives.deflt = int(vm.options.user_assertions)
    return directives
