"""java.net.Inet4AddressImpl, which is used where there is no IPv6."""

from __future__ import annotations

import socket
from typing import TYPE_CHECKING

from pyjava.runtime_lib.java.net import name_lookup
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("java/net/Inet4AddressImpl")
shared_natives = name_lookup.natives


@natives.method("lookupAllHostAddr(Ljava/lang/String;)[Ljava/net/InetAddress;")
def look_up(vm: Machine, this: JavaObject, host: str) -> JavaArray:
    return name_lookup.addresses_of(vm, host, socket.AF_INET)


@natives.method("isReachable0([BI[BI)Z")
def is_reachable(vm: Machine, this: JavaObject, address: bytes, timeout: int, source: bytes | None, hops: int) -> bool:
    return name_lookup.answers(vm, address, 0, timeout, source, hops)
