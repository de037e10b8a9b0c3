"""Class files with one hand-written or random method, for code that javac never emits."""

import random
import struct

from pyjava.vm.classfile import modified_utf8
from pyjava.vm.classfile.opcodes import BY_NAME

# The indices of the constants that code can use.
THIS_CLASS, OBJECT_CLASS, OBJECT_CONSTRUCTOR = 8, 9, 11


def assemble(
    bytecode,
    *,
    major=49,
    name="f",
    descriptor="(I)I",
    flags=0x0009,
    max_stack=4,
    max_locals=4,
    handlers=(),
    stack_map=None,
    class_name="Made",
):
    """`handlers` are (start, end, target) and catch everything."""
    texts = [class_name, "java/lang/Object", name, descriptor, "Code", "StackMapTable", "<init>"]
    pool = b"".join(map(_utf8, texts)) + struct.pack(">BHBHBHHBHH", 7, 1, 7, 2, 12, 7, 12, 10, 9, 10) + _utf8("()V")
    code = struct.pack(">HHI", max_stack, max_locals, len(bytecode)) + bytecode + _shorts(len(handlers))
    code += b"".join(_shorts(*handler, 0) for handler in handlers)
    code += _shorts(1) + _attribute(6, stack_map) if stack_map else _shorts(0)
    method = _shorts(flags, 3, 4, 1) + _attribute(5, code)
    declaration = _shorts(0x21, THIS_CLASS, OBJECT_CLASS, 0)
    return b"\xca\xfe\xba\xbe" + _shorts(0, major, 13) + pool + declaration + _shorts(0, 1) + method + _shorts(0)


def _shorts(*values):
    return struct.pack(f">{len(values)}H", *values)


def _utf8(text):
    encoded = modified_utf8.encode(text)
    return b"\1" + _shorts(len(encoded)) + encoded


def _attribute(name_index, info):
    return struct.pack(">HI", name_index, len(info)) + info


def instruction(name, *operands):
    opcode = BY_NAME[name]
    return struct.pack(f">B{opcode.operands}", opcode.code, *operands)


def code(text):
    """`code("iload_0, bipush 5, iadd")`"""
    return b"".join(instruction(name, *map(int, operands)) for name, *operands in map(str.split, text.split(",")))


# Each leaves the stack as it found it. N stands for a variable, and T for a jump to the start of any statement.
_STATEMENTS = (
    *["iconst_0, istore N", "fconst_0, fstore N", "lconst_0, lstore N", "aconst_null, astore N"] * 2,
    *["iload_0, ifeq T", "jsr S", "jsr S"] * 2,
    "iload N, pop",
    "lload N, pop2",
    "aload N, pop",
    "iload_0, newarray 10, astore N",
    f"iload_0, anewarray {THIS_CLASS}, astore N",
    "aload N, arraylength, pop",
    f"new {OBJECT_CLASS}, astore N",
    f"aload N, invokespecial {OBJECT_CONSTRUCTOR}",
    "lconst_0, iconst_0, dup_x2, pop, dup2_x1, pop2, pop, pop2",
    "goto T",
)


def random_subroutines(seed, count):
    """Old-style methods with a main part and two subroutines. About a third of them are legal."""
    chance = random.Random(seed)
    return [_random_method(chance) for _ in range(count)]


def _random_method(chance):
    def some():
        return chance.choices(_STATEMENTS, k=chance.randrange(4))

    statements = ["iconst_0, istore_1, lconst_0, lstore_2", *some(), "jsr S", *some(), "iload_0, ireturn"]
    entries = []
    for slot in (5, 6):
        entries.append(len(statements))
        statements += [f"astore {slot}", *some(), f"ret {slot if chance.random() < 0.9 else 11 - slot}"]
    statements.append("pop, iload_0, ireturn")  # the handler

    starts = [0]
    for statement in statements:
        starts.append(starts[-1] + len(code(statement.translate(str.maketrans("NTS", "000")))))
    bytecode = b""
    for index, statement in enumerate(statements):
        jump = starts[index + 1] - 3  # a jump ends its statement
        nearby = min(max(index + chance.randrange(-2, 4), 0), len(statements) - 2)
        operands = {
            "N": chance.randrange(1, 4),
            "T": starts[nearby] - jump,
            "S": starts[entries[1] if index > entries[0] else chance.choice(entries)] - jump,
        }
        bytecode += code(statement.translate({ord(letter): str(value) for letter, value in operands.items()}))
    handlers = [(*sorted(chance.sample(starts[:-1], 2)), starts[-2])] if chance.random() < 0.3 else []
    return assemble(bytecode, major=chance.choice((46, 49, 50)), max_stack=5, max_locals=7, handlers=handlers)
