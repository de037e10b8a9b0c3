"""Java's packages in `import` statements."""

import importlib
import sys

import pytest
from support.conflict import NEW
from support.fixtures import classes_of
from support.jars import write_jar

import pyjava


@pytest.fixture
def importing(vm):
    with vm.enable_imports():
        yield vm


def test_classes_nested_classes_and_static_members(importing):
    import java.util.concurrent
    from java.lang.Math import PI, sqrt
    from java.util import ArrayList
    from java.util.Map import Entry

    assert (ArrayList, Entry) == tuple(map(importing.load_class, ("java.util.ArrayList", "java.util.Map.Entry")))
    assert (java.util.concurrent.TimeUnit.DAYS.toHours(1), sqrt(4), round(PI, 2)) == (24, 2, 3.14)


def test_what_does_not_exist_is_an_import_error(importing):
    with pytest.raises(ImportError, match="cannot import name 'Missing'"):
        from java.util import Missing  # noqa: F401
    for name in ("java.missing", "org.python.core", "no_such_module", "jdk.internal.misc"):
        with pytest.raises(ModuleNotFoundError):
            importlib.import_module(name)


def test_completion_and_the_star(importing):
    assert {"ArrayList", "concurrent"} <= set(dir(importing.package("java.util")))
    assert {"java", "javax", "Sample"} <= set(dir(importing.package()))
    names = {}
    exec("from java.util.zip import *", names)
    assert "ZipFile" in names and "ZipUtils" not in names


def test_jars_and_folders_that_are_added_later(new_vm, tmp_path):
    vm = new_vm()
    write_jar(tmp_path / "one.jar", NEW, "")
    write_jar(tmp_path / "names.jar", {"io/lambda/Thing.class": b"", "io/lambda/Thing$1.class": b""}, "")
    (tmp_path / "classes/com/acme").mkdir(parents=True)
    (tmp_path / "classes/com/acme/Part.class").touch()
    vm.enable_imports("jvm")
    with pytest.raises(ModuleNotFoundError):
        import jvm.libnew
    for entry in ("one.jar", "names.jar", "classes"):
        vm.add_to_class_path(tmp_path / entry)
    import jvm.com.acme
    import jvm.io.lambda_
    import jvm.libnew

    assert (dir(jvm.io.lambda_), dir(jvm.com.acme)) == (["Thing"], ["Part"])
    assert jvm.libnew.Greeter is vm.load_class("libnew.Greeter")
    with pytest.raises(vm.load_class("java.lang.ClassFormatError")):
        from jvm.com.acme import Part  # noqa: F401


def test_a_folder_of_classes_on_pythons_path_hides_nothing(new_vm, monkeypatch):
    vm = new_vm()
    vm.add_to_class_path(folder := classes_of("explain/Conflict"))
    monkeypatch.syspath_prepend(folder)
    with vm.enable_imports():
        from libnew import Greeter
    assert Greeter is vm.load_class("libnew.Greeter")
    assert not hasattr(sys.modules.pop("libnew"), "Greeter")


def test_the_latest_vm_takes_over_and_closing_leaves_no_trace(new_vm):
    finders, first, second = list(sys.meta_path), new_vm(), new_vm()
    for vm in (first, second):
        vm.enable_imports()
        assert importlib.import_module("java.util").BitSet is vm.load_class("java.util.BitSet")
    first.close()
    assert importlib.import_module("java.io").File("x").getName() == "x"
    second.close()
    assert (sys.meta_path, [name for name in sys.modules if name.split(".")[0] == "java"]) == (finders, [])
    with pytest.raises(ValueError, match="one Python name"):
        pyjava.VM().enable_imports("a.b")
