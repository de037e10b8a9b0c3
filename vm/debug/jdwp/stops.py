"""Where the requests need the stepper to stop, and which intrinsics must step aside for them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pyjava.vm.classfile.bytecode import Instruction, decode
from pyjava.vm.debug.jdwp.constants import EventKind
from pyjava.vm.debug.jdwp.locations import is_declared, is_obsolete
from pyjava.vm.debug.watcher import ENTRY
from pyjava.vm.debug.watches import watch_of

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method
    from pyjava.vm.debug.jdwp.requests import Request, Requests
    from pyjava.vm.execution.bodies import Body

FIELD_EVENTS = {
    "getfield": EventKind.FIELD_ACCESS,
    "getstatic": EventKind.FIELD_ACCESS,
    "putfield": EventKind.FIELD_MODIFICATION,
    "putstatic": EventKind.FIELD_MODIFICATION,
}
EXITS = (EventKind.METHOD_EXIT, EventKind.METHOD_EXIT_WITH_RETURN_VALUE)
_WATCHES = (EventKind.FIELD_ACCESS, EventKind.FIELD_MODIFICATION)
KINDS_WITH_STOPS = frozenset((EventKind.BREAKPOINT, EventKind.SINGLE_STEP, EventKind.METHOD_ENTRY, *EXITS, *_WATCHES))
_NONE = frozenset[int]()


class Plan:
    """For the requests as they are now."""

    def __init__(self, requests: Requests) -> None:
        stepping = requests.of(EventKind.SINGLE_STEP)
        self._steps = [each.step for each in stepping if each.step]
        self._entries = requests.of(EventKind.METHOD_ENTRY)
        self._exits = [each for kind in EXITS for each in requests.of(kind)]
        self._watches = [each for kind in _WATCHES for each in requests.of(kind)]
        self._watched_names = {(each.kind, *each.field[1:]) for each in self._watches if each.field}
        self._in_every_call = [
            *self._entries,
            *self._exits,
            *[each for each in stepping if each.step and each.step.goes_into],
        ]
        self._breakpoints: dict[int, list[Request]] = {}  # by the method's address, so that its class can be unloaded
        for request in requests.of(EventKind.BREAKPOINT):
            if request.place:
                self._breakpoints.setdefault(id(request.place[0]()), []).append(request)

    def stops_in(self, body: Body) -> frozenset[int]:
        """Each step asks this of every method that has run, so it is quick to find nothing."""
        method, klass, stops = body.method, body.method.owner, _NONE
        if id(method) in self._breakpoints and not is_obsolete(body):
            stops = frozenset(self._breakpoints_in(method))
        for step in self._steps:
            stops |= step.stops_in(body)
        if self._entries and any(each.classes.admits(klass) for each in self._entries):
            stops |= {ENTRY, 0}
        if self._exits and any(each.classes.admits(klass) for each in self._exits):
            stops |= {at for at, opcode, _ in watch_of(body).instructions.values() if opcode.family == "return"}
        if self._watches:
            stops |= set(self._watched(watch_of(body).instructions.values(), body.pool))
        return stops if stops and is_declared(method) else _NONE

    def _breakpoints_in(self, method: Method) -> list[int]:
        places = [each.place for each in self._breakpoints.get(id(method), ()) if each.place]
        return [offset for wanted, offset in places if wanted() is method]

    def _watched(self, instructions: Iterable[Instruction], pool: ConstantPool) -> Iterator[int]:
        """Their offsets. A field is told by its name alone, since resolving the reference might load a class."""
        for offset, opcode, operand in instructions:
            if (kind := FIELD_EVENTS.get(opcode.name)) and (kind, *pool.entries[operand][2:]) in self._watched_names:
                yield offset

    def claims(self, method: Method) -> bool:
        """Every method is guarded. So a claim is only for the sake of its intrinsic, and those of its callers."""
        klass = method.owner
        if klass.loader.object is not None:
            return False
        if self._breakpoints_in(method):
            return True
        code = method.code if self._has_watched_field(klass) else None
        if code and list(self._watched(decode(code.bytecode), method.pool)):
            return True
        return self._wants_calls(klass) and klass.vm.execution.natives.lists(method)

    def _has_watched_field(self, klass: JavaClass) -> bool:
        return any(each.field and each.field[0]() in klass.supertypes for each in self._watches)

    def _wants_calls(self, klass: JavaClass) -> bool:
        return any(each.classes.admits(klass) for each in self._in_every_call)

    def claimed_among(self, classes: list[JavaClass]) -> set[Method]:
        places = [each.place for requests in self._breakpoints.values() for each in requests if each.place]
        methods = [method for wanted, _ in places if (method := wanted())]
        for klass in classes if self._watches or self._in_every_call else ():
            if self._has_watched_field(klass) or self._wants_calls(klass):
                methods += klass.methods.values()
        return set(filter(self.claims, methods))
