"""The modifiers of a request. Each reads its own data, and adds a test that an occurrence must pass."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING
from weakref import ref

from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.classfile.bytecode import decode
from pyjava.vm.debug.jdwp.constants import STEP_DEPTHS, STEP_SIZES, Error, EventKind, Refusal, require
from pyjava.vm.debug.jdwp.occurrences import Occurrence, receiver_of
from pyjava.vm.debug.jdwp.steps import Step

if TYPE_CHECKING:
    from pyjava.vm.debug.jdwp.reader import Reader
    from pyjava.vm.debug.jdwp.requests import Request
    from pyjava.vm.debug.jdwp.session import Session

Modifier = Callable[["Session", "Request", "Reader"], None]

_ALL = frozenset(EventKind)
_OF_THREADS = {EventKind.THREAD_START, EventKind.THREAD_DEATH}
_OF_FIELDS = {EventKind.FIELD_ACCESS, EventKind.FIELD_MODIFICATION}
_OF_CLASSES = {EventKind.CLASS_PREPARE, EventKind.CLASS_UNLOAD}
_AT_ANY_PLACE = {EventKind.BREAKPOINT, EventKind.SINGLE_STEP, EventKind.EXCEPTION, *_OF_FIELDS}

_MODIFIERS: dict[int, tuple[Modifier, Collection[EventKind]]] = {}


def read_modifier(session: Session, request: Request, reader: Reader) -> None:
    read, kinds = _MODIFIERS.get(reader.byte(), (None, ()))
    if not read or request.kind not in kinds:
        raise Refusal(Error.ILLEGAL_ARGUMENT)
    read(session, request, reader)


def _modifier(number: int, kinds: Collection[EventKind]) -> Callable[[Modifier], Modifier]:
    return lambda read: _MODIFIERS.setdefault(number, (read, kinds))[0]


def _matcher(pattern: str) -> Callable[[str], bool]:
    """A pattern is exact, or has a `*` at one end."""
    if pattern.startswith("*"):
        return lambda name: name.endswith(pattern[1:])
    return (lambda name: name.startswith(pattern[:-1])) if pattern.endswith("*") else pattern.__eq__


def _test_classes(request: Request, test: Callable[[JavaClass], bool]) -> None:
    """What a later modifier refuses still uses up a count."""
    if not request.is_counted:
        request.classes.tests.append(test)


def _test_names(request: Request, test: Callable[[str], bool]) -> None:
    request.tests.append(lambda occurrence: test(occurrence.class_name))
    _test_classes(request, lambda klass: test(klass.java_name))


@_modifier(1, _ALL)
def count(session: Session, request: Request, reader: Reader) -> None:
    left = reader.integer()
    require(left > 0, Error.INVALID_COUNT)

    def is_due(_: Occurrence) -> bool:
        nonlocal left
        left -= 1
        request.has_expired |= left == 0
        return left == 0

    request.tests.append(is_due)
    request.is_counted = True


@_modifier(2, _ALL)
def conditional(session: Session, request: Request, reader: Reader) -> None:
    """The specification reserves it for the future."""
    raise Refusal(Error.NOT_IMPLEMENTED)


@_modifier(3, _ALL - {EventKind.CLASS_UNLOAD})
def thread_only(session: Session, request: Request, reader: Reader) -> None:
    ids = session.ids
    wanted = ids.known(reader.thread())
    request.tests.append(lambda it: bool(it.thread and it.thread.object and ids.known(it.thread.object) == wanted))


@_modifier(4, _ALL - _OF_THREADS - {EventKind.CLASS_UNLOAD})
def class_only(session: Session, request: Request, reader: Reader) -> None:
    wanted = ref(reader.type())
    request.tests.append(lambda it: bool(it.klass and wanted() in it.klass.supertypes))
    _test_classes(request, lambda klass: wanted() in klass.supertypes)


@_modifier(5, _ALL - _OF_THREADS)
def class_match(session: Session, request: Request, reader: Reader) -> None:
    _test_names(request, _matcher(reader.string()))


@_modifier(6, _ALL - _OF_THREADS)
def class_exclude(session: Session, request: Request, reader: Reader) -> None:
    matches = _matcher(reader.string())
    _test_names(request, lambda name: not matches(name))


@_modifier(7, _AT_ANY_PLACE)
def location_only(session: Session, request: Request, reader: Reader) -> None:
    _, _, method, offset = reader.byte(), reader.type(), reader.method(), reader.long()
    code = method.code
    require(code and any(at == offset for at, _, _ in decode(code.bytecode)), Error.INVALID_LOCATION)
    wanted = ref(method)
    request.tests.append(lambda it: bool(it.frame and it.frame.offset == offset and it.frame.method is wanted()))
    request.place = wanted, offset


@_modifier(8, {EventKind.EXCEPTION})
def exception_only(session: Session, request: Request, reader: Reader) -> None:
    klass, caught, uncaught = reader.type_or_null(), reader.byte(), reader.byte()
    wanted = ref(klass or session.vm.classes.boot_class("java/lang/Throwable"))
    request.tests.append(lambda it: bool(caught if it.is_caught else uncaught))
    request.tests.append(lambda it: bool(it.throwable and wanted() in it.throwable.vm_supertypes))
    if not request.is_counted:
        request.takes_caught, request.takes_uncaught = bool(caught), bool(uncaught)


@_modifier(9, _OF_FIELDS)
def field_only(session: Session, request: Request, reader: Reader) -> None:
    _, field = reader.type(), reader.field()
    owner, index = ref(field.owner), field.index
    request.tests.append(lambda it: bool(it.field and it.field.index == index and it.field.owner is owner()))
    request.field = owner, field.name, field.descriptor


@_modifier(10, {EventKind.SINGLE_STEP})
def step(session: Session, request: Request, reader: Reader) -> None:
    thread, size, depth = session.live_thread(reader.thread()), reader.integer(), reader.integer()
    require(size in STEP_SIZES and depth in STEP_DEPTHS, Error.ILLEGAL_ARGUMENT)
    request.step = Step(thread, size, depth, request.classes)


@_modifier(11, _ALL - _OF_THREADS - _OF_CLASSES)
def instance_only(session: Session, request: Request, reader: Reader) -> None:
    """As in HotSpot, what happens in a static method or to a static field passes."""
    ids, target = session.ids, reader.object_or_null()
    wanted = target and ids.known(target)

    def is_meant(it: Occurrence) -> bool:
        instance = receiver_of(it.frame) if it.frame and not it.field else it.holder
        return instance is None or (wanted is not None and ids.known(instance) == wanted)

    request.tests.append(is_meant)


@_modifier(12, {EventKind.CLASS_PREPARE})
def source_name_match(session: Session, request: Request, reader: Reader) -> None:
    matches = _matcher(reader.string())
    request.tests.append(lambda it: bool(it.klass and any(map(matches, _source_names(it.klass)))))


def _source_names(klass: JavaClass) -> list[str]:
    """Its source file, and the files of every stratum in its source map (JSR 45)."""
    source_map = klass.attributes.get("SourceDebugExtension", b"").decode(errors="replace")
    mapped = re.findall(r"(?m)^(?:\+ *)?\d+ +(\S[^\r\n]*)", source_map)
    return [*filter(None, [klass.attributes.get("SourceFile")]), *mapped]


@_modifier(13, _OF_THREADS)
def platform_threads_only(session: Session, request: Request, reader: Reader) -> None:
    request.tests.append(lambda it: not (it.thread and it.thread.is_virtual))
