"""Jars with native code, and users of java.desktop. They run on the default class library, with its own libraries."""

import platform
import shutil
from pathlib import Path
from typing import NamedTuple

from tools import DEFAULT_LIBRARY, PROGRAMS, SQLITE_JDBC, Vm, artifacts, class_path, compiled, digests, prepare, stored

_SOURCES = PROGRAMS / "native"
_AVRO = "org.apache.avro:avro:1.12.2"
_PDFBOX = "org.apache.pdfbox:pdfbox:3.0.8"
_POI = "org.apache.poi:poi-ooxml:6.0.0"
_NO_LOGS = "org.slf4j:slf4j-nop:2.0.20"
_NETTY_PLATFORM = f"linux-{platform.machine().replace('aarch64', 'aarch_64')}"
_MAKERS = {"stock.pdf": ("MakePdf", _PDFBOX), "stock.docx": ("MakeDocx", _POI)}


class Program(NamedTuple):
    coordinates: str
    command: str  # a main class, ours if it has no package, and its arguments
    libraries: str  # how the names of the files start that it must have loaded, joined by commas
    options: str = ""


NATIVE_PROGRAMS = {
    "sqlite-jdbc": Program(SQLITE_JDBC, "Sqlite", "sqlite-"),
    "avro-snappy": Program(
        f"{_AVRO} org.xerial.snappy:snappy-java:1.1.10.12 {_NO_LOGS}", "AvroCodecs snappy", "snappy-"
    ),
    "avro-zstd": Program(
        f"{_AVRO} com.github.luben:zstd-jni:1.5.7-28 {_NO_LOGS}", "AvroCodecs zstandard", "libzstd-jni"
    ),
    "jna": Program("net.java.dev.jna:jna:5.19.1", "Jna", "jna"),
    "netty-epoll": Program(
        f"io.netty:netty-transport-native-epoll:4.2.21.Final:{_NETTY_PLATFORM}",
        "Echoes",
        "libnetty_transport_native_epoll",
    ),
    "lucene": Program("org.apache.lucene:lucene-core:10.6.0", "Lucene", ""),  # it checks its `madvise`
    "pdfbox": Program(_PDFBOX, "RenderPdf stock.pdf", "libawt,libjavajpeg,liblcms"),
    "tika": Program(
        "org.apache.tika:tika-parser-microsoft-module:3.3.3 org.apache.tika:tika-parser-image-module:3.3.3"
        f" org.apache.tika:tika-core:3.3.3 {_NO_LOGS}",
        "Extract stock.docx",
        "libawt",
    ),
    "poi": Program(_POI, "AutoSize", "libfontmanager,libfreetype"),
    "tabula": Program("technology.tabula:tabula:1.0.5", "technology.tabula.CommandLineApp --guess stock.pdf", "libawt"),
    "plantuml": Program(
        "net.sourceforge.plantuml:plantuml-mit:1.2026.10",
        "net.sourceforge.plantuml.Run -tpng -nometadata -o out order.puml",
        "libawt,libfontmanager,libfreetype",
    ),
    "rocksdb": Program("org.rocksdb:rocksdbjni:11.8.1", "Rocks", "librocksdbjni"),
    "duckdb": Program("org.duckdb:duckdb_jdbc:2.0.0.1", "Duck", "libduckdb_java"),
    "lz4": Program("at.yawk.lz4:lz4-java:1.14.1", "Lz4", "liblz4-java"),
    "jnr-posix": Program("com.github.jnr:jnr-posix:3.2.8", "Posix", "jffi"),
    "arrow-c-data": Program(
        f"org.apache.arrow:arrow-c-data:19.0.0 org.apache.arrow:arrow-memory-unsafe:19.0.0 {_NO_LOGS}",
        "ArrowExchange",
        "jnilib-",
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
    ),
}


def _class_path(main_class: str, coordinates: str) -> str:
    jars = artifacts(*coordinates.split())
    ours = [] if "." in main_class else [compiled(_SOURCES / f"{main_class}.java", jars)]
    return class_path(compiled(_SOURCES / "RequireLibraries.java", []), *ours, *jars)


def document(name: str) -> Path:
    maker, coordinates = _MAKERS[name]
    path = _class_path(maker, coordinates)
    with stored(name, path) as (folder, is_new):
        if is_new:
            prepare(DEFAULT_LIBRARY / "bin/java", "-Djava.awt.headless=true", "-cp", path, maker, folder / name)
    return folder / name


def run_program(program: Program, vm: Vm, folder: Path) -> list[str]:
    """The result is what it prints, the warnings about native access included, and the files that it puts in `out`."""
    main_class, *arguments = program.command.split()
    (folder / "out").mkdir()
    for name in arguments:
        if (source := document(name) if name in _MAKERS else _SOURCES / name).is_file():
            shutil.copy(source, folder)
    settings = {
        "java.awt.headless": "true",
        "java.io.tmpdir": folder,
        "user.home": folder,  # so that neither VM finds the list of fonts that the other made
        "jdk.net.hosts.file": "/etc/hosts",  # so that no name server is asked for this machine's name
        # Logs without the time:
        "java.util.logging.SimpleFormatter.format": "%5$s%6$s%n",
        "log4j.provider": "org.apache.logging.log4j.simple.internal.SimpleProvider",
    }
    output = vm.run(
        *(*program.options.split(), *(f"-D{name}={value}" for name, value in settings.items())),
        *("-cp", _class_path(main_class, program.coordinates)),
        *("RequireLibraries", program.libraries, main_class, *arguments),
        cwd=folder,
    )
    return output + digests(folder / "out")
