"""The named modules that a look-up searches, and what they provide. Java's objects are read, and never called."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.names import location_of
from pyjava.vm.heap.strings import text_of

if TYPE_CHECKING:
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.classes.modules import Module
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


def named_modules(vm: Machine) -> list[Module]:
    """Those of every layer that have a package. The modules of proxies are in no layer."""
    with vm.classes.lock:
        loaders = sorted(vm.classes.loaders, key=lambda each: -each.serial)
        modules = dict.fromkeys(module for each in loaders for module in list(each.packages.values()))
    return [each for each in modules if each.object and (each.object.layer or each is vm.classes.java_base)]


def seen_by_loaders(loaders: list[Loader]) -> list[Module]:
    """Their own, and the rest of each layer that they have a part in, but for the boot and platform loaders' parts."""
    modules = named_modules(loaders[0].vm)
    layers = {_layer_of(each) for each in modules if each.loader in loaders and not each.loader.is_privileged}
    return [
        each
        for each in modules
        if each.loader in loaders or (_layer_of(each) in layers and not each.loader.is_privileged)
    ]


def seen_by_layer(vm: Machine, layer: JavaObject) -> list[Module]:
    layers = [layer]
    for each in layers:
        layers += [parent for parent in _elements(each.parents) if parent not in layers]
    found = [each for each in named_modules(vm) if _layer_of(each) in layers]
    return [*found, vm.classes.java_base] if found else []  # java.base is older than its layer


def layer_name(vm: Machine, layer: JavaObject) -> str:
    own = [each for each in named_modules(vm) if _layer_of(each) is layer]
    if any(each.loader.is_privileged for each in own):
        return "the boot layer"
    return "the layer of " + (", ".join(sorted(str(each.name) for each in own)) or "no module")


def provided_by(module: Module) -> dict[str, list[str]]:
    """By service. An automatic module provides what its files list."""
    java_module: Any = module.object
    clauses = _elements(java_module.descriptor.provides)
    return {text_of(each.service): list(map(text_of, _elements(each.providers))) for each in clauses}


def place_of(module: Module) -> str:
    return location_of(module.location or f"jrt:/{module.name}" * module.loader.is_privileged or f"{module.name}")


def _layer_of(module: Module) -> Any:
    return module.object and module.object.layer


def _elements(collection: Any) -> list[Any]:
    """Of what `List.of` or `Set.of` gives. Either marks an empty slot with null or with a plain Object."""
    slots: Iterable[Any] = (
        collection.elements.data if hasattr(collection, "elements") else (collection.e0, collection.e1)
    )
    return [each for each in slots if each is not None and each.vm_class.superclass]
