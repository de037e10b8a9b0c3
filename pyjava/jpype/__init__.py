"""JPype's interface, as a layer over pyjava. docs/jpype.md is the manual."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

__all__ = ["SITE", "install"]

SITE = os.path.join(os.path.dirname(__file__), "site")  # with this on its path, any Python finds the layer as `jpype`

_PUBLIC = ("beans", "config", "dbapi2", "imports", "nio", "pickle", "protocol", "types")
# Packages import public names from these private modules of JPype's.
_PRIVATE = ("_classpath", "_core", "_jarray", "_jclass", "_jobject", "_jpackage", "_jproxy", "_jstring", "_jvmfinder")
MODULES = {
    **{f"jpype.{name}": f"{__name__}.{name}" for name in _PUBLIC},
    **{f"jpype.{name}": f"{__name__}.interface" for name in _PRIVATE},
    "jpype": f"{__name__}.interface",
}


class _Finder:
    """Gives the layer's modules under JPype's names."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, cls, is_package=name == "jpype") if name in MODULES else None  # type: ignore[arg-type]

    @staticmethod
    def create_module(spec: ModuleSpec) -> None:
        return None

    @staticmethod
    def exec_module(placeholder: ModuleType) -> None:
        sys.modules[placeholder.__name__] = import_module(MODULES[placeholder.__name__])


def install(*, jdk: str | None = None, java_home: str | os.PathLike[str] | None = None) -> None:
    """Make `import jpype` give this layer, here and in the workers of `multiprocessing`.

    `jdk` names a release to fetch, and `java_home` an installed one. Either becomes PYJAVA_HOME.
    """
    imported = sys.modules.get("jpype")
    if imported is not None and imported.__name__ != MODULES["jpype"]:
        raise ImportError("JPype itself is already imported: call pyjava.jpype.install() before anything imports it")
    if jdk is not None and java_home is not None:
        raise TypeError("give either jdk or java_home, not both")
    if jdk is not None:
        from pyjava.fetching.jdks import fetch_jdk

        java_home = fetch_jdk(jdk)
    if java_home is not None:
        os.environ["PYJAVA_HOME"] = os.path.abspath(java_home)
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    if SITE not in sys.path:
        sys.path.insert(1, SITE)
