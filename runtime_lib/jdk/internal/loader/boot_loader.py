"""jdk.internal.loader.BootLoader."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/loader/BootLoader")


@natives.method("setBootLoaderUnnamedModule0(Ljava/lang/Module;)V")
def set_unnamed_module(vm: Machine, module: JavaObject) -> None:
    vm.classes.boot_loader.unnamed_module.define(module, [])


@natives.method("getSystemPackageNames()[Ljava/lang/String;")
def loaded_packages(vm: Machine) -> JavaArray:
    return vm.objects.string_array(list(vm.classes.boot_path.package_sources))


@natives.method("getSystemPackageLocation(Ljava/lang/String;)Ljava/lang/String;")
def package_location(vm: Machine, package: str) -> str | None:
    source = vm.classes.boot_path.package_sources.get(package)
    return source and (vm.classes.boot_loader.module_of(package).location or source)
