"""The system's errors and text, as the JDK's C code hands them to Java."""

from __future__ import annotations

import errno
import os
from typing import TYPE_CHECKING

from pyjava.runtime_lib.host_locale import host_locale
from pyjava.vm.heap.objects import Thrown

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

IO_EXCEPTION = "java/io/IOException"


def to_system(text: str) -> bytes:
    """A file name or other text for the system. What its charset lacks becomes `?`, and a NUL ends it."""
    return text.encode(host_locale().names_codec, "replace").partition(b"\0")[0]


def from_system(text: bytes) -> str:
    return text.decode(host_locale().names_codec, "replace")


def as_java_reads(text: str) -> str:
    """Text that Python has from the system. Its encoding need not be the locale's (PEP 538 and 540)."""
    return from_system(os.fsencode(text))


def error_number(error: OSError) -> int:
    return error.errno or errno.EINTR  # a woken `poll` raises InterruptedError with no number


def reason_for(error: OSError) -> str:
    return os.strerror(error_number(error))


class os_errors_as:
    """Throws an `OSError` as this Java class. The message is the system's reason, between `before` and `after`."""

    __slots__ = ("after", "before", "exception_class", "vm")

    def __init__(self, vm: Machine, exception_class: str = IO_EXCEPTION, before: str = "", after: str = "") -> None:
        self.vm = vm
        self.exception_class = exception_class
        self.before = before
        self.after = after

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, OSError):
            raise self.translate(error) from None

    def translate(self, error: OSError) -> Thrown:
        return self.vm.exceptions.new(self.exception_class, f"{self.before}{reason_for(error)}{self.after}")


class unix_errors(os_errors_as):
    """Throws an `OSError` as the `UnixException` that `java.nio.file` turns into its own exceptions."""

    __slots__ = ()

    def translate(self, error: OSError) -> Thrown:
        return Thrown(self.vm.objects.new("sun/nio/fs/UnixException", "(I)V", error_number(error)))
