"""java.net.InetAddressImplFactory, of release 17."""

from __future__ import annotations

from pyjava.runtime_lib.java.net.inet_address import is_ipv6_available
from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("java/net/InetAddressImplFactory")

natives.method("isIPv6Supported()Z")(is_ipv6_available)
