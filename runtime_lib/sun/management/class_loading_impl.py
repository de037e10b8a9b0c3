from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.verbosity import Verbosity

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

natives = NativeClass("sun/management/ClassLoadingImpl")


@natives.method("setVerboseClass(Z)V")
def set_verbose(vm: Machine, verbose: int) -> None:
    vm.state(Verbosity).classes = bool(verbose)
