"""`jpype.nio`."""

from __future__ import annotations

import ctypes
from typing import Any

from pyjava.api.results import wrap
from pyjava.jpype import running
from pyjava.jpype.classes import JClass
from pyjava.jpype.customizers import JImplementationFor
from pyjava.vm.execution.direct_buffers import DirectBuffers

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
    vm = running.machine()
    buffers = vm.state(DirectBuffers)
    buffer = buffers.allocate()
    vm.calls.exact(buffers.constructor, buffer, ctypes.addressof(memory), len(memory))
    buffer.att = vm.objects.opaque(memory)  # the library's own field for what must outlive a buffer and its slices
    return wrap(buffer)


_ELEMENTS = {
    "Byte": ctypes.c_int8, "Char": ctypes.c_uint16, "Short": ctypes.c_int16, "Int": ctypes.c_int32,
    "Long": ctypes.c_int64, "Float": ctypes.c_float, "Double": ctypes.c_double,
}  # fmt: skip


@JImplementationFor("java.nio.Buffer")
class _Buffer:
    def __buffer__(self: Any, flags: int = 0) -> memoryview:  # Python uses this from 3.12 on
        """The memory of a direct buffer, up to its capacity."""
        if not self.isDirect():
            raise BufferError("the Java buffer is not direct")
        element: Any = next(
            each for name, each in _ELEMENTS.items() if isinstance(self, JClass(f"java.nio.{name}Buffer"))
        )
        ordered = element.__ctype_be__ if str(self.order()) == "BIG_ENDIAN" else element.__ctype_le__
        memory = (ordered * self.capacity()).from_address(self._java.address)
        memory.owner = self  # whose cleaner would free it
        return memoryview(memory).toreadonly() if self.isReadOnly() else memoryview(memory)

    def __array__(self: Any, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy  # only NumPy calls this

        return (numpy.array if copy else numpy.asarray)(self.__buffer__(), dtype)
