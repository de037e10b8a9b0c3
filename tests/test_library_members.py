"""Each class, field and method of the class library that pyjava names is in the library under test.

Where the source shows a member's owner, the member is looked up there. Every other field or signature must be in
the tables of support/library_members.py, which are looked up instead. Code counts only if this release reaches it:
not behind a test of `vm.release` that fails, nor in a native that the library does not declare, or in its helpers.

What this cannot see:

- Which owner a use means, when the table supplies it. Uses and entries are paired by name, so a real field read from
  the wrong object passes, and an entry stays in use for as long as its name does.
- A new field that has the name of a Python attribute (`name`, `value`), unless its object is `this`, was just
  allocated or is annotated as a `JavaObject`.
- A new bare name in a string: in generated source, for `getattr`, or compared with a member's name. Those in the
  table are checked.
- Branches that a release never takes for any other reason: their members must exist, or be listed as optional.
- Names made wholly at run time, class names with dots, the types of fields, and whether a member is static.

The signatures of natives and intrinsics are left to test_natives.py. Fetching touches no Java object, and the DB-API
modules call only JDBC's public interfaces, through the API.
"""

import ast
import sys
from contextlib import closing
from importlib import import_module

import pytest
from boundaries import source_files
from support.launch import HOME, RELEASE, ROOT
from support.library_audit import Library, audit
from support.library_members import LOOKALIKES, NEEDED, OPTIONAL

from pyjava.vm.image.home import find_java_home

# Importing one of the last two would change how this process imports.
NOT_AUDITED = ("pyjava.fetching", "pyjava.dbapi", "pyjava.jpype.dbapi2", "pyjava.jpype.imports", "pyjava.jpype.site")


@pytest.fixture(scope="module")
def library():
    with closing(find_java_home(str(HOME))) as home:
        yield Library(home)


def product_sources():
    sources, finders = {}, list(sys.meta_path)
    for path in source_files():
        name = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
        if not name.startswith(NOT_AUDITED):
            sources[name] = ast.parse((ROOT / path).read_bytes()), vars(import_module(name))
    assert sys.meta_path == finders
    return sources


def test_the_library_has_all_that_the_source_names(library):
    problems = audit(product_sources(), library, NEEDED, OPTIONAL, LOOKALIKES)
    assert not problems, "\n".join(problems)


HEALTHY = """
from pyjava.runtime_lib.registry import NativeClass

_STRING = "java/lang/String"
natives = NativeClass("java/lang/StringBuilder")

class Machine:
    def __init__(self):
        self.calls = self.classes = self.exceptions = self.objects = self.release = None
        self.thread_has_field_holder = None

@natives.method("length()I")
def length(vm, this, file: JavaObject, failure):
    vm.calls.static(_STRING, f"valueOf(I)L{_STRING};", this.count)
    vm.calls.virtual(failure, "getCause()Ljava/lang/Throwable;")
    vm.objects.new(_STRING, "([C)V").hashIsZero = file.path
    vm.classes.boot_class("java/lang/Integer").field("MAX_VALUE")
    vm.classes.boot_class("java/util/Stack").methods["empty()Z"]
    if vm.release.thread_has_field_holder:
        vm.objects.allocate("java/lang/Thread").holder = None
    else:
        vm.objects.allocate("java/lang/Thread").daemon = 0
    report_as(failure.errno, "java/io/IOException")
    raise vm.exceptions.new("java/lang/Error", failure.detailMessage)

@natives.method("inNoRelease()V")
def unreached(vm):
    _helper(vm)

def _helper(vm):
    vm.calls.static(_STRING, "norThis()V")
"""
TABLE = {"java/lang/Throwable": "detailMessage getCause()Ljava/lang/Throwable;", "java/io/File": "path"}


def audit_planted(library, source, table=TABLE):
    namespace = {"JavaObject": object}
    exec(source, namespace)
    return audit({"planted": (ast.parse(source), namespace)}, library, table, {}, set())


def test_a_healthy_source_passes(library):
    assert audit_planted(library, HEALTHY) == []


@pytest.mark.parametrize(
    ("right", "wrong", "report"),
    [
        ("this.count", "this.cuont", "lacks java/lang/StringBuilder cuont"),
        ("hashIsZero", "isZero", "lacks java/lang/String isZero"),
        ("detailMessage", "detailMesage", "detailMesage is in no table"),
        ("file.path", "file.errno", "errno is in no table"),
        ("MAX_VALUE", "MAXIMUM", "lacks java/lang/Integer MAXIMUM"),
        ("valueOf(I)", "valueOf(S)", "lacks java/lang/String valueOf(S)Ljava/lang/String;"),
        ("getCause()", "getCause(I)", "getCause(I)Ljava/lang/Throwable; is in no table"),
        ("([C)V", "([J)V", "lacks java/lang/String <init>([J)V"),
        ("empty()Z", "isEmpty()Z", "lacks java/util/Stack isEmpty()Z"),  # it only inherits that
        ("java/io/IOException", "java/io/IoException", "lacks java/io/IoException"),
        ("java/io/IOException", "java/io/IOError", "lacks java/io/IOError <init>(Ljava/lang/String;)V"),
        ("java/lang/Error", "java/io/IOError", "lacks java/io/IOError <init>(Ljava/lang/String;)V"),
        ("if vm.release", "if not vm.release", "lacks java/lang/Thread " + ("daemon" if RELEASE >= 21 else "holder")),
        ("inNoRelease()V", "capacity()I", "lacks java/lang/String norThis()V"),
    ],
)
def test_a_planted_mistake_is_reported(library, right, wrong, report):
    problems = audit_planted(library, HEALTHY.replace(right, wrong))
    assert [each for each in problems if each.startswith("planted:") and report in each], problems


def test_a_table_that_differs_from_the_library_or_the_source_is_reported(library):
    table = {"java/lang/Object": "detailMessage", f"java/io/File {RELEASE + 1}": "path", "java/lang/Enum": "ordinal"}
    assert [each.partition(": ")[2] for each in audit_planted(library, HEALTHY, table)] == [
        "getCause()Ljava/lang/Throwable; is in no table for this release",
        "path is in no table for this release",
        "nothing uses java/lang/Enum ordinal",
        "the library lacks java/lang/Object detailMessage",
    ]
