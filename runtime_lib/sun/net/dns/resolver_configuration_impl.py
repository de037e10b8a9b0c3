"""sun.net.dns.ResolverConfigurationImpl."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/net/dns/ResolverConfigurationImpl")


@natives.method("fallbackDomain0()Ljava/lang/String;")
def domain_of_this_host(vm: Machine) -> str | None:
    return os.uname().nodename.partition(".")[2] or None
