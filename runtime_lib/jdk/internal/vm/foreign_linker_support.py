"""Told that the VM can make stubs, the library arranges calls by the processor's own convention."""

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("jdk/internal/vm/ForeignLinkerSupport")
natives.constant(True, "isSupported0()Z")
