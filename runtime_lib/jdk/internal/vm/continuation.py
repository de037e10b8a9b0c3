"""jdk.internal.vm.Continuation. The library pins the current one, if any, and here there never is one."""

from __future__ import annotations

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("jdk/internal/vm/Continuation")

natives.constant(None, "pin()V", "unpin()V")
