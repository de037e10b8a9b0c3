"""The VMs of connections that were given none.

Connections with the same class path share one. File locks belong to the process, so two copies of an embedded database
engine in it would not see each other's locks, and could both write to one file.
"""

from __future__ import annotations

import os
import threading
from collections import Counter
from collections.abc import Callable
from functools import partial

from pyjava.api.vm import VM
from pyjava.vm.forking import delay_forks_while_held

_lock = threading.RLock()
delay_forks_while_held(_lock)
_by_class_path: dict[tuple[str, ...], VM] = {}
_users: Counter[VM] = Counter()
os.register_at_fork(after_in_child=_by_class_path.clear)  # their drivers' threads are gone


def borrow(class_path: list[str]) -> tuple[VM, Callable[[], None]]:
    """A VM, and the function that gives it back."""
    key = tuple(class_path)
    with _lock:
        if (vm := _by_class_path.get(key)) is None or vm.is_closed:
            vm = _by_class_path[key] = VM(class_path, options=["--enable-native-access=ALL-UNNAMED"])
        _users[vm] += 1
    return vm, partial(_give_back, key, vm)


def _give_back(key: tuple[str, ...], vm: VM) -> None:
    with _lock:
        _users[vm] -= 1
        if not _users[vm]:
            del _users[vm]
            if _by_class_path.get(key) is vm:
                del _by_class_path[key]
            vm.close()
