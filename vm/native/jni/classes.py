"""Classes, objects and their monitors, the registering of natives, and what a JNIEnv knows of its VM."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.derivation import define_class
from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.classes.loading import load_class, system_loader
from pyjava.vm.classfile.descriptors import source_signature
from pyjava.vm.classfile.model import ACC_NATIVE
from pyjava.vm.host.layout import WORD
from pyjava.vm.host.raw_memory import view, write_pointer
from pyjava.vm.native.entries import entry_of
from pyjava.vm.native.jni.prototypes import jni
from pyjava.vm.native.jni.strings import read_utf
from pyjava.vm.threads.callers import calling_methods

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine
    from pyjava.vm.native.environment import Environment

_LIBRARIES = "jdk/internal/loader/NativeLibraries"
_NO_CLASS = "java/lang/NoClassDefFoundError"


@jni("jint GetVersion()")
def version(env: Environment) -> int:
    return env.vm.release.jni_version


@jni("status GetJavaVM(pointer)")
def java_vm(env: Environment, result: int) -> None:
    write_pointer(result, env.interface.address)


@jni("jclass DefineClass(utf, jobject, pointer, jint)")
def define(env: Environment, name: str | None, loader: JavaObject | None, data: int, size: int) -> JavaClass:
    return define_class(env.vm.classes.loader_of(loader), name, bytes(view(data, max(size, 0))), None)


@jni("jclass FindClass(utf)")
def find(env: Environment, name: str | None) -> JavaClass:
    if name is None:
        raise env.vm.exceptions.new(_NO_CLASS, "No class name given")
    if name.startswith("L") and name.endswith(";"):  # HotSpot takes a descriptor too
        name = name[1:-1]
    klass = load_class(_calling_loader(env.vm), name, "native code")
    initialise_class(klass, "native code")
    return klass


def _calling_loader(vm: Machine) -> Loader:
    """That of the native method, or in JNI_OnLoad that of the library. With neither, the system class loader."""
    if method := next(calling_methods(), None):
        if method.owner.name != _LIBRARIES:
            return method.owner.loader
        if mirror := vm.calls.static(_LIBRARIES, "getFromClass()Ljava/lang/Class;"):
            return mirror.vm_peer.loader  # type: ignore[no-any-return]
    return vm.classes.loader_of(system_loader(vm))


@jni("jclass GetSuperclass(jclass)")
def superclass(env: Environment, klass: JavaClass) -> JavaClass | None:
    return None if klass.is_interface else klass.superclass


@jni("jboolean IsAssignableFrom(jclass, jclass)")
def is_assignable(env: Environment, klass: JavaClass, target: JavaClass) -> bool:
    return target in klass.supertypes


@jni("jobject GetModule(jobject)")
def module(env: Environment, mirror: JavaObject | None) -> Any:
    if mirror is None:
        raise env.vm.exceptions.new("java/lang/NullPointerException", "class is null")
    if mirror.vm_class.name != "java/lang/Class":
        raise env.vm.exceptions.new("java/lang/IllegalArgumentException", "Invalid class")
    return mirror.module


@jni("jobject AllocObject(jclass)")
def allocate_object(env: Environment, klass: JavaClass) -> JavaObject:
    if klass.is_abstract or klass.component:
        name = None if klass.is_primitive else klass.java_name
        raise env.vm.exceptions.new("java/lang/InstantiationException", name)
    if klass.name == "java/lang/Class":
        raise env.vm.exceptions.new("java/lang/IllegalAccessException", klass.java_name)
    return env.vm.objects.allocate(klass)


@jni("jclass GetObjectClass(jobject)")
def class_of(env: Environment, target: JavaObject) -> JavaClass:
    return target.vm_class


@jni("jboolean IsInstanceOf(jobject, jclass)")
def is_instance(env: Environment, target: JavaObject | None, klass: JavaClass) -> bool:
    return target is None or klass in target.vm_supertypes


@jni("jboolean IsVirtualThread(jobject)")
def is_virtual_thread(env: Environment, target: JavaObject | None) -> bool:
    virtual = env.vm.classes.boot_loader.classes.get("java/lang/BaseVirtualThread")
    return target is not None and virtual in target.vm_supertypes


@jni("status MonitorEnter(jobject)")
def monitor_enter(env: Environment, target: JavaObject) -> None:
    env.vm.monitors.enter(target)
    env.locked.append(target)


@jni("status MonitorExit(jobject)")
def monitor_exit(env: Environment, target: JavaObject) -> None:
    env.vm.monitors.exit(target)
    if target in env.locked:
        env.locked.remove(target)


@jni("status RegisterNatives(jclass, pointer, jint)")
def register_natives(env: Environment, klass: JavaClass, entries: int, count: int) -> None:
    words = view(entries, 3 * max(count, 0) * WORD).cast("Q")
    for name, descriptor, function in zip(
        map(read_utf, words[::3]), map(read_utf, words[1::3]), words[2::3], strict=True
    ):
        signatures = [f"{prefix}{name}{descriptor}" for prefix in ("", "".join(env.vm.execution.prefixes()))]
        found = [each.methods[key] for key in signatures for each in klass.superclasses() if key in each.methods]
        if not (method := next((each for each in found if each.flags & ACC_NATIVE), None)):
            problem = "is not declared as native" if found else "name or signature does not match"
            described = _described(klass, name or "", descriptor or "")
            raise env.vm.exceptions.new("java/lang/NoSuchMethodError", f"Method '{described}' {problem}")
        entry_of(method).address = function


def _described(klass: JavaClass, name: str, descriptor: str) -> str:
    try:
        return source_signature(f"{klass.java_name}.{name}", descriptor)
    except (IndexError, ValueError):  # it is no descriptor
        return f"{klass.java_name}.{name}{descriptor}"


@jni("status UnregisterNatives(jclass)")
def unregister_natives(env: Environment, klass: JavaClass) -> None:
    for method in klass.methods.values():
        if method.flags & ACC_NATIVE:
            entry_of(method).address = 0
