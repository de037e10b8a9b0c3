"""The heap's sizes where the user gives none, chosen as HotSpot chooses them."""

from __future__ import annotations

from pyjava.vm.options import VmOptions

_ALIGNMENT = 2 << 20
_MODEST_HEAP = 126 << 20  # the least limit, unless that is more than MinRAMPercentage of the memory
_SMALLEST_INITIAL_HEAP = 8 << 20


def heap_sizes(options: VmOptions, available: int) -> tuple[int, int]:
    """The initial size and the limit, in bytes."""
    flags = options.flags
    memory = int(flags.get("MaxRAM", available))

    def share(kind: str, default_fraction: int) -> int:
        percentage = flags.get(f"{kind}RAMPercentage", 100 / int(flags.get(f"{kind}RAMFraction", default_fraction)))
        return -(-max(int(memory * float(percentage) / 100), 1) // _ALIGNMENT) * _ALIGNMENT

    chosen = share("Min", 2) if share("Min", 2) < _MODEST_HEAP else max(share("Max", 4), _MODEST_HEAP)
    limit = options.max_heap or max(chosen, options.initial_heap or 0)
    return min(options.initial_heap or max(share("Initial", 64), _SMALLEST_INITIAL_HEAP), limit), limit
