"""JPype's interface on pyjava: the module that `import jpype` gives."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from pyjava.jpype import MODULES, config, containers, nio, protocol, types  # noqa: F401 (importing `containers` registers them)
from pyjava.jpype.arrays import JArray
from pyjava.jpype.classes import JClass
from pyjava.jpype.conversions import JConversion
from pyjava.jpype.customizers import JImplementationFor, JOverride
from pyjava.jpype.errors import JPypeDeprecationWarning, JVMNotFoundException, JVMNotRunning, JVMNotSupportedException
from pyjava.jpype.life import getJVMVersion, onJVMStart, shutdownJVM, startJVM
from pyjava.jpype.objects import JException, JInterface, JObject, JString
from pyjava.jpype.packages import JPackage
from pyjava.jpype.paths import addClassPath, getClassPath, getDefaultJVMPath
from pyjava.jpype.primitives import JBoolean, JByte, JChar, JDouble, JFloat, JInt, JLong, JShort
from pyjava.jpype.proxies import JImplements, JProxy
from pyjava.jpype.running import isJVMStarted
from pyjava.jpype.threads import attachThreadToJVM, detachThreadFromJVM, isThreadAttachedToJVM, synchronized

__all__ = [
    "JArray", "JBoolean", "JByte", "JChar", "JClass", "JConversion", "JDouble", "JException", "JFloat",
    "JImplementationFor", "JImplements", "JInt", "JInterface", "JLong", "JObject", "JOverride", "JPackage", "JProxy",
    "JPypeDeprecationWarning", "JShort", "JString", "JVMNotFoundException", "JVMNotRunning", "JVMNotSupportedException",
    "addClassPath", "attachThreadToJVM", "detachThreadFromJVM", "getClassPath", "getDefaultJVMPath", "getJVMVersion",
    "isJVMStarted", "isThreadAttachedToJVM", "java", "javax", "onJVMStart", "setupGuiEnvironment",
    "shutdownGuiEnvironment", "shutdownJVM", "startJVM", "synchronized",
]  # fmt: skip
__version__ = "1.8.1"  # the release of JPype whose interface this is
__version_info__ = __version__.split(".")
__path__: list[str] = []  # Python imports submodules only from a package

java, javax = JPackage("java"), JPackage("javax")


def setupGuiEnvironment(cb: Callable[[], object]) -> None:
    """Only macOS needs an event loop around this function."""
    cb()


def shutdownGuiEnvironment() -> None:
    """There is no event loop to stop."""


def __getattr__(name: str) -> Any:
    """For `from jpype import dbapi2`, which Python would look for under this module's own name."""
    if f"jpype.{name}" not in MODULES:
        raise AttributeError(f"module 'jpype' has no attribute {name!r}")
    return import_module(MODULES[f"jpype.{name}"])
