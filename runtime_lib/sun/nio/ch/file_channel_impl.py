"""sun.nio.ch.FileChannelImpl, which has natives only in release 17."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sun.nio.ch import mappings
from pyjava.runtime_lib.sun.nio.ch.file_dispatcher_impl import LARGEST_TRANSFER, transfer_to
from pyjava.runtime_lib.sun.nio.ch.transfers import DESCRIPTOR

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("sun/nio/ch/FileChannelImpl")

natives.constant(mappings.PAGE_SIZE, "initIDs()J")
natives.constant(LARGEST_TRANSFER, "maxDirectTransferSize0()I")
natives.method("unmap0(JJ)I")(mappings.unmap)


@natives.method("map0(IJJZ)J")
def map_file(vm: Machine, this: JavaObject, mode: int, position: int, length: int, synchronous: bool) -> int:
    return mappings.map_file(vm, this.fd, mode, position, length, synchronous)


@natives.method(f"transferTo0({DESCRIPTOR}JJ{DESCRIPTOR})J")
def transfer(vm: Machine, this: JavaObject, source: JavaObject, position: int, count: int, target: JavaObject) -> int:
    return transfer_to(vm, source, position, count, target, target.append)
