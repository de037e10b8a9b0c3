"""A recording as it grows: the steps, and the state that the next one's changes are measured from."""

from __future__ import annotations

import json
import zlib
from itertools import islice
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.steps.classes import Classes
from pyjava.diagnostics.explain.steps.methods import Methods
from pyjava.diagnostics.explain.steps.objects import Objects
from pyjava.diagnostics.explain.steps.printed import Printed
from pyjava.diagnostics.explain.steps.states import State, changes_between
from pyjava.diagnostics.explain.steps.values import Values

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.sources import Sources
    from pyjava.diagnostics.explain.steps.frames import Happening, Track
    from pyjava.diagnostics.explain.steps.selection import Selection
    from pyjava.vm.heap.objects import JavaObject

_THREADS_WITH_OBJECTS = 8  # beside the one that runs

# The families of instructions after which the heap and the statics need no second look.
_WITHIN_THE_FRAME = frozenset(
    ("nop", "const", "ldc", "load", "store", "shuffle", "arithmetic", "iinc", "convert", "compare", "branch", "goto",
     "switch", "arraylength", "checkcast", "instanceof")
)  # fmt: skip


class Recording:
    def __init__(self, selection: Selection, sources: Sources) -> None:
        self.values, self.methods, self.printed = Values(), Methods(sources), Printed()
        self.objects = Objects(self.values, selection)
        self.classes = Classes(self.objects)
        self.steps: list[dict[str, Any]] = []
        self.tracks: dict[int, Track] = {}  # those that are in the state, or are about to be
        self.pending: list[Happening] = []  # of threads that are in no watched method
        self.is_stale = True  # whether the heap or a class may have changed
        self.packed_bytes = 0  # about what the steps' changes will take in a page
        self._packer = zlib.compressobj()
        self._moved: dict[int, Track] = {}
        self._shared: State = {"classes": {}, "objects": {}}
        self._seen_from: object = None

    def note_move(self, track: Track) -> None:
        """Its frames have changed."""
        self.tracks[track.number] = self._moved[track.number] = track

    def add_step(self, track: Track) -> None:
        """Its innermost frame is about to run an instruction."""
        step = self.position(track)
        self.steps.append(step)
        self.packed_bytes += len(self._packer.compress(json.dumps(step["changes"], separators=(",", ":")).encode()))
        track.events = step["events"] = []
        self.is_stale = track.open[-1].site.opcode.family not in _WITHIN_THE_FRAME

    def position(self, track: Track | None) -> dict[str, Any]:
        """Where that thread is, and all that has changed since the last step."""
        position: dict[str, Any] = {}
        if track:
            frame = track.open[-1]
            position = {"thread": track.number, "depth": frame.depth, "method": frame.method.number}
            position |= {"offset": frame.here.offset, "line": frame.site.line}
        leading = [self.pending, *(each.pending for each in self.tracks.values() if each is track or not track)]
        position["changes"] = {**self._changes_of_threads(), **self._changes_of_heap(track)}
        if output := self.printed.take():
            position["output"] = output
        if any(leading):
            position["events_before"] = [each for happenings in leading for each in happenings]
            for happenings in leading:
                happenings.clear()
        return position

    def _changes_of_threads(self) -> State:
        changes = {}
        for number, track in self._moved.items():
            if (own := track.take_changes()) != {}:
                changes[str(number)] = own
            if not track.open:
                del self.tracks[number]
        self._moved.clear()
        return {"threads": changes} if changes else {}

    def _changes_of_heap(self, track: Track | None) -> State:
        seen_from = track and (track.number, track.open[-1].depth, track.open[-1].numbers)
        if track and not self.is_stale and seen_from == self._seen_from:
            return {}
        self._seen_from = seen_from
        statics: list[JavaObject] = []
        classes = self.classes.described(statics)
        tracks = dict.fromkeys([*islice(self.tracks.values(), _THREADS_WITH_OBJECTS), *filter(None, [track])])
        roots = [each for one in tracks for each in one.roots(is_running=one is track)]
        variables, operands = (track.open[-1].in_variables(), track.open[-1].on_the_stack()) if track else ([], [])
        now = {"classes": classes, "objects": self.objects.reached(roots + statics, variables, operands)}
        changes, self._shared = changes_between(self._shared, now), now
        return changes

    def data(self, end: dict[str, Any]) -> dict[str, Any]:
        for step in self.steps:
            if not step["events"]:
                del step["events"]
        return {
            "sources": self.methods.sources,
            "methods": self.methods.described,
            "object_types": self.values.types,
            "steps": self.steps,
            "end": end,
        }

    def notes(self) -> list[str]:
        notes = list(self.methods.notes.values())
        if self.printed.left_out:
            notes.append(f"The recording leaves out {self.printed.left_out:,} bytes of the program's output.")
        if self.classes.has_left_some_out:
            notes.append("The program has many classes. The later ones are shown only once a step uses them.")
        return notes
