"""Reflective construction that the VM does itself."""

from __future__ import annotations

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.invoke.reflection import construct_reflected

natives = NativeClass(
    "jdk/internal/reflect/NativeConstructorAccessorImpl",
    "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor",
)

natives.method("newInstance0(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;")(
    construct_reflected
)
