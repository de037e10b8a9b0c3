"""The one table of the instruction set (JVMS chapter 6)."""

from __future__ import annotations

from typing import NamedTuple


class Opcode(NamedTuple):
    """`pops` and `pushes` list computational types (I J F D A), or are "*" where the operands decide.

    `family` groups opcodes that differ only in type or in an implied operand: `iload_2` is a `load` of 2.
    `operands` is a `struct` format, or "*" for the three instructions of varying length.
    """

    code: int
    name: str
    family: str
    operands: str
    pops: str
    pushes: str
    implied: int | float | str | None


def _declare() -> list[Opcode]:
    table: list[Opcode] = []

    def add(
        name: str, pops: str, pushes: str, operands: str = "", family: str = "", implied: float | str | None = None
    ) -> None:
        table.append(Opcode(len(table), name, family or name, operands, pops, pushes, implied))

    numbers = list(zip("ilfd", "IJFD", strict=True))
    values = [*numbers, ("a", "A")]
    elements = [*values, ("b", "I"), ("c", "I"), ("s", "I")]
    conditions = ("eq", "ne", "lt", "ge", "gt", "le")

    add("nop", "", "")
    add("aconst_null", "", "A", family="const")
    for (prefix, kind), constants in zip(numbers, (range(-1, 6), (0, 1), (0.0, 1.0, 2.0), (0.0, 1.0)), strict=True):
        for constant in constants:
            add(f"{prefix}const_{constant:.0f}".replace("-", "m"), "", kind, family="const", implied=constant)
    add("bipush", "", "I", "b", "const")
    add("sipush", "", "I", "h", "const")
    add("ldc", "", "*", "B")
    add("ldc_w", "", "*", "H", "ldc")
    add("ldc2_w", "", "*", "H", "ldc")
    for prefix, kind in values:
        add(f"{prefix}load", "", kind, "B", "load")
    for prefix, kind in values:
        for slot in range(4):
            add(f"{prefix}load_{slot}", "", kind, family="load", implied=slot)
    for prefix, kind in elements:
        add(f"{prefix}aload", "AI", kind, family="array_load", implied=prefix)
    for prefix, kind in values:
        add(f"{prefix}store", kind, "", "B", "store")
    for prefix, kind in values:
        for slot in range(4):
            add(f"{prefix}store_{slot}", kind, "", family="store", implied=slot)
    for prefix, kind in elements:
        add(f"{prefix}astore", "AI" + kind, "", family="array_store", implied=prefix)
    for name in ("pop", "pop2", "dup", "dup_x1", "dup_x2", "dup2", "dup2_x1", "dup2_x2", "swap"):
        add(name, "*", "*", family="shuffle")
    for operator in ("add", "sub", "mul", "div", "rem", "neg"):
        for prefix, kind in numbers:
            add(prefix + operator, kind if operator == "neg" else kind * 2, kind, family="arithmetic", implied=operator)
    for operator in ("shl", "shr", "ushr", "and", "or", "xor"):
        for prefix, kind in numbers[:2]:
            add(prefix + operator, kind + ("I" if "sh" in operator else kind), kind, "", "arithmetic", operator)
    add("iinc", "", "", "Bb")
    for prefix, kind in numbers:
        for target_prefix, target in numbers:
            if target != kind:
                add(f"{prefix}2{target_prefix}", kind, target, family="convert", implied=target)
    for narrow in "BCS":
        add(f"i2{narrow.lower()}", "I", "I", family="convert", implied=narrow)
    for name, kind, unordered in (("lcmp", "J", 0), ("fcmpl", "F", -1), ("fcmpg", "F", 1), ("dcmpl", "D", -1)):
        add(name, kind * 2, "I", family="compare", implied=unordered)
    add("dcmpg", "DD", "I", family="compare", implied=1)
    for prefix, pops, tests in (
        ("if", "I", conditions),
        ("if_icmp", "II", conditions),
        ("if_acmp", "AA", ("eq", "ne")),
    ):
        for test in tests:
            add(prefix + test, pops, "", "h", "branch", test)
    add("goto", "", "", "h")
    add("jsr", "", "*", "h")
    add("ret", "", "", "B")
    add("tableswitch", "I", "", "*", "switch")
    add("lookupswitch", "I", "", "*", "switch")
    for prefix, kind in (*values, ("", "")):
        add(f"{prefix}return", kind, "", family="return")
    for name in ("getstatic", "putstatic", "getfield", "putfield"):
        add(name, "*", "*", "H")
    for name in ("virtual", "special", "static"):
        add(f"invoke{name}", "*", "*", "H", "invoke", name)
    add("invokeinterface", "*", "*", "HBB", "invoke", "interface")
    add("invokedynamic", "*", "*", "HH", "invoke", "dynamic")
    add("new", "", "A", "H")
    add("newarray", "I", "A", "B")
    add("anewarray", "I", "A", "H")
    add("arraylength", "A", "I")
    add("athrow", "A", "")
    add("checkcast", "A", "A", "H")
    add("instanceof", "A", "I", "H")
    add("monitorenter", "A", "")
    add("monitorexit", "A", "")
    add("wide", "*", "*", "*")
    add("multianewarray", "*", "A", "HB")
    add("ifnull", "A", "", "h", "branch", "eq")
    add("ifnonnull", "A", "", "h", "branch", "ne")
    add("goto_w", "", "", "i", "goto")
    add("jsr_w", "", "*", "i", "jsr")
    return table


OPCODES = _declare()
BY_NAME = {opcode.name: opcode for opcode in OPCODES}

# The families whose operand, or first operand, is an index in the constant pool.
POOL_FAMILIES = frozenset(
    ("ldc", "getstatic", "putstatic", "getfield", "putfield", "invoke", "new", "anewarray", "multianewarray",
     "checkcast", "instanceof")
)  # fmt: skip

# The operand of `newarray`, as an element descriptor.
ARRAY_TYPES = dict(enumerate("ZCFDBSIJ", start=4))
