"""Files mapped into memory."""

from __future__ import annotations

import errno
import mmap
from typing import TYPE_CHECKING

from pyjava.runtime_lib.libc import system_call
from pyjava.runtime_lib.os_errors import os_errors_as

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine


PAGE_SIZE = mmap.PAGESIZE
_READ_ONLY, _PRIVATE = 0, 2  # the library's modes; 1 is shared and writable
_MAP_SHARED_VALIDATE, _MAP_SYNC = 0x3, 0x80000

# Python's own `mmap` would hold a second descriptor, and closing that drops the process's locks on the file.
_mmap = system_call("mmap", "pliiil", "l")
_munmap = system_call("munmap", "pl")


class Mappings(dict[int, int]):
    """The length at each address that a VM has mapped."""

    def __init__(self, vm: Machine) -> None:
        super().__init__()

    def close(self) -> None:
        while self:
            _munmap(*self.popitem())


def map_file(vm: Machine, descriptor: JavaObject, mode: int, position: int, length: int, synchronous: bool) -> int:
    protection = mmap.PROT_READ if mode == _READ_ONLY else mmap.PROT_READ | mmap.PROT_WRITE
    flags = mmap.MAP_PRIVATE if mode == _PRIVATE else mmap.MAP_SHARED
    if synchronous:
        flags |= _MAP_SHARED_VALIDATE | _MAP_SYNC
    try:
        address = _mmap(None, length, protection, flags, descriptor.fd, position)
    except OSError as error:
        if error.errno == errno.ENOMEM:
            raise vm.exceptions.new("java/lang/OutOfMemoryError", "Map failed") from None
        raise os_errors_as(vm).translate(error) from None
    vm.state(Mappings)[address] = length
    return address


def unmap(vm: Machine, address: int, length: int) -> int:
    vm.state(Mappings).pop(address, None)
    with os_errors_as(vm):
        return _munmap(address, length)
