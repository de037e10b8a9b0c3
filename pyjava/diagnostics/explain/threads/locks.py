"""Who waits for whom, and names that tell the locks apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.names import is_of_the_library
from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.heap.strings import text_of
from pyjava.vm.host.collector import instances_of
from pyjava.vm.threads.inspection import Stack, Wait, blocker_of, waits_of

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine
    from pyjava.vm.threads.java_thread import JavaThread

_WRITE_LOCK = "java/util/concurrent/locks/ReentrantReadWriteLock$WriteLock"


def name_of(thread: JavaThread) -> str:
    thread_object: Any = thread.object
    return text_of(thread_object.name) or f"#{thread_object.tid}"


def lasting_waits(vm: Machine, stacks: dict[JavaThread, Stack]) -> dict[JavaThread, Wait]:
    """Threads run on meanwhile, so one look could join waits that never overlapped into a cycle."""
    first, second = (dict(_waits_without_owner(stacks)) | waits_of(vm) for _ in range(2))
    return {each: wait for each, wait in first.items() if second.get(each) == wait and each in stacks}


def _waits_without_owner(stacks: dict[JavaThread, Stack]) -> Iterator[tuple[JavaThread, Wait]]:
    """A join, and a wait for a write lock that a reader holds. HotSpot looks for neither."""
    threads: dict[Any, JavaThread] = {each.object: each for each in stacks}
    for thread, stack in stacks.items():
        blocker: Any = blocker_of(thread)
        called = {(body.method.owner.name, body.method.name) for body, _ in _library_frames(stack)}
        reader = threads.get(getattr(blocker, "firstReader", None))  # the lock keeps no list of the others
        if blocker in threads and ("java/lang/Thread", "join") in called:
            yield thread, Wait(f'the end of the thread "{name_of(threads[blocker])}"', threads[blocker])
        elif reader and any(owner == _WRITE_LOCK for owner, _ in called):
            yield thread, Wait(f"a {blocker.vm_class.java_name}", reader)


def _library_frames(stack: Stack) -> list[Any]:
    return stack.frames[: first_own_frame(stack)]


def first_own_frame(stack: Stack) -> int:
    """The depth of the innermost frame that is not the class library's, or the height of the stack."""
    own = (depth for depth, (body, _) in enumerate(stack.frames) if not is_of_the_library(body.method.owner))
    return next(own, len(stack.frames))


def suffixes_of(locks: Iterable[JavaObject]) -> dict[JavaObject, str]:
    """A number for each lock whose class alone does not tell it from another."""
    distinct = list(dict.fromkeys(locks))
    totals, counted = Counter(each.vm_class.name for each in distinct), Counter[str]()
    suffixes = {}
    for lock in distinct:
        counted[name := lock.vm_class.name] += 1
        suffixes[lock] = f" #{counted[name]}" * (totals[name] > 1)
    return suffixes


def fields_holding(vm: Machine, locks: set[JavaObject]) -> dict[JavaObject, str]:
    """The program's own name for each lock: a field that refers to it, or to the `Lock` around it."""
    names: dict[JavaObject, str] = {}
    for value, kind, field in _own_references(vm) if locks else ():
        if isinstance(value, JavaObject):
            inner = getattr(value, "sync", None)
            for lock in locks & {value, inner if isinstance(inner, JavaObject) else value}:
                names.setdefault(lock, f"the {kind} {field.owner.java_name}.{field.name}")
    return names


def _own_references(vm: Machine) -> Iterator[tuple[Any, str, Any]]:
    classes = [each for each in vm.classes.loaded() if not is_of_the_library(each) and not each.is_hidden]
    for klass in classes:
        yield from ((each.value, "static field", each) for each in list(klass.fields.values()) if each.is_static)
    for holder in instances_of({each.python_type for each in classes if each.python_type and not each.component}):
        named = (each for each in holder.vm_class.layout if not (is_of_the_library(each.owner) or "$" in each.name))
        yield from ((getattr(holder, each.slot, None), "field", each) for each in named)
