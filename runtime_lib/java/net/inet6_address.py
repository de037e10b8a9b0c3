"""java.net.Inet6Address."""

from __future__ import annotations

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("java/net/Inet6Address")

natives.constant(None, "init()V")
