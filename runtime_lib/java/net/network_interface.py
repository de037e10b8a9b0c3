"""java.net.NetworkInterface."""

from __future__ import annotations

import ctypes
import fcntl
import socket
import struct
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from pyjava.runtime_lib import sockets
from pyjava.runtime_lib.java.net.inet_address import bytes_of, is_ipv6_available, new_address
from pyjava.runtime_lib.libc import system_call
from pyjava.runtime_lib.os_errors import from_system, os_errors_as, to_system
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.heap.strings import text_of
from pyjava.vm.host.raw_memory import read_c_string, view

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("java/net/NetworkInterface")

_INTERFACE = "java/net/NetworkInterface"
_IFF_UP, _IFF_BROADCAST, _IFF_LOOPBACK, _IFF_POINTOPOINT, _IFF_RUNNING, _IFF_MULTICAST = 1, 2, 8, 0x10, 0x40, 0x1000
_REQUESTS = {"SIOCGIFFLAGS": 0x8913, "SIOCGIFMTU": 0x8921, "SIOCGIFHWADDR": 0x8927}
_IFADDRS = struct.Struct("PPIPPP")  # next, name, flags, address, mask, broadcast address
_ADDRESS_PLACES: dict[int, tuple[int, int]] = {socket.AF_INET: (4, 4), socket.AF_INET6: (8, 16)}  # in a sockaddr

_getifaddrs = system_call("getifaddrs", "p")
_freeifaddrs = system_call("freeifaddrs", "p", "v")

natives.constant(None, "init()V")


class Binding(NamedTuple):
    interface: str
    address: bytes
    prefix_length: int
    broadcast: bytes | None


def _bindings() -> list[Binding]:
    first = ctypes.c_void_p()
    _getifaddrs(ctypes.byref(first))
    try:
        return list(_read_bindings(first.value or 0))
    finally:
        _freeifaddrs(first)


def _read_bindings(entry: int) -> Iterator[Binding]:
    while entry:
        entry, name, flags, address, mask, broadcast = _IFADDRS.unpack(view(entry, _IFADDRS.size))
        if address and (place := _ADDRESS_PLACES.get(sockets.family_of(view(address, 2)))):
            offset, length = place
            yield Binding(
                from_system(read_c_string(name)),
                bytes(view(address + offset, length)),
                int.from_bytes(view(mask + offset, length)).bit_count(),
                bytes(view(broadcast + offset, length)) if broadcast and flags & _IFF_BROADCAST else None,
            )


def _interfaces(vm: Machine) -> list[JavaObject]:
    """Those that have an address, last found first as on HotSpot. An alias (`eth0:1`) is its parent's child."""
    with os_errors_as(vm, sockets.SOCKET_EXCEPTION, after=" (getifaddrs() failed)"):
        bindings = [each for each in _bindings() if len(each.address) == 4 or is_ipv6_available(vm)]
        by_parent: dict[str, list[Binding]] = {}
        for binding in bindings:
            by_parent.setdefault(binding.interface.partition(":")[0], []).insert(0, binding)
        return [_new_interface(vm, name, own, None) for name, own in reversed(by_parent.items())]


def _new_interface(vm: Machine, name: str, bindings: list[Binding], parent: JavaObject | None) -> JavaObject:
    interface = vm.objects.new(_INTERFACE)
    interface.name = interface.displayName = vm.strings.new(name)
    interface.index = parent.index if parent else socket.if_nametoindex(name)
    interface.parent, interface.virtual = parent, parent is not None
    interface.bindings = vm.objects.array_of(
        "java/net/InterfaceAddress", [_new_binding(vm, each, interface) for each in bindings]
    )
    interface.addrs = vm.objects.array_of("java/net/InetAddress", [each.address for each in interface.bindings.data])
    aliases = [each for each in bindings if each.interface != name]
    interface.childs = vm.objects.array_of(
        _INTERFACE, [_new_interface(vm, each.interface, [each], interface) for each in aliases]
    )
    return interface


def _new_binding(vm: Machine, binding: Binding, interface: JavaObject) -> JavaObject:
    created = vm.objects.new("java/net/InterfaceAddress")
    created.address = new_address(vm, binding.address, interface.index)
    created.maskLength = binding.prefix_length
    if len(binding.address) == 16:
        created.address.holder6.scope_ifname = interface
    elif binding.broadcast:
        created.broadcast = new_address(vm, binding.broadcast)
    return created


def _find(vm: Machine, is_wanted: Callable[[JavaObject], bool]) -> JavaObject | None:
    return next((each for top in _interfaces(vm) for each in (top, *top.childs.data) if is_wanted(each)), None)


@natives.method(f"getAll()[L{_INTERFACE};")
def get_all(vm: Machine) -> JavaArray | None:
    interfaces = _interfaces(vm)
    return vm.objects.array_of(_INTERFACE, interfaces) if interfaces else None


@natives.method(f"getByName0(Ljava/lang/String;)L{_INTERFACE};")
def by_name(vm: Machine, name: str) -> JavaObject | None:
    return _find(vm, lambda interface: text_of(interface.name) == name)


@natives.method(f"getByIndex0(I)L{_INTERFACE};")
def by_index(vm: Machine, index: int) -> JavaObject | None:
    return _find(vm, lambda interface: interface.index == index)


@natives.method(f"getByInetAddress0(Ljava/net/InetAddress;)L{_INTERFACE};")
def by_address(vm: Machine, address: JavaObject) -> JavaObject | None:
    return _find(vm, lambda interface: bytes_of(address) in map(bytes_of, interface.addrs.data))


@natives.method("boundInetAddress0(Ljava/net/InetAddress;)Z")
def is_bound(vm: Machine, address: JavaObject) -> bool:
    return by_address(vm, address) is not None


def _ask(vm: Machine, name: str, request: str) -> bytes:
    """The answer in a `struct ifreq`, after the interface's name."""
    with os_errors_as(vm, sockets.SOCKET_EXCEPTION, after=f" (ioctl({request}) failed)"), socket.socket() as probe:
        return fcntl.ioctl(probe, _REQUESTS[request], struct.pack("16s24x", to_system(name)))[16:]


def _declare_flag(method_name: str, flags: int) -> None:
    @natives.method(f"{method_name}(Ljava/lang/String;I)Z")
    def has_flags(vm: Machine, name: str, index: int) -> bool:
        return int.from_bytes(_ask(vm, name, "SIOCGIFFLAGS")[:2], sys.byteorder) & flags == flags


_declare_flag("isUp0", _IFF_UP | _IFF_RUNNING)
_declare_flag("isLoopback0", _IFF_LOOPBACK)
_declare_flag("isP2P0", _IFF_POINTOPOINT)
_declare_flag("supportsMulticast0", _IFF_MULTICAST)


@natives.method("getMTU0(Ljava/lang/String;I)I")
def largest_packet(vm: Machine, name: str, index: int) -> int:
    return int.from_bytes(_ask(vm, name, "SIOCGIFMTU")[:4], sys.byteorder)


@natives.method("getMacAddr0([BLjava/lang/String;I)[B")
def hardware_address(vm: Machine, address: JavaArray | None, name: str, index: int) -> bytes | None:
    found = _ask(vm, name, "SIOCGIFHWADDR")[2:8]
    return found if any(found) else None
