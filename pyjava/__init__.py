"""A Java virtual machine in Python. `VM` is the way in; docs/python-api.md is the manual."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.api.errors import StartError, TimeLimitExceeded, VMClosed, VMCrashed, VMError, VMExited, WrongVM
    from pyjava.api.hooks import Registration
    from pyjava.api.members import method
    from pyjava.api.objects import JClass, JException, JObject
    from pyjava.api.primitives import JByte, JChar, JDouble, JFloat, JInt, JLong, JShort
    from pyjava.api.protocols import JArray
    from pyjava.api.proxies import implements
    from pyjava.api.restrictions import Restrictions
    from pyjava.api.vm import VM
    from pyjava.api.watching import Event

__all__ = [
    "VM", "Event", "JArray", "JByte", "JChar", "JClass", "JDouble", "JException", "JFloat", "JInt", "JLong", "JObject",
    "JShort", "Registration", "Restrictions", "StartError", "TimeLimitExceeded", "VMClosed", "VMCrashed", "VMError",
    "VMExited", "WrongVM", "implements", "method",
]  # fmt: skip
_MODULES = ("errors", "primitives", "objects", "vm", "members", "proxies")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The API is imported at its first use, so that the `pyjava` command does not pay for it."""
        for module in _MODULES if name in __all__ else ():
            if found := vars(import_module(f"pyjava.api.{module}")).get(name):
                return globals().setdefault(name, found)
        raise AttributeError(f"module 'pyjava' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
