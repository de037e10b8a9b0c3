"""Where what pyjava did with a class is not what HotSpot would do. docs/class-loading.md has them all."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classfile.model import ACC_NATIVE
from pyjava.vm.well_known import PRELOADED_CLASSES

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.names import Names
    from pyjava.vm.classes.java_class import JavaClass

_SHOWN_METHODS = 6
_LIBRARY_PREFIXES = ("java.", "jdk.", "sun.")
_CLASSES_FOR_CALL_SITES = ("java.lang.invoke.", "java.lang.runtime.", "jdk.internal.classfile.", "jdk.internal.org.")
_SIGNS_OF_CALL_SITES = ("Lambda", "StringConcat", "ObjectMethods", "SwitchBootstraps", "MethodHandle", "CallSite")


def is_made_by_the_vm(klass: JavaClass) -> bool:
    return klass.pool.record.key.startswith("linked:")


def differences_of(klass: JavaClass) -> list[str]:
    if is_made_by_the_vm(klass):
        return ["pyjava made this class itself. On HotSpot the bootstrap method makes a class or method handles"]
    found = []
    if klass.name in PRELOADED_CLASSES and klass.loader.object is None:
        found.append("pyjava loads this class at every start, and HotSpot may load it later or never")
    declares = klass.vm.execution.natives.declares
    if names := sorted(
        {each.name for each in klass.methods.values() if not each.flags & ACC_NATIVE and declares(each)}
    ):
        more = f" and {len(names) - _SHOWN_METHODS} more" * (len(names) > _SHOWN_METHODS)
        found.append(
            f"pyjava has intrinsics for {', '.join(names[:_SHOWN_METHODS])}{more}. A call that one serves runs no "
            "bytecode, so it resolves, loads and initialises less than on HotSpot"
        )
    return found


def differences_in_loading(names: Names, loaded: list[str], own_call_sites: int) -> list[str]:
    """For names that may be those of the library's classes that link call sites."""
    parts = [each.strip().replace("/", ".") for each in names.text.split(",")]
    is_concerned = (
        any(each.startswith(_CLASSES_FOR_CALL_SITES) for each in [*parts, *loaded])
        or any(sign in names.text for sign in _SIGNS_OF_CALL_SITES)
        or (not loaded and any(each.startswith(_LIBRARY_PREFIXES) for each in parts))
    )
    if not (is_concerned and own_call_sites):
        return []
    return [
        f"pyjava linked {own_call_sites} call site{'s' * (own_call_sites > 1)} itself. HotSpot runs their bootstrap "
        "methods, which load many classes of java.lang.invoke and make hidden ones"
    ]
