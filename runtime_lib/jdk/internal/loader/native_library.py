"""jdk.internal.loader.NativeLibrary."""

from pyjava.runtime_lib.jdk.internal.loader.native_libraries import find_entry
from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("jdk/internal/loader/NativeLibrary")
natives.method("findEntry0(JLjava/lang/String;)J")(find_entry)
