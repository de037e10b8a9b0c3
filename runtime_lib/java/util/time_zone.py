"""java.util.TimeZone: which zone the system is in."""

from __future__ import annotations

import os
import time
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaString
    from pyjava.vm.machine import Machine

natives = NativeClass("java/util/TimeZone")

_LOCAL_TIME = "/etc/localtime"
_ZONES = "/usr/share/zoneinfo"


@natives.method("getSystemTimeZoneID(Ljava/lang/String;)Ljava/lang/String;")
def system_zone(vm: Machine, java_home: JavaString | None) -> str | None:
    zone = os.environ.get("TZ") or _configured_zone()
    return zone and zone.removeprefix(":").removeprefix("posix/")


def _configured_zone() -> str | None:
    """/etc/localtime is a link to a zone's file, or a copy of one."""
    import filecmp

    if not os.path.isfile(_LOCAL_TIME):
        return None
    if os.path.islink(_LOCAL_TIME):
        return os.path.realpath(_LOCAL_TIME).partition("zoneinfo/")[2] or None
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(_ZONES) for name in sorted(names))
    for path in (f"{_ZONES}/UTC", *paths):
        is_zone = os.path.isfile(path) and os.path.basename(path) not in ("localtime", "posixrules")
        if is_zone and filecmp.cmp(path, _LOCAL_TIME, shallow=False):
            return os.path.relpath(path, _ZONES)
    return None


@natives.method("getSystemGMTOffsetID()Ljava/lang/String;")
def system_offset(vm: Machine) -> str:
    offset = time.strftime("%z")
    return f"GMT{offset[:3]}:{offset[3:5]}" if int(offset) else "GMT"
