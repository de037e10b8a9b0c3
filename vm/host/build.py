"""The builds of Python whose internals this package knows. It imports nothing that another build could lack."""

import sys

OLDEST, NEWEST = (3, 11), (3, 15)  # `requires-python` says the same


class UnsupportedPython(Exception):
    """The message is one line."""


def check_build() -> None:
    version = sys.version_info[:2]
    if sys.implementation.name != "cpython" or not OLDEST <= version <= NEWEST:
        known = "{}.{} to {}.{}".format(*OLDEST, *NEWEST)
        found = "{} {}.{}".format(sys.implementation.name, *version)
        raise UnsupportedPython(f"pyjava needs CPython {known}, whose internals it knows, and this is {found}")
    # Even with the lock turned back on, such a build counts references and lays out objects in another way.
    if "t" in sys.abiflags:
        raise UnsupportedPython(
            "pyjava cannot run on a free-threaded build of Python, where Java's locks would be lost:"
            " use a standard build"
        )
