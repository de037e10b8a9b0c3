"""Libraries that cannot be loaded, and the checks of native access, give what they give on HotSpot."""

import struct

import pytest
from support.fixtures import FIXTURES, classes_of
from support.jars import entries_of, write_jar
from support.launch import RELEASE
from support.native import NATIVE_OPTIONS, library_of

SOURCE = FIXTURES / "native/Load.c"
CLASSES = classes_of("native/Load")
LOAD = ("-cp", CLASSES, "Load")
# Offsets and values in an ELF header.
EI_CLASS, EI_DATA, E_MACHINE = 4, 5, 18
ELFCLASS32, ELFDATA2MSB = 1, 2
EM_386, EM_PPC64, EM_S390, EM_RISCV = 3, 21, 22, 243

needs_restricted_jni = pytest.mark.skipif(RELEASE < 24, reason="JNI is restricted from release 24")


@pytest.fixture
def library(tmp_path):
    return library_of(SOURCE, tmp_path)


@pytest.fixture
def load(same_as_java):
    return lambda *libraries, **how: same_as_java(*NATIVE_OPTIONS, *LOAD, *libraries, **how)


@pytest.fixture
def build(tmp_path):
    def from_text(name, text, *cc_options):
        source = tmp_path / f"{name}.c"
        source.write_text(text)
        return library_of(source, tmp_path, *cc_options)

    return from_text


def failures(outcome):
    return outcome.stderr.count("java.lang.UnsatisfiedLinkError")


def test_files_that_are_missing_or_no_library(load, library, tmp_path):
    (tmp_path / "libfolder.so").mkdir()
    (tmp_path / "libempty.so").touch()
    (tmp_path / "libcut.so").write_bytes(library.read_bytes()[:100])
    (tmp_path / "libtext.so").write_text("This is not a library, though it is longer than an ELF header is.\n" * 2)
    names = ("absent", tmp_path / "libabsent.so", "./libLoad.so", "folder", "empty", "cut", "text")
    outcome = load(*names, "Load", view=without_stack_guard_warnings)
    assert (failures(outcome), outcome.stdout) == (len(names), "42\n")


def without_stack_guard_warnings(text):
    """HotSpot warns of any file in which it finds no note that the stack need not be executable."""
    return "".join(line for line in text.splitlines(True) if "stack guard" not in line and "execstack" not in line)


def test_libraries_of_other_architectures(load, library, tmp_path):
    patches = {
        "riscv": {E_MACHINE: struct.pack("<H", EM_RISCV)},
        "power": {E_MACHINE: struct.pack("<H", EM_PPC64)},
        "unknown": {E_MACHINE: struct.pack("<H", 0x7777)},
        "narrow": {EI_CLASS: bytes([ELFCLASS32])},
        "i386": {EI_CLASS: bytes([ELFCLASS32]), E_MACHINE: struct.pack("<H", EM_386)},
        "s390": {EI_DATA: bytes([ELFDATA2MSB]), E_MACHINE: struct.pack(">H", EM_S390)},
    }
    for name, changes in patches.items():
        content = bytearray(library.read_bytes())
        for offset, value in changes.items():
            content[offset : offset + len(value)] = value
        (tmp_path / f"lib{name}.so").write_bytes(content)
    assert failures(load(*patches, view=without_stack_guard_warnings)) == len(patches)


def test_a_dependency_is_found_only_where_the_system_looks(load, build, tmp_path):
    build("needed", "int needed(void) { return 7; }")
    build("needy", "int needed(void); int Java_Load_answer(void) { return needed(); }", f"-L{tmp_path}", "-lneeded")
    assert "libneeded.so: cannot open shared object file" in load("needy").stderr
    assert load("needy", env={"LD_LIBRARY_PATH": tmp_path}).stdout == "7\n"


def test_missing_symbols(load, build):
    build("variable", "extern int absent; int Java_Load_answer(void) { return absent; }")
    build("unrelated", "int unrelated;")
    # A function is bound at its first call, so this library loads.
    build("lazy", "int absent(void); int unused(void) { return absent(); } int Java_Load_answer(void) { return 1; }")
    outcome = load("variable", "unrelated", "lazy")
    assert (failures(outcome), outcome.stdout) == (2, "1\n")


def test_a_library_through_a_link_and_a_non_ascii_path(load, library, tmp_path):
    moved = library.rename(tmp_path / "bibliothèque 名.so")
    library.symlink_to(moved)
    assert load(moved, "Load") == ("42\n42\n", "", 0)


@needs_restricted_jni
@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ([], "WARNING: A restricted method"),
        (["--illegal-native-access=deny"], "IllegalCallerException"),
        (["--illegal-native-access=allow"], None),
        (["--illegal-native-access=deny", "--enable-native-access=ALL-UNNAMED"], None),
        (["--enable-native-access=absent.module"], "WARNING: Unknown module"),
    ],
    ids=str,
)
def test_native_access(same_as_java, library, options, complaint):
    outcome = same_as_java(*options, *LOAD, library, library)
    assert complaint in outcome.stderr if complaint else outcome == ("42\n42\n", "", 0)


@needs_restricted_jni
@pytest.mark.parametrize("mode", ["warn", "deny"])
def test_binding_a_native_method_is_restricted_too(same_as_java, build, tmp_path, mode):
    library, classes = build("bound", "int Java_Bind_answer(void) { return 1; }"), classes_of("native/Bind")
    write_jar(tmp_path / "loading.jar", entries_of(classes / "loading", "loading/"))
    module = ("-p", "loading.jar", "--add-modules=loading", "--enable-native-access=loading")
    outcome = same_as_java(*module, f"--illegal-native-access={mode}", "-cp", classes, "Bind", library)
    assert {"warn": "WARNING: A native method", "deny": "IllegalCallerException"}[mode] in outcome.stderr
