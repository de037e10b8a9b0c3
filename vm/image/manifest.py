"""The main section of a jar's manifest, as the JAR File Specification lays it out."""

from __future__ import annotations

import re

MANIFEST_NAME = "META-INF/MANIFEST.MF"
MAX_MANIFEST_BYTES = 16_000_000  # the class library's limit too


def parse_main_section(manifest: bytes) -> dict[str, str]:
    """Raises ValueError for a line that is not `Name: value`."""
    attributes = {}
    manifest = manifest.partition(b"\0")[0]
    # Lines are joined before they are decoded, because a line may break inside a character.
    for line in re.split(rb"(?:\r\n|\r(?!\n)|\n)(?! )", manifest):
        if line[:1] in b"\r\n":  # an empty line ends the section
            break
        if manifest.endswith(line) and re.search(rb"[\r\n] ", line):
            raise ValueError("a continued line has no end")
        name, colon, value = re.sub(rb"(?:\r\n?|\n) ", b"", line).decode(errors="replace").partition(":")
        if not colon or not value.startswith(" "):
            raise ValueError(f"not a manifest attribute: {name}")
        attributes[name.lower()] = value.strip()
    return attributes
