"""The commands, a module for each of the specification's sets, and the answering of one."""

from __future__ import annotations

from pyjava.vm.debug.jdwp.commands import (  # noqa: F401 (they declare their commands)
    array_reference,
    class_type,
    event_request,
    heap_search,
    method,
    object_reference,
    redefinition,
    reference_type,
    small_sets,
    stack_frame,
    thread_reference,
    virtual_machine,
)
from pyjava.vm.debug.jdwp.commands.table import COMMANDS
from pyjava.vm.debug.jdwp.connection import Packet
from pyjava.vm.debug.jdwp.constants import Error, Refusal, require
from pyjava.vm.debug.jdwp.encoding import encode
from pyjava.vm.debug.jdwp.invocation import Invocation
from pyjava.vm.debug.jdwp.reader import Reader
from pyjava.vm.debug.jdwp.session import Session
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.tools.console import warn


def answer(session: Session, packet: Packet) -> None:
    error, data = Error.NONE, b""
    try:
        require(packet.command in COMMANDS, Error.NOT_IMPLEMENTED)
        session.suspension.settle()
        result = COMMANDS[packet.command](session, Reader(packet.data, session.ids))
        if isinstance(result, Invocation):
            return result.start(packet.id)
        data = encode(session.ids, result)
    except Refusal as refusal:
        error = refusal.error
    except Thrown as thrown:
        error = Error.OUT_OF_MEMORY if thrown.is_a("java/lang/OutOfMemoryError") else Error.INTERNAL
    except MemoryError:
        error = Error.OUT_OF_MEMORY
    except Exception as fault:  # the program is not to end for a fault in watching it
        warn(session.vm, f"JDWP command {packet.command} failed: {type(fault).__name__}: {fault}")
        error = Error.INTERNAL
    session.connection.reply(packet.id, error, data)
