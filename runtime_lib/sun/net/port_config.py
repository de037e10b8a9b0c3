"""sun.net.PortConfig: the range of ephemeral ports. -1 leaves the library to its default."""

from __future__ import annotations

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("sun/net/PortConfig")


def _bound(index: int) -> int:
    try:
        with open("/proc/sys/net/ipv4/ip_local_port_range", "rb") as bounds:
            return int(bounds.read().split()[index])
    except OSError:
        return -1


natives.leaf("getLower0()I")(lambda: _bound(0))
natives.leaf("getUpper0()I")(lambda: _bound(1))
