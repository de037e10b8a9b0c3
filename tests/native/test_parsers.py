"""Text that C code passes, and libraries' files."""

import ctypes

from hypothesis import given, settings
from hypothesis import strategies as st
from support.launch import DEFAULT_HOME

from pyjava.vm.classfile import modified_utf8
from pyjava.vm.native.jni.strings import read_utf
from pyjava.vm.native.libraries.elf import Elf, possible_cause

seeded = settings(derandomize=True, deadline=None, database=None)
LIBRARY = DEFAULT_HOME / "lib/libjawt.so"


def read(data):
    return read_utf(ctypes.addressof(buffer := ctypes.create_string_buffer(data))), buffer


@seeded
@given(st.text())
def test_modified_utf8_is_read_whether_or_not_junk_follows(text):
    encoded = modified_utf8.encode(text)
    assert (read(encoded)[0], read(encoded + b"\xff")[0]) == (text, text + "\xff")


@seeded
@given(st.binary().map(lambda data: data.replace(b"\0", b"")))
def test_any_bytes_give_a_char_for_each_that_is_no_continuation(data):
    units = len(read(data)[0].encode("utf-16-le", "surrogatepass")) // 2
    assert units == sum(byte & 0xC0 != 0x80 for byte in data)


def test_a_librarys_names():
    elf = Elf(str(LIBRARY))
    assert (list(elf.soname), "libc.so.6" in elf.needed, elf.folders) == (["libjawt.so"], True, [str(LIBRARY.parent)])
    assert (elf.mentions("JAWT_GetAWT"), elf.mentions("Java_")) == (True, False)
    assert (bool(elf.places_of_import("awt_Lock")), elf.places_of_import("JAWT_GetAWT")) == (True, [])


@seeded
@given(changes=st.dictionaries(st.integers(0, 63) | st.integers(-8000, -1), st.integers(0, 255)), cut=st.integers(0, 9))
def test_a_damaged_library_is_left_to_the_dynamic_linker(tmp_path_factory, changes, cut):
    data = bytearray(LIBRARY.read_bytes())
    for offset, value in changes.items():
        data[offset] = value
    (file := tmp_path_factory.getbasetemp() / "damaged.so").write_bytes(data[: len(data) * cut // 3])
    elf = Elf(str(file))
    assert all(offset < len(data) for offset in (*elf.needed.values(), *elf.soname.values()))
    assert elf.is_library or not (elf.mentions("JAWT") or elf.places_of_import("awt_Lock"))
    elf.places_of_import("awt_Lock"), elf.mentions("JAWT"), elf.unshare_symbols(), possible_cause(str(file))
