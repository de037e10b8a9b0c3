"""Telling watchers of each throw, once, and of each frame that it ends.

What has been done about a `Thrown` is noted among its arguments, after the throwable: first that it has been
reported, and then that no frame need mention it again. `tier1.checkpoints` writes the code that calls this.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.debug.activations import Halts, handler_in
from pyjava.vm.debug.watches import watch_of
from pyjava.vm.heap.objects import JavaObject, Thrown
from pyjava.vm.host.frames import caller_of, catcher_of, java_code_of, java_positions, position_at
from pyjava.vm.host.stack import CATCH_ROOM
from pyjava.vm.threads.frames import java_frame_at

if TYPE_CHECKING:
    from pyjava.vm.debug.watcher import Watcher
    from pyjava.vm.machine import Machine

_REPORTED: tuple[str, ...] = ("reported",)
_IGNORED = (*_REPORTED, "ignored")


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
        if self._hearers and not _was_reported(error) and not self._can_ignore(error, throwable):
            self._report(error, throwable, is_leaving=False)
        return throwable

    def leaving(self, error: Exception) -> None:
        """It raises Java's throwable in place of an error of Python's, so that the same one is seen further out."""
        try:
            if not isinstance(error, Thrown) and (
                not self._hearers or isinstance(error, self.vm.options.interruptions)
            ):
                return
            throwable = self.vm.exceptions.throwable_for(error)
            if not self._hearers or (not _was_reported(error) and self._can_ignore(error, throwable)):
                notes = _IGNORED
            else:
                notes = _REPORTED
                self._report(error, throwable, is_leaving=True)
            if not isinstance(error, Thrown):
                raise Thrown(throwable, *notes) from None
            error.args = throwable, *notes
        finally:
            self.vm.stack.room.value -= CATCH_ROOM

    def _can_ignore(self, error: Exception, throwable: JavaObject) -> bool:
        """Every throw of a program under `jdb` comes here, so it makes no `Activation`."""
        if not self._ignores_caught:
            return False
        frame, line = catcher_of(error)
        body, offset = position_at(frame, line)  # type: ignore[misc]
        if body.handlers and handler_in(body, offset, throwable) is not None:
            return True
        for (body, offset), _ in java_positions(caller_of(frame)):
            if body.handlers and handler_in(body, offset, throwable) is not None:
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
