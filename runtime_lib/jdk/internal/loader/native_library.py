"""jdk.internal.loader.NativeLibrary. Only built-in libraries are ever open, and they export no symbols."""

from __future__ import annotations

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("jdk/internal/loader/NativeLibrary")

natives.constant(0, "findEntry0(JLjava/lang/String;)J")
