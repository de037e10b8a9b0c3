"""HotSpot's `compileonly` patterns, which narrow what -Xcomp compiles at its first call."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method


def compile_only_patterns(flags: dict[str, bool | str]) -> list[str]:
    """Each as `package.Class.method`, in which `*` stands for anything. A descriptor is dropped."""
    listed = str(flags.get("CompileOnly", "")).replace(",", " ").split()
    commanded = re.findall(r"(?im)^\s*compileonly[, ]+(.+)", str(flags.get("CompileCommand", "")))
    return [re.sub(r"::|[/, ]", ".", each.partition("(")[0].strip()) for each in listed + commanded]


def is_chosen(method: Method, patterns: list[str]) -> bool:
    name = f"{method.owner.java_name}.{method.name}"
    return not patterns or any(fnmatchcase(name, each) for each in patterns)
