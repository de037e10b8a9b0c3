"""What CPython's locks can do beyond their documented methods."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property
from typing import Any, TypeVar

Value = TypeVar("Value")


def is_held(lock: Any) -> bool:
    """Whether this thread holds a reentrant lock."""
    return lock._is_owned()  # type: ignore[no-any-return]


def reset_in_child(lock: Any) -> None:
    """Free a lock that a thread of the parent held at a fork."""
    lock._at_fork_reinit()


def hold_across_forks(lock: Any) -> None:
    """A fork waits for the lock, so that no child starts in the middle of the work that it guards."""
    os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock._at_fork_reinit)


def lazy_property(compute: Callable[[Any], Value]) -> cached_property[Value]:
    """A `cached_property` without the lock that it has in Python 3.11, and that a forked child could find held."""
    cached = cached_property(compute)
    vars(cached)["lock"] = nullcontext()
    return cached
