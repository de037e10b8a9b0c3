"""java.lang.String."""

from __future__ import annotations

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("java/lang/String")

natives.factory("intern()Ljava/lang/String;")(lambda vm, method: vm.strings.intern)
