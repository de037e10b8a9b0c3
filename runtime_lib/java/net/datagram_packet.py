"""java.net.DatagramPacket."""

from __future__ import annotations

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("java/net/DatagramPacket")

natives.constant(None, "init()V")
