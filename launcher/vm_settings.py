"""What the VM's options add up to, and the parts of reading them that several options share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.options import VmOptions

if TYPE_CHECKING:
    from pyjava.diagnostics.log_output import LogOutput

_UNIT_SHIFTS = {"k": 10, "m": 20, "g": 30, "t": 40}


class VmSettings:
    def __init__(self) -> None:
        self.options = VmOptions()
        self.logs: dict[str, LogOutput] = {}
        self.warnings: list[str] = []
        self.ignores_unknown = False
        self.given_stack_size = 0

    def add_numbered(self, prefix: str, value: str) -> None:
        """The module system reads a repeatable option from the properties `prefix.0`, `prefix.1` and so on."""
        properties = self.options.properties
        properties[f"{prefix}.{sum(name.startswith(prefix) for name in properties)}"] = value


def parse_size(text: str) -> int | None:
    """`512`, `64k`, `0x10M` or `2G` in bytes. None for anything else."""
    shift = _UNIT_SHIFTS.get(text[-1:].lower(), 0)
    digits = text[:-1] if shift else text
    if not (digits.isascii() and digits.isalnum()):
        return None
    try:
        size = int(digits, 16 if digits[:2].lower() == "0x" else 10) << shift
    except ValueError:
        return None
    return size if size < 1 << 64 else None
