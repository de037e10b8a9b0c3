"""java.util.concurrent.atomic.AtomicLong."""

from __future__ import annotations

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("java/util/concurrent/atomic/AtomicLong")

natives.constant(True, "VMSupportsCS8()Z")
