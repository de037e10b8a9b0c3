"""What import-linter cannot check: where CPython's internals are used, and that upward imports are only for types."""

from __future__ import annotations

import ast
import re
import sys
import tomllib
from collections.abc import Iterator
from glob import glob
from pathlib import Path

import grimp

ROOT = Path(__file__).resolve().parents[1]
HOMES_OF_INTERNALS = ("pyjava/vm/host", "pyjava/vm/tier2/runtime")

_INTERNALS = re.compile(
    "|".join(
        (
            # Frames
            r"f_(back|builtins|code|globals|lasti|lineno|locals|trace\w*)|tb_(frame|lasti|lineno|next)",
            "(gi|cr|ag)_frame|_getframe|_current_frames|currentframe|walk_tb|FrameType",
            # Code objects
            "co_[a-z]+|__code__|__globals__|CodeType",
            # The C API, objects' memory, and private hooks
            "pythonapi|PyDLL|PYFUNCTYPE|py_object|POINTERS|__basicsize__|getrefcount|_is_owned|_at_fork_reinit",
        )
    )
)


def internals_used(source: str) -> Iterator[tuple[int, str]]:
    """Each line and name. A name counts as an attribute, an import, a keyword, or a whole string for `getattr`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case (
                ast.Attribute(attr=name)
                | ast.alias(name=name)
                | ast.keyword(arg=str(name))
                | ast.Constant(value=str(name))
            ):
                if _INTERNALS.fullmatch(name):
                    yield node.lineno, name


def source_files() -> list[Path]:
    """Relative to the root. Some of the package's folders are links, which `Path.rglob` would not follow."""
    return sorted(map(Path, glob("pyjava/**/*.py", root_dir=ROOT, recursive=True)))


def problems_in_source() -> Iterator[str]:
    for path in source_files():
        source = (ROOT / path).read_text(encoding="utf-8")
        if not any(map(path.is_relative_to, HOMES_OF_INTERNALS)):
            for line, name in internals_used(source):
                yield f"{path}:{line}: {name} belongs in {' or '.join(HOMES_OF_INTERNALS)}"
        for line, name in undeclared_atomics(source):
            yield f"{path}:{line}: {name} must be declared @atomic"


def undeclared_atomics(source: str) -> Iterator[tuple[int, str]]:
    """Each function that has an "Atomic" comment, but that a line tracer would break up."""
    lines = source.splitlines()
    for node in ast.walk(ast.parse(source)):
        if not isinstance(node, ast.FunctionDef) or "atomic" in map(ast.unparse, node.decorator_list):
            continue
        if any("# Atomic" in line for line in lines[node.lineno : node.end_lineno]):
            yield node.lineno, node.name


def imports_at_run_time(patterns: list[str]) -> Iterator[str]:
    graph = grimp.build_graph("pyjava", exclude_type_checking_imports=True, cache_dir=None)
    for pattern in patterns:
        for found in graph.find_matching_direct_imports(import_expression=pattern):
            yield f"{found['importer']} may import {found['imported']} only under TYPE_CHECKING"


def main() -> int:
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    contracts = settings["tool"]["importlinter"]["contracts"]
    exceptions = [pattern for contract in contracts for pattern in contract.get("ignored_imports", ())]
    problems = [*problems_in_source(), *imports_at_run_time(exceptions)]
    print("\n".join(problems) or "The boundaries hold.")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
