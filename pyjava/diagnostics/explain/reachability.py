"""The shortest chain of strong references from a root to an object, in Java's terms."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from pyjava.vm.classfile.descriptors import source_name
from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.heap.strings import text_of
from pyjava.vm.host.frames import AllStacks
from pyjava.vm.host.variables import variables_of
from pyjava.vm.threads.frames import describe_frame, walk_stack

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.machine import Machine

# What is referred to, and the words for that reference with their arguments, which are put together only if needed.
Edge = tuple[Any, str, tuple[Any, ...]]


def chains_to(vm: Machine, targets: list[Any], further_roots: Iterable[Edge]) -> dict[Any, list[str]]:
    """For each target that is reachable."""
    wanted = set(targets)
    reached: dict[JavaObject, tuple[JavaObject | None, str, tuple[Any, ...]]] = {}
    pending: deque[JavaObject] = deque()

    def reach(source: JavaObject | None, edges: Iterable[Edge]) -> None:
        for target, words, arguments in edges:
            if isinstance(target, JavaObject) and target not in reached:
                reached[target] = source, words, arguments
                wanted.discard(target)
                pending.append(target)

    reach(None, _roots(vm))
    reach(None, further_roots)
    while pending and wanted:
        reach(source := pending.popleft(), _edges(source))

    def chain(target: JavaObject | None) -> list[str]:
        steps = []
        while target is not None:
            source, words, arguments = reached[target]
            steps.append(f"{words.format(*arguments)}: {_describe(target)}")
            target = source
        return steps[::-1]

    return {each: chain(each) for each in targets if each in reached}


def _describe(target: JavaObject) -> str:
    klass = target.vm_class
    return f"class {target.vm_peer.java_name}" if klass.name == "java/lang/Class" else source_name(klass.descriptor)


def _roots(vm: Machine) -> Iterator[Edge]:
    variables: list[Edge] = []
    with AllStacks() as tops:
        for thread in vm.threads.all():
            name = text_of(thread.object.name) if thread.object else ""
            variables.append((thread.object, 'the thread "{}"', (name,)))
            for frame, python_frame in walk_stack(tops.get(thread.ident), thread.ident):
                place = describe_frame(frame), name
                variables.append((frame[0].method.owner.mirror, '{} is running in the thread "{}"', place))
                held = list(variables_of(python_frame).values()) if python_frame else []
                variables += [(each, 'a variable of {} in the thread "{}"', place) for each in held]
    permanent = [klass for klass in vm.classes.loaded() if klass.loader.is_builtin and not klass.is_hidden]
    for klass in permanent:
        yield from _static_fields(klass)
    yield from variables
    yield from ((klass.mirror, "a class that is never unloaded", ()) for klass in permanent)


def _static_fields(klass: JavaClass) -> Iterator[Edge]:
    for field in list(klass.fields.values()):
        if field.is_static:
            yield field.value, "the static field {}.{}", (klass.java_name, field.name)


def _edges(source: JavaObject) -> Iterator[Edge]:
    klass = source.vm_class
    if klass.component and not klass.component.is_primitive:
        yield from ((each, "its element {}", (index,)) for index, each in enumerate(getattr(source, "data", ())))
    for field in klass.layout:
        is_weak = field.owner.name == "java/lang/ref/Reference" and field.name in ("referent", "discovered")
        if not is_weak:
            yield getattr(source, field.slot, None), "its field {}", (field.name,)
        elif field.name == "referent" and any(each.name == "java/lang/ref/SoftReference" for each in klass.supertypes):
            yield source.referent, "its soft referent, until memory runs short", ()
    yield klass.element.mirror, "its class", ()
    if klass.name == "java/lang/Class":
        mirrored = source.vm_peer
        yield from _static_fields(mirrored)
        yield from ((each.mirror, "its supertype", ()) for each in mirrored.supertypes)
    elif klass.name == "java/lang/Throwable" or hasattr(source, "backtrace"):
        frames: Any = getattr(source.backtrace, "vm_peer", None) or ([],)
        yield from ((body.method.owner.mirror, "its stack trace", ()) for body, _ in frames[0])
