"""A Python error that strikes a thread from outside, such as KeyboardInterrupt. Java code sees it once, as an Error."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from pyjava.vm.execution.bodies import JavaFrame
from pyjava.vm.execution.functions import resumed
from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.host.frames import PythonFrame, is_running, unwound_by
from pyjava.vm.host.variables import variables_of
from pyjava.vm.ir.builder import build_graph
from pyjava.vm.ir.entries import entered_at, numbered_blocks
from pyjava.vm.ir.variables import CAUGHT
from pyjava.vm.threads.frames import java_frame_at

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


def throwable_for_interruption(vm: Machine, error: BaseException) -> JavaObject:
    """Java code that still runs at a second interruption has swallowed the first, and gets no further chance."""
    thread = vm.threads.current()
    if thread.interruption:
        raise error
    thread.interruption = error
    with vm.stack.extended():
        throwable = vm.exceptions.new("java/lang/Error", f"stopped from Python by {type(error).__name__}").throwable
    for frame, line in unwound_by(error):
        if found := java_frame_at(frame, line):
            if not is_running(frame):
                _run_missed_handlers(frame, found, throwable)
            break
    return throwable


def _run_missed_handlers(frame: PythonFrame, found: JavaFrame, throwable: JavaObject) -> None:
    """No `try` of the translation covers the gap between two turns of a loop, or the VM's work in that gap."""
    body, offset = found
    if not body.offsets or not (code := body.java_code):
        return

    def handlers_at(place: int) -> list[object]:
        return [handler for handler in code.handlers if handler[0] <= place < handler[1]]

    graph = build_graph(body.pool.file, body.index)
    numbered_blocks(graph)
    landings = (block.landing for at, block in graph.blocks.items() if handlers_at(at) == handlers_at(offset))
    if landing := next(filter(None, landings), None):
        variables, (_, names) = {**variables_of(frame), CAUGHT: throwable}, entered_at(graph, landing.number)
        if variables.keys() >= set(names):
            with suppress(Exception):  # however they end, the frame's caller gets the Error
                resumed(body, landing.number)([variables[name] for name in names])
