"""Writing the LLVM text of one function. No address and no name from a class file is in it: those are imported."""

from __future__ import annotations

from pyjava.vm.tier2.runtime.routines import INLINED, Routines

TYPES = {"I": "i32", "J": "i64", "F": "float", "D": "double", "A": "ptr"}
NULL = "@none"


class Writer:
    def __init__(self, routines: Routines) -> None:
        self.routines = routines
        self.lines: list[str] = []
        self.variables: list[str] = []  # their allocations
        self.symbols: dict[int, str] = {}  # by address
        self.referents: list[object] = []  # what the code needs kept alive
        self.label = "body"
        self.is_hot = False  # whether routines are worth inlining here
        self._count = 0

    def name(self, stem: str) -> str:
        self._count += 1
        return f"{stem}{self._count}"

    def emit(self, instruction: str) -> None:
        self.lines.append(instruction)

    def compute(self, instruction: str) -> str:
        self._count += 1
        result = f"%v{self._count}"
        self.lines.append(f"{result} = {instruction}")
        return result

    def start(self, label: str) -> None:
        self.label = label
        self.lines.append(f"{label}:")

    def jump(self, label: str) -> None:
        self.lines.append(f"br label %{label}")

    def leave_if(self, condition: str, label: str, weights: str) -> None:
        """Go to `label` if the condition holds, and otherwise on."""
        following = self.name("b")
        self.lines.append(f"br i1 {condition}, label %{label}, label %{following}, !prof {weights}")
        self.start(following)

    def variable(self, llvm_type: str) -> str:
        place = self.name("%x")
        self.variables.append(f"{place} = alloca {llvm_type}")
        return place

    def symbol(self, referent: object, address: int | None = None) -> str:
        """The address of an object, or an address inside it."""
        if referent is None:
            return NULL
        address = address or id(referent)
        if address not in self.symbols:
            self.symbols[address] = f"@s{len(self.symbols)}"
            self.referents.append(referent)
        return self.symbols[address]

    def offset(self, pointer: str, distance: int) -> str:
        return self.compute(f"getelementptr i8, ptr {pointer}, i64 {distance}")

    def call(self, name: str, *arguments: object) -> str:
        routine = self.routines.all[name]
        listed = ", ".join([f"{each} {value}" for each, value in zip(routine.parameters, arguments, strict=True)])
        instruction = f"call {routine.result} @{name}{INLINED * (self.is_hot and routine.is_inlinable)}({listed})"
        if routine.result != "void":
            return self.compute(instruction)
        self.lines.append(instruction)
        return ""

    def to_word(self, kind: str, value: str) -> str:
        """How a value crosses a call."""
        if kind == "F":
            kind, value = "D", self.call("float_as_double", value)
        if kind == "J" or (kind == "I" and value[0] != "%"):
            return value
        conversion = {"I": "sext", "D": "bitcast", "A": "ptrtoint"}[kind]
        return self.compute(f"{conversion} {TYPES[kind]} {value} to i64")

    def from_word(self, kind: str, word: str) -> str:
        if kind == "J":
            return word
        if kind == "F":
            return self.call("float_from_double", self.from_word("D", word))
        conversion = {"I": "trunc", "D": "bitcast", "A": "inttoptr"}[kind]
        return self.compute(f"{conversion} i64 {word} to {TYPES[kind]}")
