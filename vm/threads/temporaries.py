"""Dropping the references that translated code still holds after Java has popped them from its operand stack."""

from __future__ import annotations

import ctypes
import gc
import sys
from collections.abc import Iterable
from types import FrameType
from typing import TYPE_CHECKING

from pyjava.vm.host.raw_memory import POINTERS
from pyjava.vm.threads.frames import AllStacks, java_frame_at

if TYPE_CHECKING:
    from pyjava.vm.execution.bodies import Body
    from pyjava.vm.machine import Machine

_TEMPORARY_REFERENCES = ("ta", "sa")


def clear_dead_temporaries(vm: Machine) -> None:
    with AllStacks() as tops:
        for innermost in tops.values():
            _clear_on_stack(vm, innermost)


def _clear_on_stack(vm: Machine, frame: FrameType | None) -> None:
    is_calling = False  # only a frame that has called Java is known to stand exactly at its offset
    while frame:
        line = frame.f_lineno
        found = java_frame_at(frame, line)
        if found and is_calling and found[0].offsets and found[0].method.owner.vm is vm:
            held = [name for name in frame.f_code.co_varnames if name.startswith(_TEMPORARY_REFERENCES)]
            if held and (dead := _dead_among(held, *found)):
                clear_variables(frame, dead, line)
        is_calling = is_calling or found is not None
        frame = frame.f_back


def clear_variables(frame: FrameType, names: Iterable[str], line: int | None = None) -> None:
    """Set variables of a running frame to null, unless it has moved on from `line`."""
    nulls = dict.fromkeys(names)
    if sys.version_info >= (3, 13):
        if line is None or frame.f_lineno == line:
            variables = frame.f_locals
            variables |= nulls
            _release_overwritten(frame)
    elif line is None or frame.f_lineno == line:
        # No call lies between taking the snapshot and writing it back, so no other thread can run meanwhile.
        snapshot = frame.f_locals
        snapshot |= nulls
        _write_back(frame, 0)
        snapshot.clear()


def _release_overwritten(frame: FrameType) -> None:
    """Python 3.14 keeps the old values in a tuple, in case a callee has borrowed one. None borrows a dead variable."""
    for kept in gc.get_referents(frame) if sys.version_info >= (3, 14) else ():
        first, address = id(frame) // POINTERS.itemsize, id(kept)
        for slot in range(first, first + FrameType.__basicsize__ // POINTERS.itemsize) if type(kept) is tuple else ():
            if POINTERS[slot] == address:
                POINTERS[slot] = 0
                _release(kept)


def _dead_among(names: list[str], body: Body, offset: int) -> set[str]:
    if offset not in body.live_variables:
        body.live_variables[offset] = _live_at(body, offset)
    live = body.live_variables[offset]
    return set() if live is None else set(names) - live


def _live_at(body: Body, offset: int) -> set[str] | None:
    from pyjava.vm.ir.builder import build_graph
    from pyjava.vm.ir.flow import live_before_each, live_variables, reverse_postorder

    blocks = reverse_postorder(build_graph(body.pool.file, body.index).entry)
    live = live_variables(blocks)
    for block in blocks:
        for statement, before in zip((*block.statements, block.exit), live_before_each(block, live), strict=True):
            if any(node.op == "call" and node.offset == offset for node in statement.walk()):
                return before
    return None


_release = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("Py_DecRef", ctypes.pythonapi))
if sys.version_info < (3, 13):
    _write_back = ctypes.PYFUNCTYPE(None, ctypes.py_object, ctypes.c_int)(("PyFrame_LocalsToFast", ctypes.pythonapi))
