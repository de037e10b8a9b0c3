"""Java values while a method is being compiled."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.vm.tier2.compile.writer import NULL, TYPES

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field

# How long a reference stays valid.
OWNED = 0  # it is counted, and whoever has it must pass that count on
FRAGILE = 1  # until the next hazard: only the field that it was read from holds the object
STABLE = 2  # to the end of the statement
LASTING = 3  # to the end of the method

SCALARISED = "%scalarised"  # starts a name that LLVM does not know, so an object whose name is written has escaped


class Value:
    __slots__ = ("is_non_null", "kind", "klass", "life", "text")

    def __init__(
        self, kind: str, text: str, life: int = LASTING, klass: JavaClass | None = None, is_non_null: bool = False
    ) -> None:
        self.kind = kind
        self.text = text
        self.life = life
        self.klass = klass  # its exact class, if that is known
        self.is_non_null = is_non_null or klass is not None

    @property
    def typed(self) -> str:
        return f"{TYPES[self.kind]} {self.text}"

    @property
    def is_null(self) -> bool:
        return self.text == NULL

    def living(self, life: int) -> Value:
        return self if life == self.life else Value(self.kind, self.text, life, self.klass, self.is_non_null)


class Scalarised(Value):
    """An object that is never allocated, because it does not leave the compiled code. Its fields are variables."""

    __slots__ = ("fields", "origin", "slots")

    def __init__(self, text: str, klass: JavaClass, origin: Any) -> None:
        super().__init__("A", text, LASTING, klass)
        self.origin = origin  # names its `new` instruction from one attempt to the next
        self.fields: dict[Field, str] = {}
        self.slots: dict[Field, str] = {}


NOTHING = Value("V", "")
