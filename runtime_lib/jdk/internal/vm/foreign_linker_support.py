"""This VM has no native linker. Told so, the library refuses `Linker.nativeLinker()` itself."""

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("jdk/internal/vm/ForeignLinkerSupport")
natives.constant(False, "isSupported0()Z")
