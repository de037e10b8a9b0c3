"""java.lang.StringUTF16. The VM lays out a string's characters little-endian."""

from __future__ import annotations

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("java/lang/StringUTF16")

natives.constant(False, "isBigEndian()Z")
