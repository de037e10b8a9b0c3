from __future__ import annotations

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("java/lang/ref/Finalizer")
natives.constant(True, "isFinalizationEnabled()Z")
natives.constant(None, "reportComplete(Ljava/lang/Object;)V")  # feeds Flight Recorder's statistics
