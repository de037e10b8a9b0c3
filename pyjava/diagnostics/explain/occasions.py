"""When the questions about memory are answered: at an OutOfMemoryError, at each SIGQUIT, and as the program ends."""

from __future__ import annotations

from _thread import RLock
from typing import TYPE_CHECKING, Any, NamedTuple

from pyjava.diagnostics.explain.names import innermost_and_own, is_of_the_library, visible_frames
from pyjava.diagnostics.explain.wording import size_text
from pyjava.vm import events
from pyjava.vm.exceptions.backtrace import frames_of
from pyjava.vm.heap.strings import text_of
from pyjava.vm.threads.frames import describe_frame

if TYPE_CHECKING:
    from collections.abc import Iterable

    from pyjava.diagnostics.explain.output import Answer
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread

_WORDS = {"end": "as the program ends", "signal": "at SIGQUIT", "request": "now"}
_LARGE_ARRAY = 1 << 16  # a smaller one was merely the last straw
_ERROR = "java/lang/OutOfMemoryError"


class Occasion(NamedTuple):
    kind: str  # one of `_WORDS`, or "out_of_memory"
    error: Answer | None = None

    def as_json(self) -> Answer:
        is_fault = self.error is not None and not self.error["expected_by"]
        return {"fault": is_fault, "occasion": self.kind, "error": self.error}


REQUEST = Occasion("request")


class OnOccasions:
    """A listener that answers once for each kind of OutOfMemoryError, and not again at an end that one has caused.

    One that the program is prepared for is a kind of its own, and no fault.
    """

    answers_errors = True

    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self._lock = RLock()  # so that the VM does not end in the middle of another thread's answer
        self._kinds: dict[tuple[str, bool], object] = {}
        self._is_over = False

    def answer(self, occasion: Occasion) -> None:
        raise NotImplementedError

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.ThreadDumpRequested):
            with self._lock:
                self.answer(Occasion("signal"))
        elif _ends_program(event):
            with self._lock:
                if not self._is_over:
                    self._is_over = True
                    self.answer(Occasion("end"))
        elif isinstance(event, events.MemoryExhausted) and self.answers_errors:
            is_fatal = any(map(self.vm.options.flags.get, ("ExitOnOutOfMemoryError", "CrashOnOutOfMemoryError")))
            handler = None if is_fatal else _handler_that_expects(visible_frames())
            self._answer_error(event.area, visible_frames(), event.requested, handler)
            self._is_over |= is_fatal
        elif isinstance(event, events.ExceptionUncaught) and self.answers_errors:
            self._answer_uncaught(_out_of_memory_error(event.throwable))

    def _answer_uncaught(self, error: JavaObject | None) -> None:
        """The class library throws some by itself, as for direct buffers."""
        if error:
            frames = frames_of(error.backtrace) if error.backtrace else []
            self._answer_error(text_of(error.detailMessage) if error.detailMessage else "", frames, is_unwound=True)
            self._is_over |= is_main(self.vm.threads.current())

    def _answer_error(
        self,
        message: str,
        frames: Iterable[JavaFrame],
        requested: int = 0,
        handler: JavaFrame | None = None,
        is_unwound: bool = False,
    ) -> None:
        kind, mark = ("".join(filter(str.isalpha, message)), handler is None), object()  # whatever its figures
        if self._kinds.setdefault(kind, mark) is mark:
            error = {
                "message": message,
                "thread": thread_name(self.vm.threads.current()),
                "frames": [describe_frame(each) for each in innermost_and_own(frames)],
                "requested_bytes": requested,
                "stack_is_unwound": is_unwound,
                "expected_by": handler and describe_frame(handler),
            }
            with self._lock:
                self.answer(Occasion("out_of_memory", error))


def _ends_program(event: events.Event) -> bool:
    """The first of these counts: the last thread's thread-locals, and shutdown hooks, let go of much."""
    if isinstance(event, events.UserThreadEnding):
        return event.is_last
    if isinstance(event, events.PhaseEntered):  # two last threads may have ended at once
        return event.name == "shutdown hooks"
    return isinstance(event, events.ExitCalled | events.VmHalting)


def _handler_that_expects(frames: Iterable[JavaFrame]) -> JavaFrame | None:
    """One of the program's own that names the error. A framework's handler for any Throwable expects nothing."""
    for body, offset in frames:
        if not is_of_the_library(body.method.owner) and (code := body.java_code):
            for start, end, handler, caught in code.handlers:
                if start <= offset < end and caught and body.pool.entries[caught][1] == _ERROR:
                    return body, handler
    return None


def _out_of_memory_error(throwable: Any) -> JavaObject | None:
    seen = set()
    while throwable is not None and throwable not in seen:
        if any(each.name == _ERROR for each in throwable.vm_supertypes):
            return throwable  # type: ignore[no-any-return]
        seen.add(throwable)
        throwable = throwable.cause
    return None


def is_main(thread: JavaThread) -> bool:
    """While it lives, it is the oldest."""
    return thread.vm.threads.all()[:1] == [thread]


def thread_name(thread: JavaThread) -> str:
    java_thread: Any = thread.object
    return (text_of(java_thread.name) or f"#{java_thread.tid}") if java_thread and java_thread.name else ""


def occasion_text(answer: Answer) -> str:
    if error := answer["error"]:
        return "at an OutOfMemoryError" + (f": {error['message']}" if error["message"] else "")
    return _WORDS[answer["occasion"]]


def error_facts(answer: Answer) -> list[tuple[str, str | list[str] | None]]:
    if not (error := answer["error"]):
        return []
    requested = error["requested_bytes"]
    return [
        ("thrown in", [f'the thread "{error["thread"]}"', *(f"at {each}" for each in error["frames"])]),
        ("expected by", error["expected_by"] and f"a handler for that very error, at {error['expected_by']}"),
        ("asked for", f"an array of {size_text(requested)}" * (requested >= _LARGE_ARRAY)),
        ("note", "The error has unwound that thread's stack, so what only its variables held is gone."
         * error["stack_is_unwound"]),
    ]  # fmt: skip
