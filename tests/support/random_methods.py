"""Seeded random methods that verify: arithmetic, branches, loops, handlers, fields, arrays, calls and locks.

Each class has `static long f(int, long, float, double, int[], CallEach.Cell)`, for fixtures/tiers/CallEach.java.
"""

import random
import struct
from functools import partial

from support.class_writer import PUBLIC, STATIC, ClassWriter, CodeWriter

_CELL = "CallEach$Cell"
DESCRIPTOR = f"(IJFD[IL{_CELL};)J"
_LETTERS = {"i": "I", "l": "J", "f": "F", "d": "D"}
_VARIABLES = {"i": (0, 8, 9), "l": (1, 10), "f": (3, 12), "d": (4, 13)}
_ARRAY, _CELLS, _FIRST_TEMPORARY = 6, (7, 15), 16
_CONSTANTS = {
    "i": (0, 1, -1, 2, 3, 7, 31, 33, 255, 0x3FFFFFFF, 2**31 - 1, -(2**31), 1103515245),
    "l": (0, 1, -1, 8, 63, 2**32, 2**63 - 1, -(2**63), 6364136223846793005, 2**53 + 1),
    "f": (0.0, -0.0, 1.0, 0.1, 3e38, 1e-45, float("nan"), float("inf")),
    "d": (0.0, -0.0, 1.0, 0.1, 1e308, 2.0**31, -(2.0**63), float("nan"), float("-inf")),
}
_RELATIONS = ("eq", "ne", "lt", "ge", "gt", "le")
_CAUGHT = (None, "java/lang/ArithmeticException", "java/lang/NullPointerException", "java/lang/RuntimeException")


def random_class(name, seed):
    file = ClassWriter(name)
    file.add_method(PUBLIC | STATIC, "f", DESCRIPTOR, _Generator(file, random.Random(seed)).method())
    return bytes(file)


def write_random_classes(folder, seeds):
    for number, seed in enumerate(seeds):
        (folder / f"Made{number}.class").write_bytes(random_class(f"Made{number}", seed))


class _Generator(CodeWriter):
    def __init__(self, file, chance):
        super().__init__(file, _FIRST_TEMPORARY)
        self.chance, self.choose = chance, chance.choice
        self.exits = []  # of each enclosing loop, the jumps that leave it

    def field(self, how, kind):
        self.access(how, _CELL, kind, _LETTERS[kind])

    # Expressions

    def value(self, kind, depth=3):
        forms = [self.load, self.load, self.literal]
        if depth:
            forms += [*[self.binary] * 5, self.converted, self.converted, self.read, self.chosen, self.assigned]
            forms += [self.integer] * 3 * (kind == "i")
        self.choose(forms)(kind, depth - 1)

    def load(self, kind, depth):
        self.emit(f"{kind}load", self.choose(_VARIABLES[kind]))

    def literal(self, kind, depth):
        self.constant(kind, self.choose(_CONSTANTS[kind]))

    def binary(self, kind, depth):
        bitwise = ("and", "or", "xor", "shl", "shr", "ushr") if kind in "il" else ()
        operation = self.choose(("add", "add", "sub", "mul", "mul", "neg", self.choose(("div", "rem")), *bitwise))
        self.value(kind, depth)
        if operation != "neg":
            self.value("i" if "sh" in operation else kind, depth)
        self.emit(kind + operation)

    def converted(self, kind, depth):
        source = self.choose("ilfd".replace(kind, ""))
        self.value(source, depth)
        self.emit(f"{source}2{kind}")

    def read(self, kind, depth):
        self.emit("aload", self.choose(_CELLS))
        self.field("getfield", kind)

    def assigned(self, kind, depth):
        self.value(kind, depth)
        self.emit("dup2" if kind in "ld" else "dup")
        self.emit(f"{kind}store", self.choose(_VARIABLES[kind]))

    def chosen(self, kind, depth):
        self.either(lambda: self.value(kind, depth), depth)

    def integer(self, kind, depth):
        form = self.choose(("i2b", "i2c", "i2s", "iaload", "compare", "mix", "keep", "instanceof"))
        if form == "iaload":
            self.element(depth)
            self.emit(form)
        elif form == "compare":
            self.comparison(depth)
        elif form == "mix":
            self.emit("aload", self.choose(_CELLS))
            self.value("i", depth)
            self.call("virtual", _CELL, "mix", "(I)I")
        elif form == "keep":
            for slot in _CELLS:
                self.emit("aload", slot)
            self.call("static", "CallEach", "keep", f"(L{_CELL};L{_CELL};)I")
        elif form == "instanceof":
            self.emit("aload", self.choose(_CELLS))
            self.emit(form, self.file.klass("CallEach$Odd"))
        else:
            self.value("i", depth)
            self.emit(form)

    def element(self, depth):
        self.emit("aload", _ARRAY)
        self.value("i", depth)
        self.constant("i", self.choose((3, 3, 3, 3, 3, 7, 3 - 2**31)))
        self.emit("iand")

    def comparison(self, depth):
        name = self.choose(("lcmp", "fcmpl", "fcmpg", "dcmpl", "dcmpg"))
        self.value(name[0], depth)
        self.value(name[0], depth)
        self.emit(name)

    def test(self, depth):
        if self.choose((True, False)):
            self.comparison(depth)
            return self.jump(f"if{self.choose(_RELATIONS)}")
        self.value("i", depth)
        self.value("i", depth)
        return self.jump(f"if_icmp{self.choose(_RELATIONS)}")

    def either(self, write_arm, depth):
        otherwise = self.test(depth)
        write_arm()
        end = self.jump("goto")
        self.land(otherwise)
        write_arm()
        self.land(end)

    # Statements

    def block(self, depth):
        forms = [*[self.assignment] * 3, self.field_store, self.array_store, self.increment, self.new_cell, self.leave]
        forms += [self.branch, self.loop, self.loop, self.guarded, self.guarded, self.switch, self.locked] * (depth > 0)
        for _ in range(self.chance.randint(1, 3)):
            self.choose(forms)(depth - 1)

    def assignment(self, depth):
        kind = self.choose("iilfd")
        self.value(kind)
        self.emit(f"{kind}store", self.choose(_VARIABLES[kind]))

    def field_store(self, depth):
        self.emit("aload", self.choose(_CELLS))
        self.value(kind := self.choose("ilfd"))
        self.field("putfield", kind)

    def array_store(self, depth):
        self.element(1)
        self.value("i")
        self.emit("iastore")

    def increment(self, depth):
        self.emit("iinc", self.choose(_VARIABLES["i"]), self.choose((1, -1, 127)))

    def new_cell(self, depth):
        if depth is not None and self.chance.random() < 0.1:
            self.emit("aconst_null")
        else:
            self.construct(self.choose((_CELL, "CallEach$Odd")))
        self.emit("astore", _CELLS[1])

    def leave(self, depth):
        if self.exits:
            self.choose(self.exits).append(self.test(1))
        else:
            self.increment(depth)

    def branch(self, depth):
        self.either(lambda: self.block(depth), 2)

    def loop(self, depth):
        counter, step = self.temporary(), self.choose((1, 1, 2, -1))
        self.constant("i", 0 if step > 0 else 5)
        self.emit("istore", counter)
        top = len(self.code)
        self.emit("iload", counter)
        self.constant("i", 5 if step > 0 else 0)
        self.exits.append([self.jump("if_icmpge" if step > 0 else "if_icmple")])
        self.emit("iload", counter)
        self.emit("istore", _VARIABLES["i"][-1])
        self.block(depth)
        self.emit("iinc", counter, step)
        self.emit("goto", top - len(self.code))
        self.land(*self.exits.pop())

    def guarded(self, depth):
        body = partial(self.block, depth)
        self.protected(body, self.choose(_CAUGHT), lambda: None, lambda: (self.emit("pop"), body()))

    def locked(self, depth):
        outer, self.exits = self.exits, []
        self.emit("aload", self.choose(_CELLS))
        self.synchronized(partial(self.block, depth))
        self.exits = outer

    def switch(self, depth):
        self.value("i", 2)
        start, keys = len(self.code), sorted(self.chance.sample(_CONSTANTS["i"], 3))
        self.code += b"\xab" + bytes(3 - start % 4)  # lookupswitch
        table, ends = len(self.code), []
        self.code += bytes(8 + 8 * len(keys))
        for number, key in enumerate(keys, 1):
            struct.pack_into(">ii", self.code, table + 8 * number, key, len(self.code) - start)
            self.block(depth)
            ends += [self.jump("goto")] if self.choose((True, False)) else []
        struct.pack_into(">ii", self.code, table, len(self.code) - start, len(keys))
        self.land(*ends)

    def method(self):
        for kind, (_, *slots) in _VARIABLES.items():
            for slot in slots:
                self.literal(kind, 0)
                self.emit(f"{kind}store", slot)
        self.new_cell(None)
        self.guarded(3)
        self.block(2)
        self.emit("lconst_0")
        for kind, slots in _VARIABLES.items():
            for slot in slots:
                self.constant("l", 31)
                self.emit("lmul")
                self.emit(f"{kind}load", slot)
                if kind in "if":
                    self.emit(f"{kind}2d")
                if kind != "l":
                    self.call("static", "java/lang/Double", "doubleToLongBits", "(D)J")
                self.emit("ladd")
        self.emit("lreturn")
        return self
