"""sun.nio.ch.NativeSocketAddress: the layout of Linux's `sockaddr_in` and `sockaddr_in6`."""

from __future__ import annotations

import socket

from pyjava.runtime_lib.java.net.inet_address import SOCKADDR_IN, SOCKADDR_IN6
from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("sun/nio/ch/NativeSocketAddress")

natives.constant(int(socket.AF_INET), "AFINET()I")
natives.constant(int(socket.AF_INET6), "AFINET6()I")
natives.constant(SOCKADDR_IN.size, "sizeofSockAddr4()I")
natives.constant(SOCKADDR_IN6.size, "sizeofSockAddr6()I")
natives.constant(0, "offsetFamily()I")
natives.constant(2, "sizeofFamily()I", "offsetSin4Port()I", "offsetSin6Port()I")
natives.constant(4, "offsetSin4Addr()I", "offsetSin6FlowInfo()I")
natives.constant(8, "offsetSin6Addr()I")
natives.constant(24, "offsetSin6ScopeId()I")
