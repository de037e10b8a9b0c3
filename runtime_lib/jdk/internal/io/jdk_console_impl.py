"""jdk.internal.io.JdkConsoleImpl."""

from __future__ import annotations

from pyjava.runtime_lib.java.io.console import set_echo
from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("jdk/internal/io/JdkConsoleImpl")

natives.method("echo(Z)Z")(set_echo)
