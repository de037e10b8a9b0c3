"""How HotSpot's messages say where a class comes from."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass


def kind_of(klass: JavaClass) -> str:
    return "interface" if klass.is_interface else "abstract class" if klass.is_abstract else "class"


def where_is(klass: JavaClass, with_parent: bool = False) -> str:
    return f"{klass.java_name} is in {_home(klass, with_parent)}"


def where_both_are(first: JavaClass, second: JavaClass, with_parent: bool = False) -> str:
    if first.module is second.module:
        return f"{first.java_name} and {second.java_name} are in {_home(second, with_parent)}"
    return f"{where_is(first, with_parent)}; {where_is(second, with_parent)}"


def cast_failure(actual: JavaClass, target: JavaClass) -> str:
    return f"class {actual.java_name} cannot be cast to class {target.java_name} ({where_both_are(actual, target)})"


def _home(klass: JavaClass, with_parent: bool) -> str:
    module, loader = klass.module, klass.loader
    home = f"module {module.name}" if module.name else "unnamed module"
    is_jdk_module = loader.is_privileged and (module.location or "jrt:/java.").startswith(("jrt:/java.", "jrt:/jdk."))
    if module.version and not is_jdk_module:
        home += f"@{module.version}"
    home += f" of loader {loader.description}"
    if with_parent and loader.object and not loader.is_builtin:
        home += f", parent loader {klass.vm.classes.loader_of(loader.object.parent).description}"
    return home
