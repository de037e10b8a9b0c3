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


class Value:
    """`name` tells values apart, and `text` is what an instruction uses."""

    __slots__ = ("is_non_null", "kind", "klass", "life", "name")

    def __init__(
        self, kind: str, name: str, life: int = LASTING, klass: JavaClass | None = None, is_non_null: bool = False
    ) -> None:
        self.kind = kind
        self.name = name
        self.life = life
        self.klass = klass  # its exact class, if that is known
        self.is_non_null = is_non_null or klass is not None

    @property
    def text(self) -> str:
        return self.name

    @property
    def typed(self) -> str:
        return f"{TYPES[self.kind]} {self.text}"

    @property
    def is_null(self) -> bool:
        return self.name == NULL

    def living(self, life: int) -> Value:
        return self if life == self.life else Value(self.kind, self.name, life, self.klass, self.is_non_null)


class Scalarised(Value):
    """An object that is never allocated, because it does not leave the compiled code. Its fields are variables."""

    __slots__ = ("_escaped", "_origin", "fields", "slots")

    def __init__(self, name: str, klass: JavaClass, origin: object, escaped: set[Any]) -> None:
        super().__init__("A", name, LASTING, klass)
        self._origin = origin  # names its `new` instruction from one attempt to the next
        self._escaped = escaped
        self.fields: dict[Field, str] = {}
        self.slots: dict[Field, str] = {}

    def escape(self) -> None:
        """It must be a real object after all, so this attempt at compiling is of no use."""
        self._escaped.add(self._origin)

    @property
    def text(self) -> str:
        """It has no address to give."""
        self.escape()
        return "poison"

    def living(self, life: int) -> Value:
        return self


NOTHING = Value("V", "")
