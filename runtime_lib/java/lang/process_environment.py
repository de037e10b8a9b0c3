"""java.lang.ProcessEnvironment."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.host_locale import inherited_environment
from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray
    from pyjava.vm.machine import Machine


natives = NativeClass("java/lang/ProcessEnvironment")


@natives.method("environ()[[B")
def environment(vm: Machine) -> JavaArray:
    """Names and values, alternating."""
    return vm.objects.array_of(
        "[B", [vm.objects.byte_array(text) for variable in inherited_environment().items() for text in variable]
    )
