"""The verifier by itself. test_damaged_classes.py compares it, inside the VM, with HotSpot's."""

import marshal
import random
import struct
from contextlib import closing

import pytest
from support.assembler import assemble, code
from support.class_library import ClassLibrary, LibraryContext
from support.launch import HOME, RELEASE

from pyjava.vm.classfile.checks import parse_checked
from pyjava.vm.classfile.model import INTERFACE_METHODREF
from pyjava.vm.image.home import find_java_home
from pyjava.vm.verifier.errors import TypeFrame, VerificationError
from pyjava.vm.verifier.questions import answers_hold
from pyjava.vm.verifier.verification_types import FLOAT, INT
from pyjava.vm.verifier.verify import verify_class


@pytest.fixture(scope="module")
def library():
    with closing(find_java_home(str(HOME))) as home:
        yield ClassLibrary(home.image)


def verify(library, data):
    class_file = parse_checked(data, None, RELEASE + 44, True)
    return verify_class(class_file, LibraryContext(library, class_file))


def verify_both_ways(library, name):
    """Returns whether type inference could be tried too: it knows no calls to code in interfaces, or dynamic ones."""
    verify(library, library.read(name))
    class_file = library.load(name)
    if any(entry[0] > 12 or entry[0] == INTERFACE_METHODREF for entry in class_file.pool):
        return False
    verify_class(class_file._replace(major_version=49), LibraryContext(library, class_file))
    return True


def test_a_sample_of_the_library_passes(library):
    names = random.Random(1).sample(sorted(library.image.class_names("java.base")), 300)
    assert sum(verify_both_ways(library, name) for name in names) > 50


@pytest.mark.slow
def test_every_class_of_the_image_passes(library):
    names = [name for module in library.image.modules() for name in library.image.class_names(module)]
    assert sum(verify_both_ways(library, name) for name in names) > 5000


def returning_its_argument(argument, result):
    return assemble(code("aload_0, areturn"), major=61, descriptor=f"(L{argument};)L{result};")


@pytest.mark.parametrize(
    ("argument", "result", "expected"),
    [
        ("no/Such", "no/Such", []),
        ("no/Such", "java/lang/Object", []),
        ("no/Such", "java/util/List", [("is_interface", ("java/util/List",), True)]),
        (
            "java/lang/Long",
            "java/lang/Number",
            [
                ("is_interface", ("java/lang/Number",), False),
                ("is_subclass", ("java/lang/Long", "java/lang/Number"), True),
            ],
        ),
    ],
)
def test_only_the_classes_that_decide_are_asked_about(library, argument, result, expected):
    assert verify(library, returning_its_argument(argument, result)) == expected


def test_stored_questions_notice_a_changed_answer(library):
    class Changed(LibraryContext):
        def is_subclass(self, name, ancestor):
            return False

    questions = verify(library, returning_its_argument("java/lang/Long", "java/lang/Number"))
    questions = marshal.loads(marshal.dumps(questions))
    asker = library.load("java/lang/String")
    assert answers_hold(questions, LibraryContext(library, asker))
    assert not answers_hold(questions, Changed(library, asker))


@pytest.mark.parametrize("major", [49, 61])
def test_an_error_carries_its_facts(library, major):
    with pytest.raises(VerificationError) as refusal:
        verify(library, assemble(code("fconst_0, ireturn"), major=major))
    error = refusal.value
    assert (error.class_name, error.method_name, error.descriptor, error.offset) == ("Made", "f", "(I)I", 1)
    assert error.current_frame == TypeFrame(1, (INT,), (FLOAT,), False)


def test_frames_out_of_all_proportion_to_the_file_are_refused(library):
    wide, count = 60_000, 10_000
    full_frame = struct.pack(">BHH", 255, 0, wide) + bytes(wide) + b"\0\0"
    stack_map = struct.pack(">H", 1 + count) + full_frame + b"\xfa\0\0" * count  # each chops one variable
    declared = assemble(bytes(count + 1) + code("aconst_null, athrow"), major=61, max_locals=wide, stack_map=stack_map)
    last_variable = code("iconst_0") + b"\xc4\x36" + struct.pack(">H", wide - 1)  # wide istore
    changes = code("iconst_0, istore_1, fconst_0, fstore_1") * count
    inferred = assemble(last_variable + changes + code("aconst_null, athrow"), max_locals=wide)
    for data in (declared, inferred):
        with pytest.raises(VerificationError, match="too complex to verify"):
            verify(library, data)
