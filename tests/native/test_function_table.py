"""The fixtures call every entry that jni.h declares. fixture.h logs each entry as it is called."""

import re

import pytest
from support.fixtures import FIXTURES, Fixture
from support.launch import DEFAULT_HOME, HOME, HOTSPOT, PYJAVA
from support.native import JNI_HEADERS

PROGRAMS = (
    "ArrayAccess",
    "AttachedThreads",
    "CallForms",
    "CallTargets",
    "ClassLookups",
    "DirectBuffers",
    "FatalError",
    "FieldAccess",
    "MemberLookups",
    "NativeMonitors",
    "PendingExceptions",
    "References",
    "Registration",
    "StringAccess",
    "Versions",
)


def entries_of(table):
    header = (JNI_HEADERS / "jni.h").read_text()
    members = re.search(rf"^struct {table} {{(.*?)^}};", header, re.M | re.S)[1]
    entries = re.findall(r"\(JNICALL\s*\*\s*(\w+)\)", members)
    assert len(entries) == members.count(";") - members.count("void *reserved")
    return set(entries)


@pytest.mark.skipif(HOME != DEFAULT_HOME, reason="older libraries have fewer entries")
@pytest.mark.parametrize("launcher", [HOTSPOT, PYJAVA], ids=["hotspot", "pyjava"])
def test_every_entry_is_called(launcher, tmp_path, monkeypatch):
    log = tmp_path / "entries"
    monkeypatch.setenv("JNI_ENTRY_LOG", str(log))
    for name in PROGRAMS:
        fixture = Fixture(FIXTURES / f"native/{name}.java")
        assert str(fixture.run(launcher, tmp_path)) == str(fixture.recorded())
    assert set(log.read_text().split()) == entries_of("JNINativeInterface_") | entries_of("JNIInvokeInterface_")
