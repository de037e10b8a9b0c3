"""Link names: what compiled code calls each thing that must be resolved before it is used.

A name is a use and a number, such as `field7` or `static12`. Tier 1 writes it into Python, `execution.binding` binds it
when its instruction first runs, and tier 2 looks whether that has happened.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Literal, cast

# The number is an index in the constant pool, but for `newarray` an array type code, and for `dynamic` a call site.
# Only an initialiser may write a final field, so its writes have uses of their own.
Use = Literal[
    "constant", "class", "new", "newarray", "anewarray",
    "field", "putfield", "initfield", "getstatic", "putstatic", "initstatic",
    "static", "special", "checked", "virtual", "interface", "polymorphic", "dynamic",
]  # fmt: skip
ATTRIBUTE_USES: tuple[Use, ...] = ("field", "putfield", "initfield", "virtual", "interface")  # the others are globals
DIRECT_CALLS: frozenset[Use] = frozenset(("static", "special", "checked", "polymorphic", "dynamic"))

# A guarded method can move to the stepping form wherever it may have been kept waiting. That can stop anywhere.
Form = Literal["plain", "guarded", "stepping"]

OWN_CLASS = "own_class"  # the mirror that a static synchronized method locks
HOT_FLAG = "hot"

IN_MACHINE_CODE = -1  # stands for the offset in a tier 1 frame that has gone on in machine code
MOVED = -2  # and in one that has gone on in the stepping form
ENTRY = -3  # stands for the offset of the checkpoint before a method's first instruction, which no jump leads to

_OFFSET_BITS = 16


def link_name(use: Use, number: int) -> str:
    return f"{use}{number}"


@lru_cache(1 << 14)
def split_link_name(name: str) -> tuple[Use, int]:
    use = name.rstrip("0123456789")
    return cast(Use, use), int(name[len(use) :] or 0)


def call_site_number(method_index: int, offset: int) -> int:
    """Each `invokedynamic` instruction is linked by itself (JVMS 5.4.3.6)."""
    return (method_index << _OFFSET_BITS) + offset


def split_call_site_number(number: int) -> tuple[int, int]:
    return divmod(number, 1 << _OFFSET_BITS)


def hot_flag(method_index: int) -> str:
    """The global that tells a method's loops to look for machine code."""
    return f"{HOT_FLAG}{method_index}"


def watch_flag(method_index: int) -> str:
    """The global with the offsets at which a method's checkpoints are to stop, or else False."""
    return f"watch{method_index}"


def machine_entry(method_index: int) -> str:
    """The global through which a compiled method's tier 1 function calls its machine code."""
    return f"machine{method_index}"
