"""Python's imports across a fork."""

from __future__ import annotations

import sys
from _thread import get_ident
from typing import Any


def abandon_imports_of_lost_threads() -> None:
    """In a child, leave them as if they had failed. Otherwise the next import of such a module waits for ever."""
    locks: dict[str, Any] = sys.modules["_frozen_importlib"]._module_locks  # weak references
    for name, weak in list(locks.items()):
        if (lock := weak()) and lock.owner != get_ident():
            del locks[name]
            if getattr(getattr(sys.modules.get(name), "__spec__", None), "_initializing", False):
                del sys.modules[name]
