"""What CPython's locks can do beyond their documented methods."""

from __future__ import annotations

import os
from typing import Any


def is_held(lock: Any) -> bool:
    """Whether this thread holds a reentrant lock."""
    return lock._is_owned()  # type: ignore[no-any-return]


def reset_in_child(lock: Any) -> None:
    """Free a lock that a thread of the parent held at a fork."""
    lock._at_fork_reinit()


def hold_across_forks(lock: Any) -> None:
    """A fork waits for the lock, so that no child starts in the middle of the work that it guards."""
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock._at_fork_reinit)
