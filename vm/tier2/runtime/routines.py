"""The run-time routines in llvm/, and modules of LLVM text that use them."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from string import Template
from typing import NamedTuple

from pyjava.vm.host.layout import ITEMS, WORD
from pyjava.vm.tier2.runtime.convention import OUTCOME, PARAMETERS

# Loads and stores of different kinds of memory never touch the same place, and saying so lets LLVM move them.
MEMORY_KINDS = ("count", "frame", "reference", "number", "box", "float", "shape", "b", "c", "s", "i", "l", "f", "d")
LIKELY, UNLIKELY = "!1", "!2"
SEQUENCE = "!dereferenceable !4, !align !5"  # what was loaded has a length and items, which a loop may load beforehand
TAGS = {kind: f"!{10 + 2 * number}" for number, kind in enumerate(MEMORY_KINDS)}
INLINED = ".inline"  # ends the name of a routine's private copy

_METADATA = "\n".join(
    [
        '!0 = !{!"memory"}',
        f'{LIKELY} = !{{!"branch_weights", i32 2000, i32 1}}',
        f'{UNLIKELY} = !{{!"branch_weights", i32 1, i32 2000}}',
        "!3 = !{i32 0, i32 2147483647}",  # the range of an array's length
        f"!4 = !{{i64 {ITEMS + WORD}}}",
        f"!5 = !{{i64 {WORD}}}",
        *(f'!{int(tag[1:]) + 1} = !{{!"{kind}", !0}}' for kind, tag in TAGS.items()),
        *(f"{tag} = !{{!{int(tag[1:]) + 1}, !{int(tag[1:]) + 1}, i64 0}}" for tag in TAGS.values()),
    ]
)
_FALL_BACK = f"%fallen_back = call {OUTCOME} @call_python({PARAMETERS})\n  ret {OUTCOME} %fallen_back"
_PASS_TO_TARGET = f"""%code = load ptr, ptr %target
  %passed = musttail call {OUTCOME} %code({PARAMETERS.replace("%link", "%target")})
  ret {OUTCOME} %passed"""
_FILES = (
    "declarations", "values", "calls", "objects", "allocation", "monitors", "linking", "natives", "array_copies",
    "unsafe", "handles", "concatenation", "backtraces", "arenas",
)  # fmt: skip
_INTEGERS = {"B": (1, "sext"), "C": (2, "zext"), "S": (2, "sext"), "I": (4, "sext"), "J": (8, "bitcast")}
_FUNCTION = re.compile(r"^(define|declare) ([^@\n]+) @([\w.]+)\((.*?)\)([^{\n]*)(\{\n.*?^\})?", re.M | re.S)
_GLOBAL = re.compile(r"@([\w.]+)")


class Routine(NamedTuple):
    result: str
    parameters: list[str]  # their types
    declaration: str
    definition: str | None
    is_inlinable: bool


class Routines:
    def __init__(self, numbers: dict[str, int]) -> None:
        """`numbers` are those that the text leaves open."""
        names = {**numbers, **TAGS, "likely": LIKELY, "unlikely": UNLIKELY}
        names |= {"parameters": PARAMETERS, "fall_back": _FALL_BACK, "pass_to_target": _PASS_TO_TARGET}
        version = "python311" if sys.version_info < (3, 12) else "python312"
        texts = [_read(name, names) for name in (*_FILES, version)]
        for letter, (width, widen) in _INTEGERS.items():
            narrow = "bitcast" if widen == "bitcast" else "trunc"
            own = {"letter": letter, "kind": ord(letter), "width": width, "type": f"i{8 * width}"}
            texts.append(_read("unsafe_integers", names | own | {"widen": widen, "narrow": narrow}))
        self.all: dict[str, Routine] = {}
        for _, result, name, parameters, attributes, body in _FUNCTION.findall("\n".join(texts)):
            heading = f"{result} @{name}({parameters}) {attributes.strip()} nounwind"
            types = [each.split()[0] for each in parameters.split(",") if each]
            is_inlinable = bool(body) and "noinline" not in attributes
            declaration = f"declare {heading} nonlazybind"  # so that a call needs no stub
            self.all[name] = Routine(result, types, declaration, body and f"{heading} {body}", is_inlinable)

    def library(self) -> str:
        """A module that defines every routine."""
        own = [name for name, routine in self.all.items() if routine.definition]
        return self.module([f"define {self._with_inlined_callees(name)}" for name in own], own)

    def module(self, functions: list[str], defined: Iterable[str]) -> str:
        """These functions, with a definition or a declaration of all that they refer to."""
        parts, seen = list(functions), set(defined)
        for part in parts:  # which grows
            for name in _GLOBAL.findall(part):
                if name in seen:
                    continue
                seen.add(name)
                if name.endswith(INLINED):
                    text = self._with_inlined_callees(name.removesuffix(INLINED))
                    text = text.replace("(", f"{INLINED}(", 1).replace(" nounwind", " alwaysinline nounwind", 1)
                    parts.append(f"define internal {text}")
                    continue
                routine = self.all.get(name)
                parts.append(routine.declaration if routine else f"@{name} = external global [0 x i8], align 8")
        return "\n".join([*parts, _METADATA])

    def _with_inlined_callees(self, name: str) -> str:
        heading, _, body = str(self.all[name].definition).partition("\n")

        def renamed(found: re.Match[str]) -> str:
            routine = self.all.get(found[1])
            return found[0] + INLINED if routine and routine.is_inlinable else found[0]

        return f"{heading}\n{_GLOBAL.sub(renamed, body)}"


def _read(name: str, names: Mapping[str, object]) -> str:
    text = (Path(__file__).parent / "llvm" / f"{name}.ll").read_text(encoding="ascii")
    return Template(re.sub(r" *;.*", "", text)).substitute(names)
