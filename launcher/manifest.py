"""A jar's main attributes, read before a VM exists. The class library reads the manifest again, by its own rules."""

import re
import zipfile
import zlib

from pyjava.launcher.errors import LaunchError

MANIFEST_NAME = "META-INF/MANIFEST.MF"
MAX_MANIFEST_BYTES = 16_000_000  # the class library's limit too

_DAMAGED = (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, OSError, RuntimeError, OverflowError)


def read_main_attributes(jar: str) -> dict[str, str]:
    """The attributes of the jar's main section, by lower-case name."""
    try:
        file = open(jar, "rb")  # noqa: SIM115 - closed below; a failure to open has its own message
    except IsADirectoryError:
        raise _corrupt(jar) from None
    except OSError:
        raise LaunchError(f"Error: Unable to access jarfile {jar}") from None
    try:
        with file, zipfile.ZipFile(file) as archive, archive.open(MANIFEST_NAME) as entry:
            return parse_main_section(entry.read(MAX_MANIFEST_BYTES))
    except _DAMAGED:
        raise _corrupt(jar) from None


def parse_main_section(manifest: bytes) -> dict[str, str]:
    """Raises ValueError for a line that is not `Name: value`."""
    attributes = {}
    # Lines are joined before they are decoded, because a line may break inside a character.
    for line in re.split(rb"(?:\r\n|\r(?!\n)|\n)(?! )", manifest):
        if line[:1] in b"\r\n":  # an empty line ends the section
            break
        name, colon, value = re.sub(rb"(?:\r\n?|\n) ", b"", line).decode(errors="replace").partition(":")
        if not colon or not value.startswith(" "):
            raise ValueError(f"not a manifest attribute: {name}")
        attributes[name.lower()] = value.strip()
    return attributes


def _corrupt(jar: str) -> LaunchError:
    return LaunchError(f"Error: Invalid or corrupt jarfile {jar}")
