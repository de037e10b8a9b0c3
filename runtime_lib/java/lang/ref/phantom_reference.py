from __future__ import annotations

from pyjava.runtime_lib.java.lang.ref.reference import clear, refers_to
from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("java/lang/ref/PhantomReference")
natives.leaf("refersTo0(Ljava/lang/Object;)Z")(refers_to)
natives.leaf("clear0()V")(clear)
