"""A jar's main attributes, read before a VM exists. The class library reads the manifest again, by its own rules."""

import zipfile
import zlib

from pyjava.launcher.errors import LaunchError
from pyjava.vm.image.manifest import MANIFEST_NAME, MAX_MANIFEST_BYTES, parse_main_section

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


def _corrupt(jar: str) -> LaunchError:
    return LaunchError(f"Error: Invalid or corrupt jarfile {jar}")
