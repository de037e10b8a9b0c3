"""java.io.ObjectStreamClass."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.classes.initialisation import initialise_class

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.machine import Machine

natives = NativeClass("java/io/ObjectStreamClass")

natives.constant(None, "initNative()V")  # in C it looks up a class for later


@natives.method("hasStaticInitializer(Ljava/lang/Class;)Z")
def has_static_initialiser(vm: Machine, klass: JavaClass) -> bool:
    initialise_class(klass, "reflection")  # as JNI's lookup of the method does
    return "<clinit>()V" in klass.methods
