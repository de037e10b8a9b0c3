"""Writing class files, an instruction at a time, for the random programs. There are no stack maps."""

import struct

from support.assembler import instruction

OBJECT = "java/lang/Object"
PUBLIC, STATIC, FINAL, SUPER, SYNCHRONIZED, INTERFACE, ABSTRACT = 0x1, 0x8, 0x10, 0x20, 0x20, 0x200, 0x400
LAST_VERSION_WITHOUT_STACK_MAPS = 49

_CONSTANT_FORMATS = {"i": (3, "i"), "l": (5, "q"), "f": (4, "f"), "d": (6, "d")}
_MAX_STACK = 40


def _table(rows):
    return struct.pack(">H", len(rows)) + b"".join(rows)


class ClassWriter:
    def __init__(
        self, name, parent=OBJECT, interfaces=(), flags=PUBLIC | SUPER, version=LAST_VERSION_WITHOUT_STACK_MAPS
    ):
        self.version = version
        self.pool, self.pool_size = {}, 1
        self.fields, self.methods = [], []
        self.declaration = struct.pack(">3H", flags, self.klass(name), self.klass(parent))
        self.declaration += _table([struct.pack(">H", self.klass(each)) for each in interfaces])

    def entry(self, data, size=1):
        if data not in self.pool:
            self.pool[data] = self.pool_size
            self.pool_size += size
        return self.pool[data]

    def text(self, text):
        return self.entry(struct.pack(">BH", 1, len(text)) + text.encode())

    def klass(self, name):
        return self.entry(struct.pack(">BH", 7, self.text(name)))

    def member(self, tag, owner, name, descriptor):
        name_and_type = self.entry(struct.pack(">BHH", 12, self.text(name), self.text(descriptor)))
        return self.entry(struct.pack(">BHH", tag, self.klass(owner), name_and_type))

    def attribute(self, name, info):
        return struct.pack(">HI", self.text(name), len(info)) + info

    def add_field(self, flags, name, descriptor):
        self.fields.append(struct.pack(">4H", flags, self.text(name), self.text(descriptor), 0))

    def add_method(self, flags, name, descriptor, code=None):
        heading = struct.pack(">3H", flags, self.text(name), self.text(descriptor))
        self.methods.append(heading + _table([code.as_attribute()] if code else []))

    def __bytes__(self):
        heading = struct.pack(">I3H", 0xCAFEBABE, 0, self.version, self.pool_size) + b"".join(self.pool)
        return heading + self.declaration + _table(self.fields) + _table(self.methods) + _table([])


class CodeWriter:
    """An instruction's line number is its offset plus one, so that a stack trace tells exactly where it was."""

    def __init__(self, file, used_slots):
        self.file, self.used_slots = file, used_slots
        self.code, self.handlers, self.lines = bytearray(), [], []

    def emit(self, name, *operands):
        self.lines.append(struct.pack(">2H", len(self.code), len(self.code) + 1))
        self.code += instruction(name, *operands)

    def call(self, how, owner, name, descriptor):
        self.emit(f"invoke{how}", self.file.member(10, owner, name, descriptor))

    def access(self, how, owner, name, descriptor):
        self.emit(how, self.file.member(9, owner, name, descriptor))

    def constant(self, kind, value):
        (tag, letter), is_wide = _CONSTANT_FORMATS[kind], kind in "ld"
        index = self.file.entry(struct.pack(f">B{letter}", tag, value), 1 + is_wide)
        self.emit("ldc2_w" if is_wide else "ldc_w", index)

    def construct(self, name):
        self.emit("new", self.file.klass(name))
        self.emit("dup")
        self.call("special", name, "<init>", "()V")

    def temporary(self):
        self.used_slots += 1
        return self.used_slots - 1

    def jump(self, name):
        self.emit(name, 0)
        return len(self.code) - 3

    def land(self, *jumps):
        for jump in jumps:
            struct.pack_into(">h", self.code, jump + 1, len(self.code) - jump)

    def protected(self, write_body, caught, on_success, on_failure):
        start = len(self.code)
        write_body()
        end = len(self.code)
        on_success()
        over = self.jump("goto")
        self.handlers.append(struct.pack(">4H", start, end, len(self.code), self.file.klass(caught) if caught else 0))
        on_failure()
        self.land(over)

    def synchronized(self, write_body):
        """On the object at the top of the stack."""

        def lock(name):
            self.emit("aload", slot)
            self.emit(name)

        self.emit("astore", slot := self.temporary())
        lock("monitorenter")
        self.protected(
            write_body, None, lambda: lock("monitorexit"), lambda: (lock("monitorexit"), self.emit("athrow"))
        )

    def as_attribute(self):
        info = struct.pack(">HHI", _MAX_STACK, self.used_slots, len(self.code)) + self.code + _table(self.handlers)
        return self.file.attribute("Code", info + _table([self.file.attribute("LineNumberTable", _table(self.lines))]))
