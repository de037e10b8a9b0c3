"""What cached values were made by. It counts by content, so that a cache can be copied with its installation."""

from __future__ import annotations

import os
import sys
from zlib import crc32

# The packages of `vm` whose code decides what a cached value holds. Machine code has a version of its own.
PRODUCERS = ("cache", "classfile", "host", "invoke", "ir", "tier1", "verifier")

_VM_FOLDER = os.path.dirname(os.path.dirname(__file__))
_LARGEST_SOURCE = 1 << 16


def checksum_of(packages: tuple[str, ...], start: int = 0) -> int:
    folders = [os.path.join(_VM_FOLDER, package) for package in packages]
    for folder in folders:  # which grows
        for name in sorted(os.listdir(folder)):
            if name.endswith((".py", ".ll")):
                file = os.open(f"{folder}/{name}", os.O_RDONLY)
                try:
                    start = crc32(os.read(file, _LARGEST_SOURCE), start)
                finally:
                    os.close(file)
            elif name.isidentifier() and name != "__pycache__":
                folders.append(f"{folder}/{name}")
    return start


def fingerprint() -> str:
    """Changes with the Python version and with any file of the code that produces cached values."""
    python = crc32(f"{sys.version} {sys.flags.optimize}".encode())
    return f"{sys.implementation.cache_tag}-{checksum_of(PRODUCERS, python):08x}"
