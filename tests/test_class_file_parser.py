import marshal
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.assembler import assemble, code
from support.damage import damaged_classes, specimens

from pyjava.vm.classfile import model, modified_utf8
from pyjava.vm.classfile.checks import parse_checked
from pyjava.vm.classfile.model import ClassFile, ClassFileError, Code, unpack_attributes
from pyjava.vm.classfile.parser import parse_class

seeded = settings(derandomize=True, deadline=None, database=None)
IDENTITY = code("iload_0, ireturn")


def checked(data, preview=False):
    return parse_checked(data, "Asked", 69, preview)


def as_the_specification_encodes(unit):
    """JVMS 4.4.7, for one UTF-16 code unit."""
    if 0 < unit < 0x80:
        return bytes([unit])
    if unit < 0x800:
        return bytes([0xC0 | unit >> 6, 0x80 | unit & 0x3F])
    return bytes([0xE0 | unit >> 12, 0x80 | unit >> 6 & 0x3F, 0x80 | unit & 0x3F])


@seeded
@given(st.lists(st.integers(0, 0xFFFF) | st.integers(0xDBFE, 0xDC01) | st.integers(0, 1)))
def test_modified_utf8_keeps_every_sequence_of_code_units(units):
    encoded = b"".join(map(as_the_specification_encodes, units))
    text = b"".join(unit.to_bytes(2) for unit in units).decode("utf-16-be", "surrogatepass")
    assert modified_utf8.decode(encoded) == text
    assert modified_utf8.encode(text) == encoded


@seeded
@given(
    name=st.text(st.characters(exclude_characters=".;[/<>", exclude_categories=["Cs"]), min_size=1),
    max_stack=st.integers(0, 0xFFFF),
    bytecode=st.binary(min_size=1),
    stack_map=st.none() | st.binary(min_size=1),
)
def test_what_was_assembled_is_parsed(name, max_stack, bytecode, stack_map):
    handlers = [(0, len(bytecode), 0)]
    data = assemble(bytecode, major=61, name=name, max_stack=max_stack, stack_map=stack_map, handlers=handlers)
    class_file = checked(data)
    assert (class_file.name, class_file.super_name, class_file.major_version) == ("Made", "java/lang/Object", 61)
    assert class_file.pool[11] == (model.METHODREF, 9, "<init>", "()V")
    ((flags, found_name, descriptor, packed),) = class_file.methods
    assert (flags, found_name, descriptor) == (9, name, "(I)I")
    expected = Code(max_stack, 4, bytecode, ((0, len(bytecode), 0, 0),), b"", b"", stack_map)
    assert Code(*unpack_attributes(packed)["Code"]) == expected


def test_both_parsers_agree_on_compiled_classes_and_marshal_stores_the_result():
    def comparable(class_file):  # repr, because NaN differs from itself
        members = [(*member[:3], unpack_attributes(member[3])) for member in class_file.fields + class_file.methods]
        return repr((class_file._replace(fields=(), methods=()), members))

    for specimen in specimens():
        stored = marshal.dumps(tuple(checked(specimen.data, preview=True)))
        assert comparable(ClassFile(*marshal.loads(stored))) == comparable(parse_class(specimen.data))


@pytest.mark.parametrize("parse", [parse_class, checked])
def test_every_truncation_is_refused(parse):
    data = random.Random(1).choice(specimens()).data
    for length in range(len(data)):
        with pytest.raises(ClassFileError, match=r"^Truncated class file$"):
            parse(data[:length])


@pytest.mark.parametrize("parse", [parse_class, checked])
def test_damage_raises_nothing_but_class_file_errors(parse):
    refused = 0
    for _, data in damaged_classes(seed=2, count=1500):
        try:
            parse(data)
        except ClassFileError:
            refused += 1
    assert 0 < refused < 1500


def test_a_preview_class_needs_preview_features():
    data = bytearray(assemble(IDENTITY, major=69))
    data[4:6] = b"\xff\xff"
    assert checked(bytes(data), preview=True).minor_version == 0xFFFF
    with pytest.raises(ClassFileError, match="Preview features are not enabled for Asked") as refusal:
        checked(bytes(data))
    assert refusal.value.error_class == "java/lang/UnsupportedClassVersionError"
