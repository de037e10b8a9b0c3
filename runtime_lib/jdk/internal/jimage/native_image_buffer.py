"""The library reads resources from the image through the VM's own mapping of it."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.direct_buffers import DirectBuffers

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/jimage/NativeImageBuffer")


@natives.method("getNativeMap(Ljava/lang/String;)Ljava/nio/ByteBuffer;")
def mapped_image(vm: Machine, path: str) -> JavaObject | None:
    image = vm.home.image
    is_ours = os.path.realpath(path) == os.path.realpath(image.path)
    return vm.state(DirectBuffers).new(image.address, image.size) if is_ours else None
