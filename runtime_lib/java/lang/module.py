"""java.lang.Module: the library tells the VM of each module, and of what it reads and exports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classes.modules import Module
from pyjava.vm.heap.strings import text_of

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/Module")


@natives.method("defineModule0(Ljava/lang/Module;ZLjava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V")
def define_module(
    vm: Machine, java_module: JavaObject, is_open: int, version: str | None, location: str | None, names: JavaArray
) -> None:
    name, loader = text_of(java_module.name), vm.classes.loader_of(java_module.loader)
    packages = [text_of(each).replace(".", "/") for each in names.data]
    is_base = name == "java.base" and not vm.classes.modules_are_defined
    if not is_base:
        _check_definition(name, loader, packages)
    module = vm.classes.java_base if is_base else Module(name, loader)
    module.is_open, module.version, module.location = bool(is_open), version, location
    module.define(java_module, packages)
    if is_base:
        _patch_early_mirrors(vm, java_module)
        vm.classes.modules_are_defined = True


def _check_definition(name: str, loader: Loader, packages: list[str]) -> None:
    vm = loader.vm
    if name == "java.base":
        raise vm.exceptions.new("java/lang/IllegalArgumentException", "Class loader must be the boot class loader")
    if not loader.is_privileged and (package := next((p for p in packages if p.partition("/")[0] == "java"), None)):
        assert loader.object is not None
        raise vm.exceptions.new(
            "java/lang/IllegalArgumentException",
            f"Class loader (instance of): {loader.object.vm_class.java_name} tried to define prohibited package name: "
            f"{package.replace('/', '.')}",
        )
    if name in loader.module_names:
        raise vm.exceptions.new("java/lang/IllegalStateException", f"Module {name} is already defined")
    with vm.classes.lock:
        loaded = {klass.package for klass in loader.defined} if loader.object else set()
    for package in packages:
        if package in loader.packages or package in loaded:
            other = loader.module_of(package).name
            place = f"another module, {other}," if other else "the unnamed module"
            raise vm.exceptions.new(
                "java/lang/IllegalStateException",
                f"Package {package} for module {name} is already in {place} defined to the class loader",
            )


def _patch_early_mirrors(vm: Machine, java_base: JavaObject) -> None:
    """Classes loaded before now belong to java.base, which had no object yet."""
    klass: JavaClass | None
    for klass in (*vm.classes.loaded(), *vm.classes.primitives.values()):
        while klass and klass.module is vm.classes.java_base:
            klass.mirror.module = java_base
            klass = klass.array_class


def module_of(vm: Machine, java_module: JavaObject) -> Module:
    return java_module.vm_peer or vm.classes.loader_of(java_module.loader).unnamed_module


@natives.method("addReads0(Ljava/lang/Module;Ljava/lang/Module;)V")
def add_reads(vm: Machine, reader: JavaObject, other: JavaObject | None) -> None:
    if other is None:
        module_of(vm, reader).reads_all_unnamed = True
    else:
        module_of(vm, reader).add_reads(module_of(vm, other))


@natives.method("addExports0(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V")
def add_exports(vm: Machine, exporter: JavaObject, package: str, other: JavaObject) -> None:
    module_of(vm, exporter).add_exports(package.replace(".", "/"), module_of(vm, other))


@natives.method("addExportsToAll0(Ljava/lang/Module;Ljava/lang/String;)V")
def export_to_all(vm: Machine, exporter: JavaObject, package: str) -> None:
    module_of(vm, exporter).exported_to_all.add(package.replace(".", "/"))


@natives.method("addExportsToAllUnnamed0(Ljava/lang/Module;Ljava/lang/String;)V")
def export_to_unnamed(vm: Machine, exporter: JavaObject, package: str) -> None:
    module_of(vm, exporter).exported_to_unnamed.add(package.replace(".", "/"))
