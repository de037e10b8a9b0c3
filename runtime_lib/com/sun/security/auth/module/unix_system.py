"""com.sun.security.auth.module.UnixSystem."""

from __future__ import annotations

import os
import pwd
from contextlib import suppress
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("com/sun/security/auth/module/UnixSystem")


@natives.method("getUnixInfo()V")
def describe_user(vm: Machine, this: JavaObject) -> None:
    this.uid, this.gid = os.getuid(), os.getgid()
    this.groups = vm.objects.array_of("J", os.getgroups())
    with suppress(KeyError):  # a container's user may have no name
        user = pwd.getpwuid(this.uid)
        this.username, this.gid = vm.strings.new(user.pw_name), user.pw_gid
