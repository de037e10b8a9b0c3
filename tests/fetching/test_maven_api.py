"""Coordinates in the Python API."""

import pytest

import pyjava


def test_a_vm_gets_the_jars_after_its_class_path_and_none_twice(remote, tmp_path):
    for artifact in (["base:1"], ["first:1", "base:1"], ["later:1", "base:1"]):
        remote.publish(*artifact)
    with pyjava.VM(tmp_path, dependencies="g:first:1") as vm:
        loader = vm.load_class("java.lang.ClassLoader").getSystemClassLoader()
        vm.add_dependencies("g:later:1")
        found = [bytes(url.openStream().readAllBytes()) for url in loader.getResources("name.txt")]
    assert found == [b"first:1", b"base:1", b"later:1"]
    assert [jar.name for jar in pyjava.fetch_jars("g:later:1")] == ["later-1.jar", "base-1.jar"]


def test_an_unknown_coordinate_is_a_fetch_error(remote):
    with pytest.raises(pyjava.FetchError, match="g:none:1"):
        pyjava.VM(dependencies=["g:none:1"])
