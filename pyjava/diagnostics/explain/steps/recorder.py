"""The stepper's watcher, which turns calls, instructions, throws and the VM's events into a recording."""

from __future__ import annotations

from _thread import RLock, get_ident
from itertools import count, islice
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, WeakSet

from pyjava.diagnostics.explain.catalogue import STEP_LIMIT
from pyjava.diagnostics.explain.life.steps import thread_name
from pyjava.diagnostics.explain.steps import happenings
from pyjava.diagnostics.explain.steps.frames import Happening, OpenFrame, Track
from pyjava.diagnostics.explain.steps.happenings import happening
from pyjava.diagnostics.explain.steps.patterns import Pattern, is_generated, is_the_programs
from pyjava.diagnostics.explain.steps.recording import Recording
from pyjava.diagnostics.explain.triggers import Triggers
from pyjava.vm import events
from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.classes.members import Field, Method
from pyjava.vm.classes.watched_pool import unwatch_pool, watch_pool
from pyjava.vm.debug.stepper import Stepper
from pyjava.vm.debug.watcher import EVERYWHERE, NOWHERE, Stops, Watcher
from pyjava.vm.host.frames import calling_frame
from pyjava.vm.threads.frames import java_frames, walk_stack

if TYPE_CHECKING:
    from collections.abc import Callable

    from pyjava.diagnostics.explain.sources import Sources
    from pyjava.diagnostics.explain.steps.selection import Selection
    from pyjava.diagnostics.explain.steps.states import State
    from pyjava.vm.debug.activations import Activation
    from pyjava.vm.execution.bodies import Body, JavaFrame
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread

_INNER_CALLERS, _OUTER_CALLERS = 12, 4  # that are shown of a long run of unwatched frames
_BYTES_FOR_A_STEP = 300  # once compressed. This keeps a page of 10,000 steps under 5 MB, whatever the heap does.


class Recorder(Watcher):
    """Events come while the VM's class lock is held, so nothing here may take that lock while it holds its own."""

    def __init__(self, vm: Machine, selection: Selection, sources: Sources, limit: int) -> None:
        self._vm, self._selection, self._limit = vm, selection, limit
        self.recording = Recording(selection, sources)
        self.takes: Callable[[Method], bool] = lambda _: True  # whether a call that begins now is recorded
        self.at_the_limit: Callable[[], None] = lambda: None
        self.used: set[Pattern] = set()
        self.end: dict[str, Any] | None = None
        self._tracks: WeakKeyDictionary[JavaThread, Track] = WeakKeyDictionary()
        self._numbers, self._triggers, self._lock = count(1), Triggers(), RLock()
        self._thrown: set[int] = set()
        self._with_watched_pools: WeakSet[JavaClass] = WeakSet()

    def start(self) -> None:
        stepper = self._vm.state(Stepper)
        stepper.add(self)
        stepper.throws.hear(self, True)

    def stop(self, reason: str, text: str) -> None:
        """Unless it has ended already."""
        with self._lock:
            if self.end is None:
                if track := self._track():
                    self._forget_ended_calls(track)
                self._end(None, reason, text)
        self._let_go()

    def _end(self, track: Track | None, reason: str, text: str) -> None:
        self.recording.is_stale = True
        self.end = {"reason": reason, "text": text, **self.recording.position(track)}
        for each in list(self._tracks.values()):
            each.pop_to(None)

    def _let_go(self) -> None:
        while self._with_watched_pools:
            unwatch_pool(self._with_watched_pools.pop())
        self._vm.state(Stepper).remove(self)

    # What the stepper asks and tells

    def claims(self, method: Method) -> bool:
        return self.end is None and bool(self._selection.of(method))

    def stops_in(self, body: Body) -> Stops:
        return EVERYWHERE if self.claims(body.method) else NOWHERE

    def entered(self, here: Activation) -> None:
        with self._lock:
            if self.end or not self.takes(here.method) or not (patterns := self._selection.of(here.method)):
                return
            recording, owner = self.recording, here.method.owner
            track = self._track() or self._tracks.setdefault(self._vm.threads.current(), Track(next(self._numbers)))
            self.used.update(patterns)
            recording.classes.add(owner)
            if not owner.pool.is_watched:
                watch_pool(owner)
                self._with_watched_pools.add(owner)
            callers = self._unwatched_callers(here, track)
            first = track.open[-1].depth + 1 if track.open else 0
            frame = OpenFrame(here, recording.methods.watched(here.body), first + len(callers), recording.values)
            track.push(frame, self._described(callers, first))
            track.name, track.events = thread_name(self._vm), track.pending
            track.pending.append(happening("call", frame.call_text()))
            recording.is_stale = True

    def _unwatched_callers(self, here: Activation, track: Track) -> list[JavaFrame]:
        """Outermost first, from the last watched frame on."""
        callers, watched = [], None
        for place, python_frame in islice(walk_stack(here.python_frame, get_ident()), 1, None):
            if watched := track.by_python_frame.get(python_frame):
                break
            if not place[0].is_hidden:
                callers.append(place)
        track.pop_to(watched)
        return callers[::-1]

    def _described(self, callers: list[JavaFrame], first: int) -> dict[int, State]:
        described = {}
        for at, (body, offset) in enumerate(callers):
            if at < _OUTER_CALLERS or at >= len(callers) - _INNER_CALLERS:
                line = {"line": number} if (number := body.line_at(offset)) >= 0 else {}
                described[first + at] = {"method": self.recording.methods.caller(body), **line}
        return described

    def before(self, here: Activation) -> None:
        with self._lock:
            if not (track := self._track_in(here)):
                return
            recording, frame, stack = self.recording, track.open[-1], here.stack()
            if here.offset in frame.method.handlers:
                self._note_catch(track, here.offset, stack[0][1])
            track.throwing = None
            frame.advance(here, stack)
            track.show(frame.depth, frame.description)
            recording.note_move(track)
            if frame.site.opcode.family in ("array_load", "array_store"):
                self._note_element(*stack[-len(frame.site.opcode.pops) :])
            if not (reached := self._limit_reached()):
                recording.add_step(track)
                if frame.site.opcode.family == "return":
                    self._note_return(track, frame, stack)
                return
            self._end(track, "limit", f"The recording ended at its limit of {reached}; the program ran on")
        self._let_go()
        self.at_the_limit()

    def _limit_reached(self) -> str | None:
        if len(self.recording.steps) >= self._limit:
            return f"{self._limit:,} step{'s' * (self._limit > 1)}"
        most = _BYTES_FOR_A_STEP * max(self._limit, STEP_LIMIT)
        return f"{most / 1e6:g} MB of changing values" if self.recording.packed_bytes >= most else None

    def _note_catch(self, track: Track, handler: int, throwable: JavaObject) -> None:
        self._note_throw(track, throwable)
        method, caught = track.open[-1].method, self.recording.values.text(throwable)
        is_for_any = any(each[2:] == (handler, 0) for each in method.code.handlers)
        reason = " in a handler for any throwable, as `finally` and `synchronized` make" * is_for_any
        track.pending.append(happening("catch", f"{method.name} catches {caught}{reason}"))

    def _note_element(self, array: tuple[str, Any], index: tuple[str, Any], *_: object) -> None:
        if array[1] is not None and self.recording.objects.note_element(array[1], index[1]):
            self.recording.is_stale = True

    def _note_return(self, track: Track, frame: OpenFrame, stack: list[tuple[str, Any]]) -> None:
        result = frame.method.result
        value = f" {self.recording.values.text(stack[-1][1], result)}" if result != "V" else ""
        track.events.append(happening("return", f"{frame.method.name} returns{value}"))
        self._pop(track)

    def _pop(self, track: Track) -> None:
        track.pop()
        self.recording.note_move(track)
        self.recording.is_stale = True
        if not track.open:
            self.recording.pending += track.pending
            track.pending.clear()

    def thrown(self, here: Activation, throwable: JavaObject) -> None:
        with self._lock:
            if track := self._track_in(here):
                self._note_throw(track, throwable)

    def unwinding(self, here: Activation, throwable: JavaObject) -> None:
        with self._lock:
            if track := self._track_in(here):
                self._note_throw(track, throwable)
                happenings.add_unwinding(
                    track.events, self.recording.values.text(throwable), track.open[-1].method.name
                )
                self._pop(track)

    def _note_throw(self, track: Track, throwable: JavaObject) -> None:
        """Once. The stepper may have told of it in a frame that is not recorded, such as one that overflowed."""
        values, frame = self.recording.values, track.open[-1]
        if track.throwing != (number := values.number_of(throwable)):
            how = "is thrown" + " again" * (number in self._thrown) + " at the call" * frame.is_calling
            text = f"{values.text(throwable)} {how} in {frame.method.name}{happenings.message_in(throwable)}"
            track.events.append(happening("throw", text))
            track.throwing, self.recording.is_stale = number, True
            self._thrown.add(number)

    def _track(self) -> Track | None:
        thread = self._vm.threads.by_ident(get_ident())
        return self._tracks.get(thread) if thread else None

    def _track_in(self, here: Activation) -> Track | None:
        """The current thread's, if this frame is being recorded. That is then its innermost."""
        if (track := self._track()) and (frame := track.by_python_frame.get(here.python_frame)):
            track.pop_to(frame)
            return track
        return None

    def _forget_ended_calls(self, track: Track) -> None:
        running = (track.by_python_frame.get(frame) for _, frame in walk_stack(calling_frame(), get_ident()))
        track.pop_to(next(filter(None, running), None))
        self.recording.note_move(track)

    # What the VM reports

    def note(self, event: events.Event) -> None:
        with self._lock:
            if self.end:
                return
            recording, track = self.recording, self._track()
            track = track if track and track.open else None
            told: list[Happening] = track.events if track else recording.pending
            self._triggers.note(event)
            recording.is_stale = True
            if isinstance(event, events.StandardStreamWritten):
                recording.printed.add(event.number, event.data)
            elif isinstance(event, events.ClassEvent):
                self._note_class(event, track, told)
            elif isinstance(event, events.ReferenceResolved | events.CallSiteLinked):
                if track and event.pool is track.open[-1].here.body.pool and _is_innermost(track):
                    told.append(happenings.of_a_reference(event))
                    self._show_class_of(getattr(event, "result", None))
            elif isinstance(event, events.ClassUnloaded) and recording.classes.has(event.loader_serial, event.name):
                title = recording.classes.title(event.loader_serial, event.name)
                told.append(happening("unload", f"{title} is unloaded"))
            elif isinstance(event, events.ExceptionUncaught) and self._track():
                throwable = recording.values.text(event.throwable)
                told.append(happening("uncaught", f'{throwable} is not caught, and ends "{thread_name(self._vm)}"'))

    def _show_class_of(self, resolved: object) -> None:
        klass = resolved.owner if isinstance(resolved, Field | Method) else resolved
        if isinstance(klass, JavaClass) and not klass.component and is_the_programs(klass):
            self.recording.classes.add(klass)

    def _note_class(self, event: events.ClassEvent, track: Track | None, told: list[Happening]) -> None:
        klass, classes = event.klass, self.recording.classes
        if klass.component or klass.is_primitive or is_generated(klass):
            return
        is_own = is_the_programs(klass)
        is_direct = bool(track and (track.open[-1].site.named_class == klass.name or (is_own and _is_innermost(track))))
        if is_own and is_direct:
            classes.add(klass)
        elif is_own and isinstance(event, events.ClassLoaded):
            classes.add_if_there_is_room(klass)
        if is_direct or classes.has(klass.loader.serial, klass.java_name):
            title = classes.title(klass.loader.serial, klass.java_name)
            happenings.add_for_a_class(told, event, title, self._triggers)
        elif track:
            happenings.count_in(told, event, is_own)


def _is_innermost(track: Track) -> bool:
    """Whether the VM is working for the watched instruction itself, and not for a method that this has called."""
    innermost = next(java_frames(), None)
    return innermost is not None and innermost[0] is track.open[-1].here.body
