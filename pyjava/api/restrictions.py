"""Refusing side effects, at the natives that would have them. This guards against accidents, not against attacks."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.jdk.internal.loader.native_libraries import SYSTEM_HANDLE
from pyjava.runtime_lib.registry import LibraryNatives
from pyjava.vm.events import Event
from pyjava.vm.heap.strings import text_of
from pyjava.vm.host.raw_memory import read_c_string

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.machine import Machine

READ, WRITE, NETWORK, PROCESS, NATIVE = "read", "write", "network", "process", "native"
_ALWAYS_READABLE = ("/dev/null", "/dev/random", "/dev/urandom", "/proc/cgroups", "/proc/meminfo", "/sys/fs/cgroup")
# The library reads these to find its container's limits, and a file's store.
_MOUNTS = ("/proc/self/mountinfo", "/proc/self/cgroup", "/proc/mounts", "/etc/mtab")
# Where the library and fontconfig look for fonts. Some programs that cannot read them get wrong sizes, and say nothing.
_FONTS = (
    "/usr/share/fonts", "/usr/local/share/fonts", "/usr/X11R6/lib/X11/fonts", "/usr/share/X11/fonts", "/var/lib/defoma",
    "~/.fonts", "~/.local/share/fonts", "~/.java/fonts",
)  # fmt: skip
_PATH_PROPERTIES = ("java.class.path", "jdk.module.path", "jdk.module.upgrade.path")
_READ_ONLY_MODE = 1  # of RandomAccessFile


@dataclass(frozen=True)
class Restrictions:
    """What a VM may do besides reading its Java home, its class path and the system's fonts. By default, nothing.

    `read` and `write` list files and folders. What may be written may also be read. `native_code` allows
    libraries from outside the Java home, whose own side effects nothing can refuse.
    """

    read: Sequence[str | os.PathLike[str]] = ()
    write: Sequence[str | os.PathLike[str]] = ()
    network: bool = False
    processes: bool = False
    native_code: bool = False

    def __post_init__(self) -> None:
        if any(isinstance(paths, str | os.PathLike) for paths in (self.read, self.write)):
            raise TypeError("read and write each take a list of paths")


class Refusal(Event):
    def __init__(self, action: str, subject: str) -> None:
        self.action = action
        self.subject = subject


# From a native's arguments, receiver included, to the actions that it would take and their subjects.
Effects = Callable[..., list[tuple[str, str]]]


def _c_path(address: int, directory: int | None = None) -> str:
    path = os.fsdecode(read_c_string(address))
    return os.path.join(_open_file(directory), path) if directory is not None and directory >= 0 else path


def _open_file(descriptor: int) -> str:
    return os.path.realpath(f"/proc/self/fd/{descriptor}")


def _opening(path: str, flags: int) -> list[tuple[str, str]]:
    return [(WRITE if flags & (os.O_ACCMODE | os.O_CREAT | os.O_TRUNC) else READ, path)]


def _each(names: str, effects: Effects) -> dict[str, Effects]:
    return dict.fromkeys(names.split(), effects)


def _entry(path: str) -> tuple[str, str]:
    """A change to a folder's entry, which does not follow a link in the last place."""
    folder, name = os.path.split(path.rstrip("/"))
    return WRITE, os.path.join(os.path.realpath(folder), name, _NOT_FOLLOWED)


def _loading(library: Any, name: Any, is_built_in: int, *_: int) -> list[tuple[str, str]]:
    return [] if is_built_in else [(NATIVE, text_of(name))]


def _dumping_at_exhaustion(flag: Any, is_on: int) -> list[tuple[str, str]]:
    path = flag.vm_class.vm.options.flags.get("HeapDumpPath") or os.curdir
    return [(WRITE, path)] if is_on and text_of(flag) == "HeapDumpOnOutOfMemoryError" else []


_NOT_FOLLOWED = "\0"
_LOOKUPS = {
    "lookupAllHostAddr": lambda _, host, *rest: [(NETWORK, text_of(host))],
    **_each("getHostByAddr isReachable0", lambda *_: [(NETWORK, "an address")]),
}
EFFECTS: dict[str, dict[str, Effects]] = {
    "java/io/FileInputStream": {"open0": lambda _, path: [(READ, text_of(path))]},
    "java/io/FileOutputStream": {"open0": lambda _, path, append: [(WRITE, text_of(path))]},
    "java/io/RandomAccessFile": {
        "open0": lambda _, path, mode: [(READ if mode & _READ_ONLY_MODE else WRITE, text_of(path))]
    },
    "java/io/UnixFileSystem": {
        **_each("list list0", lambda _, file: [(READ, text_of(file.path))]),
        **_each("createFileExclusively createFileExclusively0", lambda _, path: [_entry(text_of(path))]),
        **_each(
            "delete0 createDirectory createDirectory0 rename0",
            lambda _, *files: [_entry(text_of(file.path)) for file in files],
        ),
        **_each(
            "setPermission setPermission0 setReadOnly setReadOnly0 setLastModifiedTime setLastModifiedTime0",
            lambda _, file, *rest: [(WRITE, text_of(file.path))],
        ),
    },
    "sun/nio/fs/UnixNativeDispatcher": {
        "open0": lambda path, flags, mode: _opening(_c_path(path), flags),
        "openat0": lambda folder, path, flags, mode: _opening(_c_path(path, folder), flags),
        "opendir0": lambda path: [(READ, _c_path(path))],
        "symlink0": lambda target, path: [_entry(_c_path(path))],
        "unlinkat0": lambda folder, path, flags: [_entry(_c_path(path, folder))],
        "renameat0": lambda folder, old, other, new: [_entry(_c_path(old, folder)), _entry(_c_path(new, other))],
        **_each("link0 rename0", lambda old, new: [_entry(_c_path(old)), _entry(_c_path(new))]),
        **_each("unlink0 mknod0 mkdir0 rmdir0 lchown0 lutimes0", lambda path, *_: [_entry(_c_path(path))]),
        **_each("chown0 chmod0 utimes0", lambda path, *_: [(WRITE, _c_path(path))]),
        **_each("fchmodat0 utimensat0", lambda folder, path, *_: [(WRITE, _c_path(path, folder))]),
        **_each(
            "fchown fchown0 fchmod fchmod0 futimes futimes0 futimens futimens0 fsetxattr0 fremovexattr0",
            lambda descriptor, *_: [(WRITE, _open_file(descriptor))],
        ),
    },
    "sun/nio/fs/LinuxWatchService": {"inotifyAddWatch": lambda _, path, mask: [(READ, _c_path(path))]},
    "java/util/prefs/FileSystemPreferences": _each("lockFile0 chmod", lambda path, *_: [(WRITE, text_of(path))]),
    "sun/nio/fs/LinuxNativeDispatcher": {"setmntent0": lambda path, mode: [(READ, _c_path(path))]},
    "sun/nio/ch/InheritedChannel": {"open0": lambda path, flags: _opening(text_of(path), flags)},
    "sun/instrument/InstrumentationImpl": {
        "loadAgent0": lambda jar: [(READ, text_of(jar))],
        "appendToClassLoaderSearch0": lambda _, agent, jar, is_for_boot_loader: [(READ, text_of(jar))],
    },
    # A socket may also be inherited, as standard input.
    "sun/nio/ch/Net": _each("socket0 bind0 connect0", lambda *_: [(NETWORK, "a socket")]),
    "sun/nio/ch/DatagramChannelImpl": _each("send0 disconnect0", lambda *_: [(NETWORK, "a socket")]),
    "sun/nio/ch/UnixDomainSockets": {
        **_each("socket0 connect0", lambda *_: [(NETWORK, "a Unix-domain socket")]),
        "bind0": lambda _, path: [(NETWORK, "a Unix-domain socket"), _entry(os.fsdecode(bytes(path.data)))],
    },
    "java/net/Inet4AddressImpl": _LOOKUPS,
    "java/net/Inet6AddressImpl": _LOOKUPS,
    "java/lang/ProcessImpl": {
        "forkAndExec": lambda _, mode, helper, program, *rest: [(PROCESS, os.fsdecode(bytes(program.data)[:-1]))]
    },
    "java/lang/ProcessHandleImpl": {"destroy0": lambda pid, *_: [(PROCESS, f"process {pid}")]},
    "jdk/internal/loader/NativeLibraries": {"load": _loading},
    "jdk/internal/loader/RawNativeLibraries": {"load0": lambda library, name: _loading(library, name, False)},
    "jdk/internal/loader/NativeLibrary": {
        "findEntry0": lambda handle, name: [(NATIVE, text_of(name))] * (handle == SYSTEM_HANDLE)
    },
    "jdk/internal/misc/Signal": {"raise0": lambda number: [(PROCESS, f"signal {number}")]},
    "jdk/internal/perf/Perf": _each("attach attach0", lambda *_: [(PROCESS, "another VM")]),
    "com/sun/management/internal/HotSpotDiagnostic": {"dumpHeap0": lambda _, path, live: [(WRITE, text_of(path))]},
    "com/sun/management/internal/Flag": {
        "setBooleanValue": _dumping_at_exhaustion,
        "setStringValue": lambda flag, path: [(WRITE, text_of(path))],  # the only such flag is HeapDumpPath
    },
    "sun/tools/attach/VirtualMachineImpl": _each("sendQuitTo socket connect", lambda *_: [(PROCESS, "another VM")]),
}


class RestrictedNatives(LibraryNatives):
    def __init__(self, restrictions: Restrictions) -> None:
        self.allows = {NETWORK: restrictions.network, PROCESS: restrictions.processes, NATIVE: restrictions.native_code}
        self.writable = [*map(os.path.realpath, restrictions.write), os.devnull]
        self.readable = [*self.writable, *map(os.path.realpath, restrictions.read), *_ALWAYS_READABLE]

    def find(self, method: Method) -> Function | None:
        function, vm = super().find(method), method.owner.vm
        effects = EFFECTS.get(method.owner.name, {}).get(method.name)
        if function is None or effects is None:
            return function

        def checked(*arguments: Any) -> Any:
            for action, subject in effects(*arguments):
                self._check(vm, action, subject)
            return function(*arguments)

        return checked

    def _check(self, vm: Machine, action: str, subject: str) -> None:
        if action in (READ, WRITE):
            path, is_entry, _ = subject.partition(_NOT_FOLLOWED)
            subject = os.path.normpath(path) if is_entry else os.path.realpath(path)
            roots = self.writable if action == WRITE else chain(self.readable, map(os.path.realpath, _code_places(vm)))
            if any(os.path.commonpath([root, subject]) == root for root in roots):
                return
        elif self.allows[action] or (action == NATIVE and subject in _libraries_of_home(vm)):
            return
        vm.events.report(Refusal(action, subject))
        raise vm.exceptions.new("java/lang/SecurityException", f"{action} access is refused: {subject}")


def _libraries_of_home(vm: Machine) -> Iterator[str]:
    """By their real paths, which is how the class library loads them."""
    folder = os.path.join(vm.home.path, "lib")
    return (os.path.realpath(os.path.join(folder, name)) for name in os.listdir(folder))


def _code_places(vm: Machine) -> Iterator[str]:
    options = vm.options
    yield from (
        vm.home.path,
        *_MOUNTS,
        *map(os.path.expanduser, _FONTS),
        *options.boot_class_path,
        *(jar for jar, _ in options.agents),
    )
    for name in _PATH_PROPERTIES:
        yield from filter(None, options.properties.get(name, "").split(":"))
    for paths in options.patched_modules.values():
        yield from paths
    for folder in ("lib", "conf"):  # distributions link a home's files to /etc and /usr/share
        for parent, _, names in os.walk(os.path.join(vm.home.path, folder)):
            yield from filter(os.path.islink, (os.path.join(parent, name) for name in names))
