"""Loading and unloading a VM's libraries."""

from __future__ import annotations

import ctypes
import os
from typing import TYPE_CHECKING

from pyjava.vm.heap.objects import Thrown
from pyjava.vm.heap.strings import text_of
from pyjava.vm.native.interface import NativeInterface
from pyjava.vm.native.java_vm import is_supported, listing_vms
from pyjava.vm.native.libraries.dynamic_linker import CannotOpen, close_library, find_symbol, open_library, rebind
from pyjava.vm.native.libraries.elf import Elf, possible_cause
from pyjava.vm.native.libraries.instances import Instances

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_UNSATISFIED = "java/lang/UnsatisfiedLinkError"
_OLDEST_VERSION = 0x10001  # that of a library with no JNI_OnLoad
_LIST_VMS = "JNI_GetCreatedJavaVMs"


class Libraries:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.interface = vm.state(NativeInterface)
        self._instances = Instances(vm.home.path)
        self._with_encoding: set[int] = set()

    def open(self, path: str) -> int:
        """Its handle. A name without a slash is the system's library."""
        self.interface.environment()
        with self.vm.stack.extended():
            if "/" not in path or not os.path.isfile(path):
                return open_library(path)
            elf = Elf(os.path.realpath(path))
            if places := elf.places_of_import(_LIST_VMS):
                self._instances.map_hotspot(os.RTLD_GLOBAL)
            try:
                handle = self._instances.open(elf)
            except CannotOpen as error:
                raise CannotOpen(f"{error}{possible_cause(path)}") from None
            if places:  # HotSpot's would find no VM, and the library might then start one
                rebind(handle, places, listing_vms(self.interface))
            return handle

    def find(self, symbol: str, *libraries: int | str) -> int:
        """In the first that has it, of libraries that are given by their handles or their names."""
        handles = (self.open(each) if isinstance(each, str) else each for each in libraries)
        return next(filter(None, (find_symbol(handle, symbol) for handle in handles)), 0)

    def load(self, path: str) -> tuple[int, int]:
        """Open it for JNI, and run its JNI_OnLoad. Gives its handle, and the version of JNI that it needs."""
        try:
            handle = self.open(path)
        except CannotOpen as error:
            raise self.vm.exceptions.new(_UNSATISFIED, f"{path}: {error}") from None
        self._set_encoding(handle)
        on_load = find_symbol(handle, "JNI_OnLoad")
        try:
            version = self.interface.call(on_load, "I", self.interface.address, 0) if on_load else _OLDEST_VERSION
            if not is_supported(self.interface, version):
                message = f"unsupported JNI version 0x{version & 0xFFFFFFFF:08X} required by {path}"
                raise self.vm.exceptions.new(_UNSATISFIED, message)
        except Thrown:
            close_library(handle)
            raise
        return handle, version

    def _set_encoding(self, handle: int) -> None:
        """The JDK's libraries make strings through libjava, which HotSpot's start-up would have prepared."""
        function = find_symbol(handle, "JNU_NewStringPlatform") and find_symbol(handle, "InitializeEncoding")
        if function and function not in self._with_encoding:
            key = self.vm.strings.new("sun.jnu.encoding")
            name = self.vm.calls.static("java/lang/System", "getProperty(Ljava/lang/String;)Ljava/lang/String;", key)
            encoding = ctypes.create_string_buffer(text_of(name).encode())
            self.interface.call(function, "V", self.interface.environment().address, ctypes.addressof(encoding))
            self._with_encoding.add(function)

    def unload(self, handle: int) -> None:
        if on_unload := find_symbol(handle, "JNI_OnUnload"):
            self.interface.call(on_unload, "V", self.interface.address, 0)
        close_library(handle)

    def close(self) -> None:
        """Libraries stay loaded, as they do when HotSpot ends: their threads may still be running."""
        self._instances.remove_copies()
