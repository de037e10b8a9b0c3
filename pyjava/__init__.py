"""A Java virtual machine in Python. `VM` is the way in; docs/python-api.md is the manual."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.api.errors import StartError, TimeLimitExceeded, VMClosed, VMCrashed, VMError, VMExited, WrongVM
    from pyjava.api.files import as_file
    from pyjava.api.hooks import Registration
    from pyjava.api.members import field, method
    from pyjava.api.objects import JClass, JException, JObject
    from pyjava.api.plain_values import to_python
    from pyjava.api.primitives import JByte, JChar, JDouble, JFloat, JInt, JLong, JShort
    from pyjava.api.protocols import JArray
    from pyjava.api.proxies import implements
    from pyjava.api.restrictions import Restrictions
    from pyjava.api.vm import VM, fetch_jars
    from pyjava.api.watching import Event
    from pyjava.fetching.errors import FetchError

__all__ = [
    "VM", "Event", "FetchError", "JArray", "JByte", "JChar", "JClass", "JDouble", "JException", "JFloat", "JInt",
    "JLong", "JObject", "JShort", "Registration", "Restrictions", "StartError", "TimeLimitExceeded", "VMClosed",
    "VMCrashed", "VMError", "VMExited", "WrongVM", "as_file", "fetch_jars", "field", "implements", "method",
    "to_python",
]  # fmt: skip
_MODULES = (
    "fetching.errors", "api.errors", "api.primitives", "api.objects", "api.vm", "api.members", "api.proxies",
    "api.files", "api.plain_values",
)  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The API is imported at its first use, so that the `pyjava` command does not pay for it."""
        for module in _MODULES if name in __all__ else ():
            if found := vars(import_module(f"pyjava.{module}")).get(name):
                return globals().setdefault(name, found)
        raise AttributeError(f"module 'pyjava' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
