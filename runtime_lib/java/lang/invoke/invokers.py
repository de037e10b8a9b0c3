"""An intrinsic that keeps the library from compiling a hot method handle again."""

from __future__ import annotations

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("java/lang/invoke/Invokers")

# A customised form behaves as the shared one does. It serves only a compiler that folds the handle's fields.
natives.constant(None, "checkCustomized(Ljava/lang/invoke/MethodHandle;)V")
