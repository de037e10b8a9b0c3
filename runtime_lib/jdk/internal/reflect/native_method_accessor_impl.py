"""Reflective calls that the VM makes itself."""

from __future__ import annotations

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.invoke.reflection import invoke_reflected

natives = NativeClass(
    "jdk/internal/reflect/NativeMethodAccessorImpl", "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor"
)

natives.method("invoke0(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;")(
    invoke_reflected
)
