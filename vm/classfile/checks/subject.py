"""What every format check needs to know about the class under examination."""

from __future__ import annotations

from pyjava.vm.classfile.model import ClassFileError, PoolEntry


class Subject:
    """Filled in as the file is read. Until the file names its class, `name` is the name that was asked for."""

    def __init__(self, name: str | None) -> None:
        self.name = name or "<Unknown>"
        self.major = 0
        self.flags = 0
        self.pool: tuple[PoolEntry, ...] = ()

    def error(self, problem: str) -> ClassFileError:
        return ClassFileError(f"{problem} in class file {self.name}")

    def is_a(self, tag: int, index: int) -> bool:
        return index < len(self.pool) and self.pool[index][0] == tag

    def text(self, tag: int, index: int, problem: str) -> str:
        """The text of a Utf8 or Class constant. `problem` describes any other index, with `{}` standing for it."""
        pool = self.pool
        if index >= len(pool) or pool[index][0] != tag:
            raise self.error(problem.format(index))
        text: str = pool[index][1]
        return text
