"""The linker that the library falls back on is a C library, which this VM never loads."""

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("jdk/internal/foreign/abi/fallback/LibFallback")
natives.keep("tryLoadLibrary()Z")
natives.constant(False, "tryLoadLibrary()Z")
