"""Where what pyjava did with a class is not what HotSpot would do. docs/class-loading.md has them all."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.resolution import is_polymorphic
from pyjava.vm.classfile.model import ACC_NATIVE, METHODREF
from pyjava.vm.well_known import PRELOADED_CLASSES

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.names import Names
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method

_SHOWN_METHODS = 6
_LIBRARY_PREFIXES = ("java.", "jdk.", "sun.")
_CLASSES_FOR_CALL_SITES = ("java.lang.invoke.", "java.lang.runtime.", "jdk.internal.classfile.", "jdk.internal.org.")
_SIGNS_OF_CALL_SITES = ("Lambda", "StringConcat", "ObjectMethods", "SwitchBootstraps", "MethodHandle", "CallSite")

AT_OWN_CALL_SITE = "HotSpot runs the bootstrap method, after resolving the method handles and types that it takes"
AT_OBJECT_CONSTRUCTOR = "pyjava leaves out calls of Object's empty constructor, so it does not resolve them"
AT_BOOT_SUPERTYPES = "HotSpot checks the supertypes of the boot loader's classes too"
AT_INTRINSICS = (
    "a method that is marked (intrinsic) has code of pyjava's own. A call that this serves runs no bytecode, so it "
    "resolves, loads and initialises less than on HotSpot"
)


def is_made_by_the_vm(klass: JavaClass) -> bool:
    return klass.pool.record.key.startswith("linked:")


def has_intrinsic(method: Method) -> bool:
    if method.flags & ACC_NATIVE:
        return is_polymorphic(method) and method.owner.name == "java/lang/invoke/VarHandle"
    return method.owner.vm.execution.natives.declares(method)


def calls_object_constructor(klass: JavaClass) -> bool:
    entries = klass.pool.entries
    return any(
        each[0] == METHODREF and each[2] == "<init>" and entries[each[1]][1] == "java/lang/Object"
        for each in map(entries.__getitem__, range(len(entries)))
    )


def differences_of(klass: JavaClass) -> list[str]:
    if is_made_by_the_vm(klass):
        return ["pyjava made this class itself. On HotSpot the bootstrap method makes a class or method handles"]
    found = []
    if klass.name in PRELOADED_CLASSES and klass.loader.object is None:
        found.append("pyjava loads this class at every start, and HotSpot may load it later or never")
    if names := sorted({each.name for each in klass.methods.values() if has_intrinsic(each)}):
        more = f" and {len(names) - _SHOWN_METHODS} more" * (len(names) > _SHOWN_METHODS)
        found.append(
            f"pyjava has intrinsics for {', '.join(names[:_SHOWN_METHODS])}{more}. A call that one serves runs no "
            "bytecode, so it resolves, loads and initialises less than on HotSpot"
        )
    return found


def differences_in_loading(names: Names, loaded: list[str], own_call_sites: int) -> list[str]:
    """For names that may be those of the library's classes which only HotSpot needs."""
    parts = [each.strip().replace("/", ".") for each in names.text.split(",")]
    is_absent = not loaded and any(each.startswith(_LIBRARY_PREFIXES) for each in parts)
    is_for_call_sites = any(each.startswith(_CLASSES_FOR_CALL_SITES) for each in [*parts, *loaded]) or any(
        sign in names.text for sign in _SIGNS_OF_CALL_SITES
    )
    found = []
    if own_call_sites and (is_absent or is_for_call_sites):
        found.append(
            f"pyjava linked {own_call_sites} call site{'s' * (own_call_sites > 1)} itself. HotSpot runs their "
            "bootstrap methods, which load many classes of java.lang.invoke and make hidden ones"
        )
    if is_absent:
        found.append("HotSpot loads more of the library: at start-up, and where pyjava has intrinsics")
    return found
