"""A jar's main attributes, read before a VM exists. The class library reads the manifest again, by its own rules."""

from pyjava.launcher.errors import LaunchError
from pyjava.vm.image.manifest import MANIFEST_NAME, MAX_MANIFEST_BYTES, parse_main_section
from pyjava.vm.image.zip_archive import archive_in_file


def read_main_attributes(jar: str) -> dict[str, str]:
    """The attributes of the jar's main section, by lower-case name."""
    try:
        file = open(jar, "rb")  # noqa: SIM115 - closed below; a failure to open has its own message
    except IsADirectoryError:
        raise _corrupt(jar) from None
    except OSError:
        raise LaunchError(f"Error: Unable to access jarfile {jar}") from None
    try:
        with file:
            archive = archive_in_file(file)
            entry = next((entry for name, entry in archive.entries() if name == MANIFEST_NAME), None)
            if entry is None or archive.is_padded:
                raise _corrupt(jar)
            return parse_main_section(archive.read(entry, MAX_MANIFEST_BYTES))
    except (OSError, ValueError):
        raise _corrupt(jar) from None


def _corrupt(jar: str) -> LaunchError:
    return LaunchError(f"Error: Invalid or corrupt jarfile {jar}")
