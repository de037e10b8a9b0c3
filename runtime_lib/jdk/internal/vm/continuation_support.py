"""Without continuations, the library gives each virtual thread a platform thread of its own."""

from __future__ import annotations

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("jdk/internal/vm/ContinuationSupport")

natives.constant(0, "isSupported0()Z")
