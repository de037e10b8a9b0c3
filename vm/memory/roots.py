"""Where the search for live objects starts: the references that are not in the heap."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.host.frames import AllStacks, PythonFrame, java_positions
from pyjava.vm.host.variables import variables_of
from pyjava.vm.ir.names import IN_MACHINE_CODE
from pyjava.vm.memory.edges import java_objects_in, static_references
from pyjava.vm.threads.frames import walk_stack
from pyjava.vm.threads.temporaries import clear_dead_temporaries

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread

# The kinds of root, each with what its `detail` is.
STATIC = "static"  # the Field, of a class that is never unloaded
THREAD = "thread"  # a live thread's Thread
FRAME = "frame"  # the name of the variable (see `ir.variables`), or None for an argument of machine code
RUNNING_CLASS = "running class"  # the mirror of a class with a method on the stack
OPERAND = "operand"  # held by machine code or an operand stack. Only `graph` finds these, and their frame is a guess.
MONITOR = "monitor"  # one that a thread waits for, or has entered through JNI
JNI_LOCAL, JNI_GLOBAL = "JNI local", "JNI global"
PERMANENT_CLASS = "permanent class"  # the mirror of a class that is never unloaded
VM = "VM"  # the name of the table
HOST = "host"  # the program that embeds the VM holds it


class Root(NamedTuple):
    target: JavaObject
    kind: str
    detail: Any = None
    thread: JavaThread | None = None
    frame: JavaFrame | None = None
    depth: int = -1  # of that frame, from the innermost. Hidden frames count.


def is_permanent(klass: JavaClass) -> bool:
    return klass.loader.is_builtin and not klass.element.is_hidden


def declared_roots(vm: Machine) -> list[Root]:
    """All but the OPERAND ones, the more lasting first. An object may be the target of several."""
    clear_dead_temporaries(vm)  # as a collection would
    threads = vm.threads.all()
    with AllStacks() as tops:
        variables = [root for each in threads for root in _roots_on_stack(each, tops.get(each.ident))]
    permanent = [each for each in vm.classes.loaded() if is_permanent(each)]
    found = [Root(each.target, STATIC, each.detail) for klass in permanent for each in static_references(klass)]
    found += [root for thread in threads for root in _roots_of_thread(thread)]
    found += variables
    for part in vm.states():
        if hasattr(part, "global_references"):
            found += [Root(each, JNI_GLOBAL) for each in part.global_references()]
    permanent += vm.classes.primitives.values()
    found += [Root(mirror, PERMANENT_CLASS) for each in permanent if (mirror := getattr(each, "mirror", None))]
    found += [Root(each, VM, name) for name, table in _tables(vm) for each in java_objects_in(table)]
    found += [Root(each, HOST) for part in vm.states() if hasattr(part, "held_by_host") for each in part.held_by_host()]
    return [root for root in found if isinstance(root.target, JavaObject)]


def _roots_of_thread(thread: JavaThread) -> Iterator[Root]:
    native = thread.environment
    held: dict[str, list[Any]] = {
        THREAD: [thread.object],
        MONITOR: [thread.entering, thread.waiting_on, *(native.locked if native else ())],
        JNI_LOCAL: [*native.held, native.pending] if native else [],
    }
    yield from (Root(each, kind, None, thread) for kind, targets in held.items() for each in targets)
    if cache := thread.scoped_value_cache:
        yield Root(cache, VM, "scoped values", thread)


def _roots_on_stack(thread: JavaThread, top: PythonFrame | None) -> Iterator[Root]:
    """Outermost first, since those frames last the longest."""
    frames = list(walk_stack(top, thread.ident))
    entries = [(body.method, each) for (body, offset), each in java_positions(top) if offset == IN_MACHINE_CODE]
    running = set()
    for depth, (frame, python_frame) in reversed(list(enumerate(frames))):
        if (owner := frame[0].method.owner) not in running:
            running.add(owner)
            yield Root(owner.mirror, RUNNING_CLASS, None, thread, frame, depth)
        if python_frame:
            for name, value in variables_of(python_frame).items():
                held = () if value is None or isinstance(value, int | float) else java_objects_in(value)
                yield from (Root(each, FRAME, name, thread, frame, depth) for each in held)
        elif entries and entries[-1][0] is frame[0].method:  # tier 1 has called machine code here
            arguments = java_objects_in(list(variables_of(entries.pop()[1]).values()))
            yield from (Root(each, FRAME, None, thread, frame, depth) for each in arguments)


def machine_words(vm: Machine) -> dict[int, tuple[JavaThread, JavaFrame, int]]:
    """Each word in the frames of machine code, with the thread, frame and depth that most likely own it."""
    places = {}
    if compiler := vm.execution.compiler:
        for thread in vm.threads.all():
            if parts := compiler.words_of(thread.ident):
                with AllStacks() as tops:
                    stack = walk_stack(tops.get(thread.ident), thread.ident)
                    depths = {frame: depth for depth, (frame, _) in enumerate(stack)}
                for (*_, frame), words in parts:
                    places.update(dict.fromkeys(array("Q", words), (thread, frame, depths.get(frame, -1))))
    return places


def _tables(vm: Machine) -> Iterator[tuple[str, object]]:
    """The interned strings are not among them: that table is weak."""
    yield "thread groups", [getattr(vm.threads, name, None) for name in ("system_group", "main_group")]
    yield "prepared errors", getattr(vm.memory, "prepared_error", None)
    yield "pending references", vars(vm.heap.pending)
    with vm.classes.lock:
        loaders = [each for each in vm.classes.loaders if each.is_builtin]
    yield "hidden classes", [each.strong_hidden for each in loaders]
    yield "modules", [{module.java_object for module in list(each.packages.values())} for each in loaders]
    for part in vm.states():
        yield type(part).__name__, [getattr(part, "__dict__", None), dict(part) if isinstance(part, dict) else None]
