"""Calls from Java into C."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.native.foreign import Downcalls

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/foreign/abi/NativeEntryPoint")

_STORAGES = "[Ljdk/internal/foreign/abi/VMStorage;"


@natives.method(
    f"makeDowncallStub(Ljava/lang/invoke/MethodType;Ljdk/internal/foreign/abi/ABIDescriptor;{_STORAGES * 2}ZIZ)J"
)
def make_stub(
    vm: Machine,
    method_type: JavaObject,
    abi: JavaObject,
    arguments: JavaObject,
    results: JavaObject,
    needs_return_buffer: int,
    captured_state: int,
    needs_transition: int,
) -> int:
    """The storages tell of a buffer and of errno too. A critical function gains nothing here from being so."""
    return vm.state(Downcalls).add(method_type, arguments.data, results.data)


@natives.method("freeDowncallStub0(J)Z")
def free_stub(vm: Machine, stub: int) -> bool:
    return vm.state(Downcalls).pop(stub, None) is not None
