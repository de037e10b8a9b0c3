"""`--explain=code`: the source lines, the bytecode and the Python, lined up."""

import random
import re
import shutil

import pytest
from support.class_library import ClassLibrary
from support.fixtures import FIXTURES, classes_of
from support.launch import HOME

from pyjava import VM
from pyjava.diagnostics.explain.code.description import describe
from pyjava.diagnostics.explain.code.text import draw
from pyjava.diagnostics.explain.sources import Sources
from pyjava.vm.classfile.checks import parse_checked
from pyjava.vm.image.home import find_java_home
from pyjava.vm.tier1.simplify import NEXT_BLOCK
from pyjava.vm.tier1.translate import Translation

CLASSES = classes_of("explain/Flows")
FILE = parse_checked((CLASSES / "Flows.class").read_bytes(), None, 61, True)
JAVA_HOME = find_java_home(str(HOME))
ANSWER = describe(FILE, "classes", Sources(JAVA_HOME).of_file(FILE, str(CLASSES)))
METHODS = {re.search(r"(\S+)\(", each["method"])[1]: each for each in ANSWER["methods"]}

# What a Python line looks like, and what the instruction beside it must then look like.
KINDS_OF_LINE = [
    (r"[ijfda](\d+) = ", r"([ilfda]store[_ ]|iinc ){}\b"),
    (r"(?:put|init)static(\d+)\.value = ", r"putstatic #{} "),
    (r".*\.(?:put|init)field(\d+) = ", r"putfield #{} "),
    (r"(?:static|special)(\d+)\(.*\)$", r"invoke|getfield|pop"),
    (r"return(?! entry)", r".?return|goto"),
    (r"monitor(enter|exit)\([^l]", r"monitor{}"),
    (r"raise Thrown\((?!sa0)", r"athrow"),
    (rf"(?:el)?if (?!hot|go |entry|{NEXT_BLOCK}|.*vm_supertypes)", r"if|\w+switch"),
]


def pairs(method):
    """Each Python line, with the text of its instruction or None."""
    texts = {each["offset"]: each["text"] for each in method["instructions"]} | {None: None}
    return [(line.strip(), texts[at]) for line, at in zip(method["python"], method["python_offsets"], strict=True)]


def beside(name, start):
    return [instruction for line, instruction in pairs(METHODS[name]) if line.startswith(start)]


def drawn(answer, width=None):
    return "\n".join(part.text(width).plain for part in draw(answer))


def check_lined_up(answer):
    for method in answer["methods"]:
        for line, instruction in pairs(method):
            if instruction is None:
                assert re.match(r"def |try:|finally:|monitor\w+\(lock|entry = None|\w+ = 0$", line), method["method"]
            for looks, expected in KINDS_OF_LINE:
                if match := re.match(looks, line):
                    assert re.match(expected.format(*match.groups()), instruction), (method["method"], line)


def test_each_kind_of_flow_is_lined_up():
    check_lined_up(ANSWER)
    assert beside("loop", "continue") == ["goto 4"]
    assert beside("loop", "while True:") == ["iload_2 (i)"]
    assert beside("conditions", "si0 = ") == ["iconst_1", "iconst_m1"]
    assert beside("conditions", "ti0 = ") == ["iload_0 (a)"]
    assert beside("choice", ("if", "elif")) == ["lookupswitch 1: 32, 2: 40, default: 48"] * 2
    assert beside("choice", "return") == ["return"]
    assert beside("guarded", "except") == ["astore_1 (e)"]
    assert beside("locked", "monitor") == [None, "monitorenter", "monitorexit", "monitorexit", None]


def test_a_flattened_methods_dispatch_goes_with_the_code_that_it_leads_to():
    index = list(METHODS).index("deep")
    assert Translation(FILE, index).is_flattened
    assert METHODS["deep"]["python"] == Translation(FILE, index).source.splitlines()
    assert METHODS["deep"]["python_offsets"].count(0) < 12
    assert sum(each.startswith("goto") for each in beside("deep", f"{NEXT_BLOCK} = ")[1:]) == 24


@pytest.mark.parametrize("count", [40, pytest.param(1500, marks=pytest.mark.slow)], ids=["some", "many"])
def test_the_library_is_lined_up(count):
    library = ClassLibrary(JAVA_HOME.image)
    for name in random.Random(1).sample(sorted(JAVA_HOME.image.class_names("java.base")), count):
        check_lined_up(describe(library.load(name), "the class library", None))


@pytest.mark.parametrize("name", METHODS)
def test_each_instruction_and_each_python_line_is_drawn_once(name):
    method = METHODS[name]
    rows = drawn(ANSWER | {"methods": [method]}).partition("  Python\n")[2]
    assert re.findall(r"^ {2,6}(\d+) [a-z]", rows, re.M) == [str(each["offset"]) for each in method["instructions"]]
    numbered = sorted((int(number), text) for number, text in re.findall(r" (\d+)  +([a-z].*)$", rows, re.M))
    assert numbered == [(number, line.strip()) for number, line in enumerate(method["python"], 1)]


def test_a_method_as_text():
    assert re.search(
        r"static int loop\(int\)\n  max_stack 2, max_locals 3\n  locals  0: int n, 1: int sum, 2: int i\n(.*\n){2}"
        r"  line 7: int sum = 0;\n +0 iconst_0\n +1 istore_1 \(sum\) +2    i1 = 0\n",
        drawn(ANSWER),
    )
    assert max(map(len, drawn(ANSWER, 100).splitlines())) <= 100


def test_operands_are_spelt_out():
    texts = {re.sub(r" #\d+", "", each["text"]) for each in METHODS["constants"]["instructions"]}
    assert texts >= {
        "ldc 0.1", "ldc2_w 5", r'ldc "a\"b"', "ldc int[].class", "newarray long", "multianewarray String[][], 2",
        "invokestatic Float.valueOf(float)",
    }  # fmt: skip


@pytest.mark.parametrize("program", [[], ["Flows"]], ids=["from the file", "as it is loaded"])
def test_the_source_may_have_to_be_named(ask_once, tmp_path, program):
    shutil.copytree(CLASSES, tmp_path / "out")
    [answer] = ask_once("code:Flows", "-cp", "out", *program, status=0)
    assert (answer["source_file"], answer["source_file_path"]) == ("Flows.java", None)
    assert "--explain-source" in ask_once.text
    assert "  line 7\n" in ask_once.text
    [answer] = ask_once("code:Flows", f"--explain-source={FIXTURES / 'explain'}", "-cp", "out", *program, status=0)
    assert answer["methods"] == ANSWER["methods"]


def test_from_python(tmp_path):
    with VM([shutil.copytree(CLASSES, tmp_path / "out")]) as vm:
        assert vm.explain.code("Flows")[0]["source_file_path"] is None
        assert "line 7: int sum = 0;" in repr(vm.explain.code("Flows", source_path=FIXTURES / "explain"))


def test_code_that_would_not_verify_is_still_listed():
    flags, name, descriptor, packed = FILE.methods[list(METHODS).index("loop")]
    underflows = packed.replace(b"\x03\x3c\x03\x3d", b"\x00\x3c\x03\x3d")  # nop for iconst_0
    text = drawn(describe(FILE._replace(methods=((flags, name, descriptor, underflows),)), "classes", None))
    assert "0 nop" in text
    assert "this code is not valid" in text
