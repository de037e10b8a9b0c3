"""The system properties that come from the VM, the command line and the operating system."""

from __future__ import annotations

import os
import pwd
from typing import TYPE_CHECKING

from pyjava.runtime_lib.host_locale import host_locale
from pyjava.runtime_lib.os_errors import as_java_reads
from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.heap.strings import text_of
from pyjava.vm.host.layout import unknown_layout

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/util/SystemProps$Raw")

_LIBRARY_PATH = "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib"
_MODES = {"mixed": "mixed mode", "interpreted": "interpreted mode", "compiled": "compiled mode"}
# -D does not replace these.
_FIXED = {"java.vm.name", "java.vm.vendor", "java.vm.version", "jdk.debug", "jdk.boot.class.path.append"}
_FIXED |= {"java.vm.specification.name", "java.vm.specification.vendor", "java.vm.specification.version"}
_SIZE_SHIFTS = {"k": 10, "m": 20, "g": 30, "t": 40}


@natives.method("vmProperties()[Ljava/lang/String;")
def vm_properties(vm: Machine) -> JavaArray:
    """Names and values, in turn."""
    options = vm.options
    library_version = vm.classes.initialised("java/lang/VersionProps").field("java_runtime_version").value
    properties = {
        "java.vm.specification.name": "Java Virtual Machine Specification",
        "java.vm.specification.vendor": "Oracle Corporation",
        "java.vm.specification.version": str(vm.release.feature),
        "java.vm.name": "pyjava",
        "java.vm.vendor": "pyjava",
        "java.vm.version": text_of(library_version),  # programs parse it as a Java version
        "java.vm.info": _MODES[options.compilation],
        "jdk.debug": "release",
        "java.home": vm.home.path,
        "java.class.path": "",
        "java.library.path": ":".join(filter(None, (os.environ.get("LD_LIBRARY_PATH"), _LIBRARY_PATH))),
        "sun.boot.library.path": f"{vm.home.path}/lib",
    }
    if obstacle := unknown_layout():
        properties["java.vm.info"] = f"{_MODES['interpreted']}, as there is no compiler for {obstacle}"
    elif options.compilation != "interpreted":
        properties["sun.management.compiler"] = "pyjava LLVM compiler"
    if options.boot_class_path:
        properties["jdk.boot.class.path.append"] = ":".join(options.boot_class_path)
    if isinstance(size := options.flags.get("MaxDirectMemorySize"), str):
        shift = _SIZE_SHIFTS.get(size[-1:].lower(), 0)
        properties["sun.nio.MaxDirectMemorySize"] = str(int(size[:-1] if shift else size) << shift)
    if isinstance(limit := options.flags.get("AutoBoxCacheMax"), str):
        properties["java.lang.Integer.IntegerCache.high"] = limit
    properties |= {name: value for name, value in options.properties.items() if name not in _FIXED}
    return vm.objects.string_array(as_java_reads(text) for pair in properties.items() for text in pair)


@natives.method("platformProperties()[Ljava/lang/String;")
def platform_properties(vm: Machine) -> JavaArray:
    """Each value goes where the library's constant `_<name>_NDX` says."""
    raw = vm.classes.boot_class("jdk/internal/util/SystemProps$Raw")
    known = _platform_values(vm)
    values: list[str | None] = [None] * raw.field("FIXED_LENGTH").value
    for field in raw.fields.values():
        if field.name.endswith("_NDX"):
            values[field.value] = known.get(field.name[1:].removesuffix("_NDX"))
    return vm.objects.string_array(values)


def _platform_values(vm: Machine) -> dict[str, str | None]:
    system, locale = os.uname(), host_locale()
    user_name, user_home = _user()
    values: dict[str, str | None] = {
        "os_name": system.sysname,
        "os_version": system.release,
        "os_arch": "amd64" if system.machine == "x86_64" else system.machine,
        "file_separator": "/",
        "path_separator": ":",
        "line_separator": "\n",
        "java_io_tmpdir": "/tmp",
        "sun_arch_data_model": "64",
        "sun_cpu_endian": "little",
        "sun_io_unicode_encoding": "UnicodeLittle",
        "user_name": as_java_reads(user_name),
        "user_home": as_java_reads(user_home),
        "user_dir": as_java_reads(_working_directory(vm)),
        "file_encoding": locale.encoding,
        "native_encoding": locale.encoding,
        "sun_jnu_encoding": locale.names_encoding,
        **{f"display_{part}": value for part, value in locale.display.items()},
        **{f"format_{part}": value for part, value in locale.format.items()},
    }
    for stream, descriptor in zip(("stdin", "stdout", "stderr"), vm.options.standard_streams, strict=True):
        if os.isatty(descriptor):
            values[f"{stream}_encoding"] = values[f"sun_{stream}_encoding"] = locale.encoding
    return values


def _user() -> tuple[str, str]:
    try:
        entry = pwd.getpwuid(os.getuid())
        name, home = entry.pw_name, entry.pw_dir
    except KeyError:
        name = home = "?"
    return name, home if len(home) > 1 else os.environ.get("HOME") or "?"


def _working_directory(vm: Machine) -> str:
    try:
        return os.getcwd()
    except OSError:
        raise vm.exceptions.new(
            "java/lang/Error", "Properties init: Could not determine current working directory."
        ) from None
