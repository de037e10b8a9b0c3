"""`jpype.nio`."""

from __future__ import annotations

import ctypes
from typing import Any

from pyjava.api.results import wrap
from pyjava.jpype import running

__all__ = ["convertToDirectBuffer"]


def convertToDirectBuffer(obj: Any) -> Any:
    """A direct ByteBuffer on the memory of a Python buffer. A read-only one is copied, and gives a read-only buffer."""
    view = memoryview(obj)
    if not view.contiguous:
        raise BufferError("the buffer is not contiguous")
    memory_type = ctypes.c_char * view.nbytes
    memory = memory_type.from_buffer_copy(view) if view.readonly else memory_type.from_buffer(view)
    buffer = running.run(_buffer_on, memory)
    return buffer.asReadOnlyBuffer() if view.readonly else buffer


def _buffer_on(memory: Any) -> Any:
    from pyjava.vm.native.jni.arrays import DirectBuffers  # few programs need JNI

    vm = running.machine()
    buffers = vm.state(DirectBuffers)
    buffer = buffers.allocate()
    vm.calls.exact(buffers.constructor, buffer, ctypes.addressof(memory), len(memory))
    buffer.att = vm.objects.opaque(memory)  # the library's own field for what must outlive a buffer and its slices
    return wrap(buffer)
