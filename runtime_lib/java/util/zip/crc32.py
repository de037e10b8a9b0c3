"""java.util.zip.CRC32."""

from __future__ import annotations

import zlib

from pyjava.runtime_lib.java.util.zip.checksums import declare_checksum
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.execution.machine_forms import AsInstructions

natives = NativeClass("java/util/zip/CRC32")

declare_checksum(natives, "0", zlib.crc32)
natives.only_compiled(AsInstructions("crc32_of_byte"), "update(II)I")
