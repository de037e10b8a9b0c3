"""java.util.zip.Adler32."""

from __future__ import annotations

import zlib

from pyjava.runtime_lib.java.util.zip.checksums import declare_checksum
from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("java/util/zip/Adler32")

declare_checksum(natives, "", zlib.adler32)
