"""java.net.Inet6AddressImpl, which looks up addresses of both families."""

from __future__ import annotations

import socket
from typing import TYPE_CHECKING

from pyjava.runtime_lib.java.net import name_lookup
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("java/net/Inet6AddressImpl")
shared_natives = name_lookup.natives

# InetAddressResolver.LookupPolicy's bits: which families are wanted, and which comes first.
_FAMILIES = {1: socket.AF_INET, 2: socket.AF_INET6, 3: socket.AF_UNSPEC}
_FIRST_FAMILIES = {4: socket.AF_INET, 8: socket.AF_INET6}
# The values of `InetAddress.preferIPv6Address` in release 17.
_PREFERRED_FAMILIES = {0: socket.AF_INET, 1: socket.AF_INET6}


@natives.method("lookupAllHostAddr(Ljava/lang/String;I)[Ljava/net/InetAddress;")
def look_up_by_policy(vm: Machine, this: JavaObject, host: str, policy: int) -> JavaArray:
    return name_lookup.addresses_of(vm, host, _FAMILIES[policy & 3], _FIRST_FAMILIES.get(policy & 12))


@natives.method("lookupAllHostAddr(Ljava/lang/String;)[Ljava/net/InetAddress;")
def look_up(vm: Machine, this: JavaObject, host: str) -> JavaArray:
    preference = vm.classes.boot_class("java/net/InetAddress").field("preferIPv6Address").value
    return name_lookup.addresses_of(vm, host, socket.AF_UNSPEC, _PREFERRED_FAMILIES.get(preference))


@natives.method("isReachable0([BII[BII)Z")
def is_reachable(
    vm: Machine,
    this: JavaObject,
    address: bytes,
    scope: int,
    timeout: int,
    source: bytes | None,
    hops: int,
    source_scope: int,
) -> bool:
    return name_lookup.answers(vm, address, scope, timeout, source, hops)
