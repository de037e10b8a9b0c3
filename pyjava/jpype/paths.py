"""The class path, and the Java home that a "JVM path" stands for."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from glob import escape, glob
from pathlib import Path
from traceback import extract_stack

from pyjava.jpype import running
from pyjava.jpype.classes import JClass
from pyjava.jpype.errors import JVMNotFoundException
from pyjava.jpype.objects import JException
from pyjava.vm.image.home import JavaHomeError, find_java_home

_added: list[str] = []


def addClassPath(path1: str | os.PathLike[str]) -> None:
    """Append a folder, a jar or `folder/*`, even to a running VM. A relative one is beside the calling file."""
    path = str(Path(extract_stack(limit=2)[0].filename).parent.resolve() / path1)
    _added.append(path)
    if running.isJVMStarted():
        with without_complaints():
            for entry in expanded([path]):
                running.vm().add_to_class_path(entry)
        _register_new_drivers()


@contextmanager
def without_complaints() -> Iterator[None]:
    """Packages list entries that may be absent, and their users cannot help it. A missing class still names them."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the class-path entry")
        yield


def _register_new_drivers() -> None:
    """DriverManager looks for JDBC drivers only once."""
    if any("java/sql/DriverManager" in loader.classes for loader in list(running.machine().classes.loaders)):
        with suppress(JException):  # a broken driver, which DriverManager too passes over
            list(JClass("java.util.ServiceLoader").load(JClass("java.sql.Driver")))


def getClassPath(env: bool = True) -> str:
    """What `addClassPath` has added and then, with `env`, CLASSPATH."""
    return os.pathsep.join(expanded([*_added, os.environ.get("CLASSPATH", "") if env else ""]))


def expanded(entries: list[str]) -> list[str]:
    """A final `*` stands for the rest of a jar's name, so `lib/tika*` works too."""
    paths = filter(None, os.pathsep.join(entries).split(os.pathsep))
    return [
        each for path in paths for each in (sorted(glob(escape(path[:-1]) + "*.jar")) if path[-1] == "*" else [path])
    ]


def getDefaultJVMPath() -> str:
    """Where HotSpot would be in PYJAVA_HOME, else in a JAVA_HOME that pyjava can run, else in the default home."""
    if not os.environ.get("PYJAVA_HOME"):
        with suppress(JavaHomeError):
            return _jvm_path_in(os.environ.get("JAVA_HOME"))
    try:
        return _jvm_path_in(None)
    except JavaHomeError as error:
        raise JVMNotFoundException(str(error)) from None


def _jvm_path_in(path: str | None) -> str:
    with closing(find_java_home(path)) as home:
        return os.path.join(home.path, "lib", "server", "libjvm.so")


def home_around(jvm_path: str | os.PathLike[str]) -> Path:
    """The file itself is never opened, and need not exist."""
    path = Path(jvm_path).resolve()
    for folder in (path, *path.parents):
        if (folder / "lib" / "modules").is_file():
            return folder
    raise FileNotFoundError(f"the JVM path {os.fspath(jvm_path)} is not in a Java home of release 17, 21 or 25")
