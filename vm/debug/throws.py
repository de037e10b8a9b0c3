"""Telling watchers of each throw, once, and of each frame that it ends.

What has been done about a `Thrown` is noted among its arguments, after the throwable: first that it has been
reported, and then that no frame need mention it again. `tier1.checkpoints` writes the code that calls this.
"""

from __future__ import annotations

from itertools import chain
from typing import TYPE_CHECKING

from pyjava.vm.debug.activations import Halts, handler_in
from pyjava.vm.debug.watches import watch_of
from pyjava.vm.heap.objects import JavaObject, Thrown
from pyjava.vm.host.frames import caller_of, catcher_of, java_code_of, java_positions
from pyjava.vm.host.stack import CATCH_ROOM
from pyjava.vm.threads.frames import java_frame_at

if TYPE_CHECKING:
    from pyjava.vm.debug.watcher import Watcher
    from pyjava.vm.machine import Machine


class Throws:
    def __init__(self, vm: Machine, halts: Halts) -> None:
        self.vm, self._halts = vm, halts
        self._hearers: dict[Watcher, bool] = {}  # with whether each needs the caught ones
        self._ignores_caught = False

    def hear(self, watcher: Watcher, is_wanted: bool, needs_caught: bool = True) -> None:
        """Without `needs_caught`, it may not be told of a throwable that has a handler, which is much quicker."""
        with self.vm.classes.lock:
            others = {each: needs for each, needs in self._hearers.items() if each is not watcher}
            self._hearers = {**others, watcher: needs_caught} if is_wanted else others
            self._ignores_caught = not any(self._hearers.values())

    def catching(self, error: Exception) -> JavaObject:
        throwable = self.vm.exceptions.caught(error)
        if self._hearers and not _was_reported(error) and not self._is_ignored(error):
            self._report(error, throwable, is_leaving=False)
        return throwable

    def leaving(self, error: Exception) -> None:
        """It raises Java's throwable in place of an error of Python's, so that the same one is seen further out."""
        try:
            if self._hearers and not self._is_ignored(error) and not isinstance(error, self.vm.options.interruptions):
                throwable = self.vm.exceptions.throwable_for(error)
                self._report(error, throwable, is_leaving=True)
                if not isinstance(error, Thrown):
                    raise Thrown(throwable, "reported") from None
                error.args = throwable, "reported"
        finally:
            self.vm.stack.room.value -= CATCH_ROOM

    def _is_ignored(self, error: Exception) -> bool:
        if not self._ignores_caught or not isinstance(error, Thrown) or _was_reported(error):
            return False
        (frame, line), throwable = catcher_of(error), error.throwable
        for place, _ in chain([(java_frame_at(frame, line), frame)], java_positions(caller_of(frame))):
            if place and handler_in(place[0], place[1], throwable) is not None:
                error.args = throwable, "reported", "ignored"
                return True
        return False

    def _report(self, error: Exception, throwable: JavaObject, is_leaving: bool) -> None:
        frame, line = catcher_of(error)  # the frame itself is in its `except` by now
        is_new, watch = not _was_reported(error), watch_of(java_code_of(frame))
        if (is_new or watch.stops) and (place := java_frame_at(frame, line)):
            with self._halts.at(*place, frame) as here:
                for watcher in self._hearers if is_new else ():
                    watcher.thrown(here, throwable)
                for watcher, _ in watch.stops if is_leaving else ():
                    watcher.unwinding(here, throwable)


def _was_reported(error: Exception) -> bool:
    return isinstance(error, Thrown) and len(error.args) > 1
