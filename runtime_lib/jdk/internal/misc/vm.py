"""jdk.internal.misc.VM."""

from __future__ import annotations

import os
import time
from typing import TYPE_CHECKING

from pyjava.runtime_lib.os_errors import as_java_reads
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.threads.callers import calling_methods, is_accessor

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/misc/VM")

_NANOS_PER_SECOND = 1_000_000_000
_MAX_ADJUSTMENT_SECONDS = 1 << 32

natives.constant(None, "initialize()V")  # it only registers natives
natives.leaf("getuid()J")(os.getuid)
natives.leaf("geteuid()J")(os.geteuid)
natives.leaf("getgid()J")(os.getgid)
natives.leaf("getegid()J")(os.getegid)


@natives.leaf("getNanoTimeAdjustment(J)J")
def nanos_since(epoch_second: int) -> int:
    """-1 asks the caller for a nearer starting point."""
    nanos = time.time_ns() - epoch_second * _NANOS_PER_SECOND
    return nanos if abs(nanos // _NANOS_PER_SECOND) < _MAX_ADJUSTMENT_SECONDS else -1


@natives.method("getRuntimeArguments()[Ljava/lang/String;")
def runtime_arguments(vm: Machine) -> JavaArray:
    return vm.objects.string_array(map(as_java_reads, vm.options.arguments))


@natives.leaf("latestUserDefinedLoader0()Ljava/lang/ClassLoader;")
def latest_user_defined_loader() -> JavaObject | None:
    for method in calling_methods():
        if not method.owner.loader.is_privileged and not is_accessor(method.owner, "Constructor"):
            return method.owner.loader.object
    return None
