"""sun.net.spi.DefaultProxySelector. The desktop's proxy settings are not read, as on a machine without GNOME."""

from __future__ import annotations

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("sun/net/spi/DefaultProxySelector")

natives.constant(False, "init()Z")
natives.constant(None, "getSystemProxies(Ljava/lang/String;Ljava/lang/String;)[Ljava/net/Proxy;")
