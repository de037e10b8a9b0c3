"""A failure of tier 2 costs speed and nothing else. In strict mode it is a fault, so that tests find it."""

from __future__ import annotations

import os

from pyjava.vm.heap.objects import VmFault
from pyjava.vm.host.address_space import NoLlvm, NoRoom

STRICT_VARIABLE = "PYJAVA_STRICT"

SHORTAGES = (NoRoom, MemoryError, OSError)  # which may pass, so the work is tried again
_LONGEST_REASON = 200  # characters; LLVM's messages quote its input


def excuse(error: Exception, work: str) -> str:
    """One line that says why the work was not done. In strict mode this raises instead."""
    error = error.__cause__ if isinstance(error, NoLlvm) and isinstance(error.__cause__, Exception) else error
    if isinstance(error, NoRoom):  # a decision, and no failure
        return str(error)
    reason = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:_LONGEST_REASON]
    if os.environ.get(STRICT_VARIABLE):
        raise VmFault(f"{work} failed: {reason}", []) from error
    return reason
