"""The stacks of other threads."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from pyjava.vm.threads.frames import JavaFrame, java_frames

if TYPE_CHECKING:
    from pyjava.vm.threads.java_thread import JavaThread


def visible_frames(threads: list[JavaThread]) -> dict[JavaThread, list[JavaFrame]]:
    """The frames that a stack trace shows, innermost first."""
    tops = sys._current_frames()
    return {
        thread: [frame for frame in java_frames(top) if not frame[0].is_hidden]
        if (top := tops.get(thread.ident))
        else []
        for thread in threads
    }
