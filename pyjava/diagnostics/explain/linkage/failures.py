"""The record of each failure to link, and of what became of it. It keeps no Java object alive."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, dropwhile
from typing import TYPE_CHECKING, Any
from weakref import ref

from pyjava.diagnostics.explain.linkage import stacks
from pyjava.diagnostics.explain.linkage.evidence import Evidence
from pyjava.diagnostics.explain.linkage.handlers import Handler, depth_of_thrower, handlers_for
from pyjava.diagnostics.explain.names import Names, dotted, message_of, source_of
from pyjava.diagnostics.explain.output import Answer
from pyjava.diagnostics.remedies import with_causes
from pyjava.vm.heap.objects import header_of
from pyjava.vm.threads.frames import java_frames

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.heap.objects import Header, JavaObject

_NOT_FOUND, _INITIALISER_ERROR = "java/lang/ClassNotFoundException", "java/lang/ExceptionInInitializerError"
# These are so common that they are recorded only once they are wrapped, printed or uncaught.
_LOOK_UPS = {"java/lang/NoSuchMethodException", "java/lang/NoSuchFieldException"}
# Programs provoke these on purpose, to see what they may use.
_PROBES = {
    _NOT_FOUND, "java/lang/NoClassDefFoundError", "java/lang/UnsatisfiedLinkError", "java/lang/IllegalAccessException",
    "java/lang/reflect/InaccessibleObjectException", "java/util/ServiceConfigurationError",
    "java/lang/TypeNotPresentException", "java/lang/module/FindException", "java/lang/module/ResolutionException",
    *_LOOK_UPS,
}  # fmt: skip
_KINDS = {"java/lang/LinkageError", _INITIALISER_ERROR, *_PROBES}
_MISSING = re.compile(
    r"[\w.$]*(?:ClassNotFoundException:|NoClassDefFoundError:|ConfigurationError: \S+ Provider|PresentException: Type) "
    r"(?:\[+L)?(\s*[^\s;]+(?:\s+$)?);?(?: not found.*| not present| from .*)?"
)
_CLASS_NAME = re.compile(r"(?<= )[\w$]+(?:[./][\w$]+)+")
_ROLES_OF_CLASSES = ("supplier", "user", "actual", "erroneous", "unverifiable", "unbound")
_REMEMBERED = 5000
_MOST_WRAPPERS = 20


@dataclass(eq=False)
class Failure:
    """Of those with one error at one place, the latest is kept."""

    error: str
    serial: int  # of the last thing that happened to it
    details: list[str] = field(default_factory=list)
    missing: str | None = None  # the class that was not found
    about: set[str] = field(default_factory=set)  # the classes by whose names it can be asked for
    caller: str | None = None
    caller_source: str | None = None
    evidence: Callable[[], Answer] = dict
    handlers: list[Handler] = field(default_factory=list)  # of its outermost wrapper, or else its own
    wrappers: list[str] = field(default_factory=list)
    earlier: Failure | None = None  # what made the class erroneous
    subject: str | None = None  # tells it from others with the same error
    is_routine: bool = True
    is_in_a_loader: bool = False  # which may yet find the class elsewhere
    was_read: bool = False

    def __post_init__(self) -> None:
        self.first_serial = self.serial  # of the first that it stands for

    @property
    def key(self) -> str:
        return self.missing or self.subject or self.error

    @property
    def is_librarys_probe(self) -> bool:
        return self.is_routine and bool(self.handlers) and all(each.is_librarys for each in self.handlers)


class Failures:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._by_key: dict[str, dict[str | None, Failure]] = {}  # and then by caller
        self._by_throwable: dict[int, tuple[ref[Header], Failure]] = {}
        self._sweep_at = _REMEMBERED
        self._first_failures: dict[tuple[int, str], Failure] = {}  # by each erroneous class's loader and name
        self._serials = count()

    def __iter__(self) -> Iterator[Failure]:
        found = [each for alike in list(self._by_key.values()) for each in list(alike.values())]
        return iter(sorted(found, key=lambda each: each.serial))

    def within(self, throwable: JavaObject, and_suppressed: bool = True) -> list[Failure]:
        """The innermost failure in each chain of causes."""
        found: dict[JavaObject, Failure] = {}
        for each in reversed(with_causes(throwable, and_suppressed)):
            is_new = not found or found.keys().isdisjoint(with_causes(each))
            if is_new and (failure := self._of(each) or self._recorded_late(each)):
                found[each] = failure
        return list(dict.fromkeys(reversed(found.values())))

    def made(self, throwable: JavaObject) -> Failure | None:
        """Its constructor is running, or it has just been given its cause."""
        kinds, causes = _kinds_of(throwable), with_causes(throwable)[1:]
        inner = self.within(causes[0], and_suppressed=False) if causes else []
        if not inner and (not kinds or kinds & {_INITIALISER_ERROR, *_LOOK_UPS} or self._of(throwable)):
            return None
        frames = list(dropwhile(lambda frame: stacks.is_constructor_of(throwable, frame), java_frames()))
        if not inner:
            return self._record(throwable, frames, _handlers(throwable, frames))
        self._wrapped(inner[0], throwable, frames)
        return inner[0]

    def described(self, throwable: JavaObject, subjects: dict[str, Any]) -> Failure | None:
        """The VM has made it, and tells what it is about."""
        frames = list(java_frames())
        failure = self._of(throwable) or self._record(throwable, frames, _handlers(throwable, frames))
        if failure is None:
            return None
        if "missing" in subjects:
            for cause in with_causes(throwable)[1:]:  # the loader's own exception
                self._remember(cause, failure)
        if user := subjects.get("user"):
            failure.caller, failure.caller_source = f"class {user.java_name}", source_of(user)
        failure.about |= {subjects[role].name for role in _ROLES_OF_CLASSES if role in subjects}
        if klass := subjects.get("erroneous"):
            failure.earlier = self._first_failures.get((klass.loader.serial, klass.name))
        failure.is_routine &= "missing" in subjects or "unbound" in subjects or stacks.is_a_look_up(frames)
        failure.evidence = self._evidence.for_subjects(failure.error, subjects, frames, not failure.is_routine)
        return failure

    def initialiser_failed(self, klass: JavaClass, throwable: JavaObject) -> None:
        """Unless that is a failure to link in itself, the ExceptionInInitializerError will count as one."""
        self._evidence.note_first_failure(klass, throwable)
        if inner := self.within(throwable, and_suppressed=False):
            self._first_failures[klass.loader.serial, klass.name] = inner[0]
            inner[0].was_read = False  # only by the VM, for its summary
        elif all(each.name != "java/lang/Error" for each in throwable.vm_supertypes):
            failure = Failure(_INITIALISER_ERROR.replace("/", "."), next(self._serials), about={klass.name})
            failure.subject = f"java.lang.NoClassDefFoundError: Could not initialize class {klass.java_name}"
            failure.caller, failure.caller_source = stacks.caller_in(list(java_frames()))
            failure.evidence = self._evidence.for_subjects(failure.subject, {"erroneous": klass}, [], True)
            self._keep(failure, throwable)

    def definition_failed(self, name: str, throwable: JavaObject) -> None:
        """The class itself was found, but a user may well ask by its name."""
        for failure in self.within(throwable):
            failure.about.add(name)

    def silent_misses(self, names: Names) -> list[Failure]:
        return [
            Failure(f"{dotted(name)} was not found", 0, missing=name, evidence=evidence)
            for name, evidence in self._evidence.for_silent_misses(names).items()
            if not self._by_key.get(name)
        ]

    def class_loaded(self, klass: JavaClass) -> None:
        """A miss is none if the loader went on to find the class, or was then given it."""
        alike = self._by_key.get(klass.name, {})
        for caller, failure in list(alike.items()):
            if failure.is_in_a_loader or (not failure.wrappers and self._evidence.searches.has_missed(klass)):
                alike.pop(caller, None)

    def _of(self, throwable: JavaObject) -> Failure | None:
        header, failure = self._by_throwable.get(id(throwable), (None, None))
        return failure if header and header() is header_of(throwable) else None

    def _recorded_late(self, throwable: JavaObject) -> Failure | None:
        kinds = _kinds_of(throwable)
        if not kinds or (_INITIALISER_ERROR in kinds and not throwable.backtrace):  # that is the VM's summary
            return None
        return self._record(throwable, stacks.recorded_in(throwable), [])

    def _record(self, throwable: JavaObject, frames: Sequence[JavaFrame], handlers: list[Handler]) -> Failure | None:
        if stacks.is_speculative(frames):
            return None
        kinds = _kinds_of(throwable)
        message = message_of(throwable)
        error, *details = message.rstrip().splitlines()
        named = _MISSING.fullmatch(error if details else message)
        failure = Failure(error, next(self._serials), details, named and named[1].replace(".", "/"), handlers=handlers)
        if _NOT_FOUND in kinds and handlers and (last := stacks.outermost_load(frames, handlers[0].depth)) is not None:
            failure.is_in_a_loader = True
            failure.handlers = [each for each in handlers if each.depth > last]
            if not (failure.handlers or handlers[-1].may_throw_it_on) or self._evidence.searches.loaded(failure.key):
                return None
        failure.about = {failure.missing} if failure.missing else set(_CLASS_NAME.findall(error))
        failure.caller, failure.caller_source = stacks.caller_in(frames)
        failure.is_routine = bool(kinds & _PROBES) or stacks.is_a_look_up(frames)
        failure.evidence = self._evidence.for_message(error, failure.missing, frames, not failure.is_in_a_loader)
        self._keep(failure, throwable)
        return failure

    def _wrapped(self, failure: Failure, wrapper: JavaObject, frames: list[JavaFrame]) -> None:
        if self._of(wrapper) is failure or stacks.user_of_method_handle(frames):
            return
        if displaced := self._of(wrapper):  # it was made without its cause
            self._by_key.get(displaced.key, {}).pop(displaced.caller, None)
            self._keep(failure, wrapper)
        self._remember(wrapper, failure)
        failure.is_in_a_loader &= _NOT_FOUND in _kinds_of(wrapper)
        if (depth := depth_of_thrower(wrapper, frames)) is not None:
            place = stacks.caller_in(frames[depth:])[0]
            failure.wrappers.append(wrapper.vm_class.java_name + f", at {place}" * bool(place))
            del failure.wrappers[1:-_MOST_WRAPPERS]
            failure.handlers = list(handlers_for(wrapper, frames, depth))
            failure.serial = next(self._serials)

    def _keep(self, failure: Failure, throwable: JavaObject) -> None:
        alike = self._by_key[failure.key] = self._by_key.pop(failure.key, {})
        if (before := alike.get(failure.caller)) and before is not failure:
            failure.was_read, failure.first_serial = before.was_read, before.first_serial
        alike[failure.caller] = failure
        self._remember(throwable, failure)
        if len(self._by_key) > _REMEMBERED:
            oldest = list(self._by_key.items())[: _REMEMBERED // 2]
            routine = [key for key, each in oldest if all(one.is_routine for one in list(each.values()))]
            for key in routine or dict(oldest):
                self._by_key.pop(key, None)

    def _remember(self, throwable: JavaObject, failure: Failure) -> None:
        self._by_throwable[id(throwable)] = ref(header_of(throwable)), failure
        if len(self._by_throwable) > self._sweep_at:
            self._by_throwable = {key: entry for key, entry in list(self._by_throwable.items()) if entry[0]()}
            self._sweep_at = 2 * len(self._by_throwable) + _REMEMBERED


def _kinds_of(throwable: JavaObject) -> set[str]:
    return {each.name for each in throwable.vm_supertypes} & _KINDS


def _handlers(throwable: JavaObject, frames: list[JavaFrame]) -> list[Handler]:
    depth = stacks.user_of_method_handle(frames) or depth_of_thrower(throwable, frames)
    return [] if depth is None else list(handlers_for(throwable, frames, depth))
