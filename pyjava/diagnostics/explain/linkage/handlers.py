"""Who catches a throwable: the search of JVMS 2.10, made on the stack at the moment when the throwable is created.

It reads exception tables and bytecode alone, so it is the same for both tiers, and neither has to report a catch.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from pyjava.diagnostics.explain.names import is_of_the_library, source_of
from pyjava.vm.classfile.bytecode import decode
from pyjava.vm.classfile.model import ACC_NATIVE, Code, unpack_attributes
from pyjava.vm.threads.frames import describe_frame

if TYPE_CHECKING:
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.heap.objects import JavaObject

Position = tuple[str, str, int]  # a class's name, a method's signature and an offset
_CALLS = ("static", "virtual", "interface")  # other than of a constructor


class Handler(NamedTuple):
    depth: int  # of its frame
    place: str
    source: str
    is_librarys: bool
    may_throw_it_on: bool
    code: frozenset[Position]  # the instructions that run only after it has caught something


class _Flow(NamedTuple):
    """Where the paths from one instruction lead."""

    reached: frozenset[int]
    rethrows: frozenset[int]  # the offsets of each `athrow` that may throw what was on top of the stack at the start
    ends: frozenset[str]  # "rethrow", "athrow", "areturn", "return" and the like, or "loop"


def position_of(frame: JavaFrame) -> Position:
    return frame[0].method.owner.name, frame[0].method.signature, frame[1]


def handlers_for(throwable: JavaObject, frames: Sequence[JavaFrame], first: int = 0) -> Iterator[Handler]:
    """From that depth outwards, up to one that never throws it on. One that always does, as `finally`, is left out."""
    types = {each.name for each in throwable.vm_supertypes}
    for depth in range(first, len(frames)):
        body, offset = frames[depth]
        owner, code = body.method.owner, _code(body.packed)
        if code is None:
            if depth and not is_of_the_library(owner):  # C code may clear it
                yield Handler(depth, describe_frame((body, 0)), source_of(owner), False, True, frozenset())
            continue
        passed: set[int] = set()
        while (start := _handler_at(code, body.pool.entries, offset, types)) is not None and start not in passed:
            passed.add(start)
            flow = _flow(body.packed, start)
            if flow.ends != {"rethrow"}:
                own = flow.reached - _flow(body.packed, offset).reached
                flow = _flow(body.packed, start, into_handlers=True)  # it may be kept, and thrown if a second try fails
                positions = frozenset(position_of((body, each)) for each in own)
                place, source = describe_frame((body, start)), source_of(owner)
                yield Handler(depth, place, source, is_of_the_library(owner), bool(flow.rethrows), positions)
                if not flow.rethrows:
                    return
            offset = max(flow.rethrows)


def depth_of_thrower(throwable: JavaObject, frames: Sequence[JavaFrame]) -> int | None:
    """Which frame throws what has just been made. None if it may be kept or logged instead."""
    if not frames or not _is_making(frames[0], throwable):
        return 0  # the VM made it
    for depth, (body, offset) in enumerate(frames):
        ends = _flow(body.packed, offset).ends if _code(body.packed) else frozenset()
        if ends and ends <= {"athrow", "rethrow"}:
            return depth
        if not ends or not ends <= {"areturn", "athrow", "rethrow"}:
            break
    return None


def _is_making(frame: JavaFrame, throwable: JavaObject) -> bool:
    body, offset = frame
    code = None if body.method.flags & ACC_NATIVE else _code(body.packed)
    if code is None:
        return False
    opcode, index, _ = _instructions(body.packed)[offset]
    if opcode.name not in ("invokespecial", "invokevirtual"):
        return False
    _, owner, name, _ = body.pool.entries[index]
    return bool(name == "initCause" or (name, body.pool.entries[owner][1]) == ("<init>", throwable.vm_class.name))


def _handler_at(code: Code, pool: Sequence[Any], offset: int, types: set[str]) -> int | None:
    for start, end, handler, caught in code.handlers:
        if start <= offset < end and (not caught or pool[caught][1] in types):
            return handler
    return None


# These are keyed by a method's bytes, and so keep no class alive.


@lru_cache(maxsize=4096)
def _code(packed: bytes) -> Code | None:
    code = unpack_attributes(packed).get("Code")
    return Code(*code) if code else None


@lru_cache(maxsize=256)
def _instructions(packed: bytes) -> dict[int, tuple[Any, Any, int | None]]:
    """By offset: the opcode, the operand and the next offset."""
    code = _code(packed)
    listed: list[Any] = [*decode(code.bytecode if code else b""), (None,)]
    return {offset: (opcode, operand, after[0]) for (offset, opcode, operand), after in pairwise(listed)}


@lru_cache(maxsize=1024)
def _flow(packed: bytes, start: int, into_handlers: bool = False) -> _Flow:
    """Follows the value on top of the stack into variables and back, as far as compilers move a caught throwable."""
    instructions, code = _instructions(packed), _code(packed)
    handlers = code.handlers if code and into_handlers else ()
    holders_at: dict[int, frozenset[int]] = {}
    pending: list[tuple[int, int, frozenset[int]]] = [(start, 1, frozenset())]
    rethrows, ends = set(), set()
    while pending:
        offset, copies_on_top, holders = pending.pop()
        if offset not in instructions or (offset in holders_at and holders <= holders_at[offset] and not copies_on_top):
            continue
        holders = holders_at[offset] = holders | holders_at.get(offset, frozenset())
        opcode, operand, following = instructions[offset]
        pending += [(handler, 0, holders) for first, end, handler, _ in handlers if first <= offset < end]
        if opcode.name == "athrow" and copies_on_top:
            rethrows.add(offset)
            ends.add("rethrow")
        elif opcode.name == "athrow" or opcode.family == "return":
            ends.add(opcode.name)
        else:
            if opcode.implied in _CALLS and following and instructions[following][0].name == "athrow":
                rethrows.add(following)  # as in `throw handled(failure)`
            copies_on_top, holders = _moved(opcode, operand, copies_on_top, holders)
            for target in _targets(opcode, operand, following):
                if target <= start <= offset:
                    ends.add("loop")
                pending.append((target, copies_on_top, holders))
    return _Flow(frozenset(holders_at), frozenset(rethrows), frozenset(ends))


def _moved(opcode: Any, operand: Any, copies_on_top: int, holders: frozenset[int]) -> tuple[int, frozenset[int]]:
    if opcode.family == "store":
        return (copies_on_top - 1, holders | {operand}) if copies_on_top else (0, holders - {operand})
    if opcode.family == "load" and operand in holders:
        return copies_on_top + 1, holders
    if opcode.name == "dup" and copies_on_top:
        return copies_on_top + 1, holders
    return copies_on_top * (opcode.name == "checkcast"), holders


def _targets(opcode: Any, operand: Any, following: int | None) -> Iterable[int]:
    if opcode.family == "switch":
        return operand[0], *(target for _, target in operand[1])
    jumps = [operand] if opcode.family in ("branch", "goto") else []  # a subroutine is taken to return
    return jumps if opcode.family == "goto" or following is None else [*jumps, following]
