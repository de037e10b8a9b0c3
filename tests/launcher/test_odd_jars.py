"""Jars that bend the zip format. `java` runs some and refuses others, and neither set is that of `zipfile`."""

import io
import struct
import zipfile
from contextlib import suppress
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.fixtures import classes_of

from pyjava.vm.image.zip_archive import BadZip, archive_in_bytes

MANIFEST = b"Manifest-Version: 1.0\r\nMain-Class: Show\r\n\r\n"
SHOW = (classes_of("launcher/Show") / "Show.class").read_bytes()
LOCAL, CENTRAL, END = b"PK\3\4", b"PK\1\2", b"PK\5\6"


def archive(entries, method=zipfile.ZIP_DEFLATED, comment=b"", extra=b"", zip64=False):
    content = io.BytesIO()
    with patch("zipfile.ZIP64_LIMIT", 0 if zip64 else zipfile.ZIP64_LIMIT), zipfile.ZipFile(content, "w") as jar:
        for name, data in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.extra = extra
            jar.writestr(entry, data, method)
        jar.comment = comment
    return content.getvalue()


def jar(manifest=MANIFEST, more=(), **how):
    return archive({"META-INF/MANIFEST.MF": manifest, "Show.class": SHOW, **dict(more)}, **how)


def changed(mark, offset, new):
    """With other bytes in every record of one kind."""
    first, *records = jar().split(mark)
    at = offset - len(mark)
    return mark.join([first, *(each[:at] + new + each[at + len(new) :] for each in records)])


COMMON = {
    "checksum": changed(CENTRAL, 16, b"none"),
    "version": changed(CENTRAL, 6, b"\x63"),
    "end mark in the comment": jar(comment=END + bytes(30)),
    "padding": jar() + bytes(100),
}
RARE = {
    "local name": changed(LOCAL, 30, b"x"),
    "local sizes": changed(LOCAL, 14, bytes(12)),
    "patch flag": changed(CENTRAL, 8, b"\x20"),
    "encryption flag": changed(CENTRAL, 8, b"\1"),
    "date": changed(CENTRAL, 12, b"\xff" * 4),
    "disk number": changed(END, 4, b"\1"),
    "entry count": changed(END, 8, b"\1\0\1\0"),
    "directory size": changed(END, 12, b"\1"),
    "directory offset": changed(END, 16, b"\1"),
    "missing comment": changed(END, 20, b"\7"),
    "no local header": jar().replace(LOCAL, b"PK\0\0"),
    "short extra field": jar(extra=b"\1"),
    "overlong extra field": jar(extra=struct.pack("<HH", 0x7777, 50)),
    "longest comment": jar(comment=bytes(0xFFFF)),
    "name in Latin-1": jar(more={"xx": b""}).replace(b"xx", b"\xe9\xe9"),
    "stored": jar(method=zipfile.ZIP_STORED),
    "bzip2": jar(method=zipfile.ZIP_BZIP2),
    "after another jar": archive({"other": b""}) + jar(),
    "empty": archive({}),
    "empty manifest": jar(b""),
    "lower-case manifest": archive({"meta-inf/manifest.mf": MANIFEST, "Show.class": SHOW}),
    "NUL in the manifest": jar(b"Main-Class: Show\n\0"),
    "unended continuation": jar(b"Main-Class: Show\nA: b\n c"),
}


@pytest.mark.parametrize("name", [*COMMON, *(pytest.param(name, marks=pytest.mark.slow) for name in RARE)])
def test_running_it(same_as_java, tmp_path, name):
    (tmp_path / "odd.jar").write_bytes((COMMON | RARE)[name])
    same_as_java("-jar", "odd.jar")


@pytest.mark.parametrize("name", ["checksum", "padding"])
def test_the_boot_loader_reads_it(same_as_java, tmp_path, name):
    (tmp_path / "odd.jar").write_bytes(COMMON[name])
    assert same_as_java("-Xbootclasspath/a:odd.jar", "Show").status == 0


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.dictionaries(st.text("aé虚/", min_size=1), st.binary(min_size=1)),
    st.sampled_from([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]),
    st.binary(),
    st.binary(),
    st.booleans(),
)
def test_what_is_written_is_read(entries, method, prefix, comment, zip64):
    opened = archive_in_bytes(prefix + archive(entries, method, comment, zip64=zip64))
    assert {name: opened.read(entry, 1 << 20) for name, entry in opened.entries()} == entries


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.booleans(), st.dictionaries(st.integers(0, 400), st.sampled_from([0, 1, 0x7F, 0xFF]), max_size=12))
def test_damage_is_refused_or_read_within_the_limit(zip64, changes):
    content = bytearray(archive({"a": bytes(500), "b": b"text"}, zip64=zip64))
    for at, value in changes.items():
        content[at % len(content)] = value
    with suppress(BadZip):
        opened = archive_in_bytes(bytes(content))
        assert all(len(opened.read(entry, 100)) <= 100 for _, entry in opened.entries())
