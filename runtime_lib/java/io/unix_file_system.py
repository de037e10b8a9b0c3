"""java.io.UnixFileSystem: the operations of java.io.File, most of which report failure only as a result."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Callable
from typing import TYPE_CHECKING

from pyjava.runtime_lib.os_errors import from_system, os_errors_as, to_system
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.heap.strings import text_of

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine


natives = NativeClass("java/io/UnixFileSystem")

EXISTS, REGULAR, DIRECTORY = 1, 2, 4
_NAME_MAX = 255


def _path_of(file: JavaObject) -> bytes:
    return to_system(text_of(file.path))


def _status_of(file: JavaObject) -> os.stat_result | None:
    try:
        return os.stat(_path_of(file))
    except OSError:
        return None


def _succeeds(operation: Callable[..., object], *arguments: object) -> bool:
    try:
        operation(*arguments)
    except OSError:
        return False
    return True


@natives.method("canonicalize0(Ljava/lang/String;)Ljava/lang/String;")
def canonicalize(vm: Machine, this: JavaObject, path: str) -> str:
    """Resolve the links in the longest prefix that exists. In the rest, only `.` and `..` are collapsed."""
    prefix, rest = to_system(path), b""
    with os_errors_as(vm):
        while prefix:
            try:
                os.stat(prefix)
                return from_system(os.path.normpath(os.path.realpath(prefix).rstrip(b"/") + rest or b"/"))
            except OSError as error:
                if rest and error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
                    raise
            prefix, _, name = prefix.rpartition(b"/")
            rest = b"/" + name + rest
    return from_system(os.path.normpath(rest))


@natives.method("getBooleanAttributes0(Ljava/io/File;)I")
def boolean_attributes(vm: Machine, this: JavaObject, file: JavaObject) -> int:
    status = _status_of(file)
    if status is None:
        return 0
    return EXISTS | REGULAR * stat.S_ISREG(status.st_mode) | DIRECTORY * stat.S_ISDIR(status.st_mode)


@natives.method("checkAccess(Ljava/io/File;I)Z", "checkAccess0(Ljava/io/File;I)Z")
def check_access(vm: Machine, this: JavaObject, file: JavaObject, access: int) -> bool:
    return os.access(_path_of(file), access)  # the library numbers read, write and execute as POSIX does


@natives.method("getLastModifiedTime(Ljava/io/File;)J", "getLastModifiedTime0(Ljava/io/File;)J")
def last_modified(vm: Machine, this: JavaObject, file: JavaObject) -> int:
    status = _status_of(file)
    return status.st_mtime_ns // 1_000_000 if status else 0


@natives.method("getLength(Ljava/io/File;)J", "getLength0(Ljava/io/File;)J")
def length(vm: Machine, this: JavaObject, file: JavaObject) -> int:
    status = _status_of(file)
    return status.st_size if status else 0


@natives.method("setPermission(Ljava/io/File;IZZ)Z", "setPermission0(Ljava/io/File;IZZ)Z")
def set_permission(
    vm: Machine, this: JavaObject, file: JavaObject, access: int, enable: bool, owner_only: bool
) -> bool:
    status = _status_of(file)
    if status is None:
        return False
    bits = access * (0o100 if owner_only else 0o111)
    return _succeeds(os.chmod, _path_of(file), status.st_mode | bits if enable else status.st_mode & ~bits)


@natives.method("setReadOnly(Ljava/io/File;)Z", "setReadOnly0(Ljava/io/File;)Z")
def set_read_only(vm: Machine, this: JavaObject, file: JavaObject) -> bool:
    return set_permission(vm, this, file, os.W_OK, enable=False, owner_only=False)


@natives.method("createFileExclusively(Ljava/lang/String;)Z", "createFileExclusively0(Ljava/lang/String;)Z")
def create_file(vm: Machine, this: JavaObject, path: str) -> bool:
    with os_errors_as(vm):
        try:
            os.close(os.open(to_system(path), os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666))
        except (FileExistsError, IsADirectoryError):
            return False
    return True


@natives.method("delete0(Ljava/io/File;)Z")
def delete(vm: Machine, this: JavaObject, file: JavaObject) -> bool:
    return _succeeds(os.unlink, _path_of(file)) or _succeeds(os.rmdir, _path_of(file))


@natives.method("list(Ljava/io/File;)[Ljava/lang/String;", "list0(Ljava/io/File;)[Ljava/lang/String;")
def list_directory(vm: Machine, this: JavaObject, file: JavaObject) -> JavaArray | None:
    try:
        return vm.objects.string_array(map(from_system, os.listdir(_path_of(file))))
    except OSError:
        return None


@natives.method("createDirectory(Ljava/io/File;)Z", "createDirectory0(Ljava/io/File;)Z")
def create_directory(vm: Machine, this: JavaObject, file: JavaObject) -> bool:
    return _succeeds(os.mkdir, _path_of(file))


@natives.method("rename0(Ljava/io/File;Ljava/io/File;)Z")
def rename(vm: Machine, this: JavaObject, source: JavaObject, target: JavaObject) -> bool:
    return _succeeds(os.rename, _path_of(source), _path_of(target))


@natives.method("setLastModifiedTime(Ljava/io/File;J)Z", "setLastModifiedTime0(Ljava/io/File;J)Z")
def set_last_modified(vm: Machine, this: JavaObject, file: JavaObject, milliseconds: int) -> bool:
    path = _path_of(file)
    return _succeeds(lambda: os.utime(path, ns=(os.stat(path).st_atime_ns, milliseconds * 1_000_000)))


@natives.method("getSpace(Ljava/io/File;I)J", "getSpace0(Ljava/io/File;I)J")
def space(vm: Machine, this: JavaObject, file: JavaObject, kind: int) -> int:
    try:
        store = os.statvfs(_path_of(file))
    except OSError:
        return 0
    library = vm.classes.boot_class("java/io/FileSystem")
    blocks = {"SPACE_TOTAL": store.f_blocks, "SPACE_FREE": store.f_bfree, "SPACE_USABLE": store.f_bavail}
    count = next(count for name, count in blocks.items() if library.field(name).value == kind)
    return min(count * store.f_frsize, 2**63 - 1)


@natives.method("getNameMax0(Ljava/lang/String;)J")
def longest_name(vm: Machine, this: JavaObject, directory: str | None) -> int:
    try:
        return os.pathconf(to_system(directory), "PC_NAME_MAX") if directory else _NAME_MAX
    except OSError:
        return _NAME_MAX
