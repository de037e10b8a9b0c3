"""The options of the command line that cure a failure which comes of the module system."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.names import dotted
from pyjava.diagnostics.explain.output import Answer
from pyjava.diagnostics.explain.places import Place, Places
from pyjava.diagnostics.remedies import remedy_for_class
from pyjava.vm.classfile.model import ACC_PUBLIC, MODULE, ClassFileError
from pyjava.vm.classfile.parser import parse_class

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.modules import Module
    from pyjava.vm.machine import Machine

_ANY_UNNAMED = "ALL-UNNAMED"
_MODULE = r"(?:unnamed module @\w+|module ([\w.]+))"
# The library's words, in reflection and in method handles.
_CLOSED = re.compile(rf'module ([\w.]+) does not "?(open|export)s? ([\w.]+)"? to {_MODULE}')
_UNREAD = re.compile(rf"module ([\w.]+) does not read {_MODULE}")
_LOOKED_UP = re.compile(
    r"(?:accessible|violation): (?:class |interface )?([^\s,]+), from (?:class |interface )?(\S+) \("
)
_LEFT_THE_JDK = (
    "javax/xml/bind/", "javax/xml/ws/", "javax/xml/soap/", "javax/jws/", "javax/activation/", "javax/activity/",
    "javax/rmi/CORBA/", "org/omg/",
)  # fmt: skip


def for_message(vm: Machine, error: str, loaded: Callable[[str], list[JavaClass]]) -> Answer:
    if closed := _CLOSED.search(error):
        owner, verb, package, user = closed.groups()
        return _cure(vm, [f"--add-{verb}s {owner}/{package}={user or _ANY_UNNAMED}"], owner, user)
    if unread := _UNREAD.search(error):
        return _cure(vm, [f"--add-reads {unread[1]}={unread[2] or _ANY_UNNAMED}"], *unread.groups())
    if looked_up := _LOOKED_UP.search(error):
        targets, accessors = (loaded(each.replace(".", "/")) for each in looked_up.groups())
        if len(targets) == len(accessors) == 1:
            return for_access(accessors[0], targets[0])
    return {}


def for_access(accessor: JavaClass, target: JavaClass) -> Answer:
    """JVMS 5.4.4. An error tells of one lack, but both may have to be made up for."""
    user, owner, options = accessor.module, target.module, []
    if not user.reads(owner):
        options.append(f"--add-reads {user.name}={owner.name or _ANY_UNNAMED}")
    if not owner.exports(target.package, user):
        options.append(f"--add-exports {owner.name}/{dotted(target.package)}={user.name or _ANY_UNNAMED}")
    return _cure(accessor.vm, options, owner.name, user.name) if options and target.flags & ACC_PUBLIC else {}


def _cure(vm: Machine, options: list[str], *modules: str | None) -> Answer:
    if outside := [each for each in modules if each and not _in_boot_layer(vm, each)]:
        return {"remedy": f"No option reaches the module {outside[0]}, since it is not in the boot layer"}
    return {"options": options}


def _in_boot_layer(vm: Machine, name: str) -> bool:
    """java.base is older than its layer, and so does not refer to it."""
    modules = _modules_of_builtin_loaders(vm)
    return name == "java.base" or any(each.name == name and each.object and each.object.layer for each in modules)


def _modules_of_builtin_loaders(vm: Machine) -> set[Module]:
    with vm.classes.lock:
        return {module for each in vm.classes.loaders if each.is_builtin for module in each.packages.values()}


def for_missing_class(vm: Machine, places: Places, name: str) -> Answer:
    package = name.rpartition("/")[0]
    module = vm.home.image.module_of(package)
    with vm.classes.lock:
        owner = next(filter(None, (each.packages.get(package) for each in vm.classes.loaders if each.is_builtin)), None)
    if module and vm.home.image.read(module, f"{name}.class"):
        source = "the class library"
    elif holder := next((each for each in module_path(vm, places) if name in each.readers), None):
        module, source = module_name(holder), holder.name
    elif owner:
        return {"remedy": f"Its package is the module {owner.name}'s, so the class path is not searched for it"}
    elif name.startswith(_LEFT_THE_JDK):
        return {"remedy": "Its package left the JDK in Java 11, so a jar has to supply it"}
    else:
        return {"remedy": remedy_for_class(vm, name)}
    if not module or _in_boot_layer(vm, module):
        return {}
    remedy = f"It is in the module {module} of {source}, which is not in the module graph"
    limit = vm.options.properties.get("jdk.module.limitmods")  # which would hide the modules that this one requires
    widening = [f"--limit-modules {limit},{module}"] if limit else []
    return {"options": [*widening, f"--add-modules {module}"], "remedy": remedy}


def module_path(vm: Machine, places: Places) -> Iterator[Place]:
    """An entry is a module, or a folder of them."""
    for entry in map(Path, filter(None, vm.options.properties.get("jdk.module.path", "").split(":"))):
        with suppress(OSError):
            for path in [entry] if _is_module(entry) else filter(_is_module, sorted(entry.iterdir())):
                yield places.at(str(path.absolute()))


def _is_module(path: Path) -> bool:
    return (path / "module-info.class").is_file() or (path.name.endswith(".jar") and path.is_file())


def module_name(place: Place) -> str | None:
    """By the rules of `ModuleFinder.of`."""
    is_multi_release = place.manifest.get("multi-release", "").lower() == "true"
    versioned = [each for each in place.entries if is_multi_release and each.endswith("/module-info.class")]
    if data := next(filter(None, map(place.resource, ["module-info.class", *versioned])), None):
        with suppress(ClassFileError, LookupError):
            file = parse_class(data)
            tag, name = file.pool[int.from_bytes(file.attributes["Module"][:2])]
            return str(name) if tag == MODULE else None
        return None
    stem = re.split(r"-\d+(?:\.|$)", Path(place.location).stem)[0]
    return place.manifest.get("automatic-module-name") or ".".join(re.findall(r"[A-Za-z0-9]+", stem))
