"""What a VM reports to its listeners. A reporter tests `events.listeners` first, so watching is free when off."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.classes.members import Method
    from pyjava.vm.classfile.model import ClassFile
    from pyjava.vm.heap.objects import JavaObject


class Event:
    """Listeners get an event at once, on the thread where it happened."""


class PhaseEntered(Event):
    def __init__(self, name: str) -> None:
        self.name = name


class PhaseLeft(Event):
    def __init__(self, name: str) -> None:
        self.name = name


class ClassEvent(Event):
    def __init__(self, klass: JavaClass) -> None:
        self.klass = klass


class LoadStarted(Event):
    """The VM needs a class that this loader has not given it yet. `subject` names the class that it is needed for."""

    def __init__(self, loader: Loader, name: str, reason: str, subject: str | None) -> None:
        self.loader = loader
        self.name = name
        self.reason = reason  # "resolution", "supertype", "verification", "reflection", "delegation" or "the VM"
        self.subject = subject


class LoadEnded(Event):
    """Ends the latest `LoadStarted` of this thread, whether or not it found the class."""


class LoaderAsked(Event):
    """A loader written in Java looks whether it has a class already, as each does before it delegates."""

    def __init__(self, loader: Loader, name: str) -> None:
        self.loader = loader
        self.name = name


class ClassLoaded(ClassEvent):
    """A class was defined, after its supertypes."""


class ClassLinked(ClassEvent):
    """A class was verified and prepared."""


class InitialisationStarted(ClassEvent):
    def __init__(self, klass: JavaClass, trigger: str) -> None:
        super().__init__(klass)
        self.trigger = trigger  # which of the reasons in JVMS 5.5


class InitialiserEntered(ClassEvent):
    """Its supertypes are initialised, and its own static initialiser, if it has one, is about to run."""


class InitialisationEnded(ClassEvent):
    def __init__(self, klass: JavaClass, failure: JavaObject | None) -> None:
        super().__init__(klass)
        self.failure = failure


class ClassFileParsed(Event):
    """A class file was read from its bytes, and not taken from the cache."""

    def __init__(self, name: str) -> None:
        self.name = name


class DefinitionFailed(Event):
    """A loader's bytes gave no class. `file` is None if they failed the format checks."""

    def __init__(
        self, loader: Loader, name: str | None, source: str | None, file: ClassFile | None, failure: JavaObject
    ) -> None:
        self.loader = loader
        self.name = name
        self.source = source
        self.file = file
        self.failure = failure


class ClassFoundByName(ClassEvent):
    """`Class.forName` found it, whether or not it was loaded before."""


class VerificationStarted(ClassEvent):
    def __init__(self, klass: JavaClass, file: ClassFile) -> None:
        super().__init__(klass)
        self.file = file  # its own, or one that is to replace it


class VerifierAdvanced(ClassEvent):
    """It began "type checking" or "type inference" of a class, or else the type checking of a `method`."""

    def __init__(self, klass: JavaClass, way: str, method: str | None) -> None:
        super().__init__(klass)
        self.way = way
        self.method = method  # its name and descriptor


class VerifierConsulted(ClassEvent):
    """The verifier of a class whose pool is watched needed to see `other`."""

    def __init__(self, klass: JavaClass, other: JavaClass) -> None:
        super().__init__(klass)
        self.other = other


class VerificationEnded(ClassEvent):
    def __init__(self, klass: JavaClass, file: ClassFile, was_cached: bool, failure: JavaObject | None) -> None:
        super().__init__(klass)
        self.file = file
        self.was_cached = was_cached
        self.failure = failure


class LinkingFailed(ClassEvent):
    """Linking a supertype failed, or verifying the class, or preparing it."""

    def __init__(self, klass: JavaClass, failure: JavaObject) -> None:
        super().__init__(klass)
        self.failure = failure


class ReferenceResolved(Event):
    """An entry of a watched pool (see `classes.watched_pool`) was resolved to `result`, or failed to be."""

    def __init__(self, pool: ConstantPool, index: int, result: Any, failure: JavaObject | None) -> None:
        self.pool = pool
        self.index = index
        self.result = result
        self.failure = failure


class CallSiteLinked(Event):
    """`by_the_vm` if its bootstrap method did not run. `target` is what the instruction calls, unless that failed."""

    def __init__(
        self, pool: ConstantPool, index: int, by_the_vm: bool, target: object, failure: JavaObject | None
    ) -> None:
        self.pool = pool
        self.index = index
        self.by_the_vm = by_the_vm
        self.target = target
        self.failure = failure


class ClassRedefined(ClassEvent):
    """An agent replaced its code and its constant pool."""


class ClassUnloaded(Event):
    def __init__(self, name: str, loader_serial: int) -> None:
        self.name = name
        self.loader_serial = loader_serial


class LinkageFailed(Event):
    """The VM is about to throw a LinkageError or a ClassCastException. `subjects` are what it is about, by role."""

    def __init__(self, throwable: JavaObject, subjects: dict[str, Any]) -> None:
        self.throwable = throwable
        self.subjects = subjects


class ExceptionUncaught(Event):
    def __init__(self, throwable: JavaObject) -> None:
        self.throwable = throwable


class StandardStreamWritten(Event):
    """A Java stream is about to write to stdout (1) or stderr (2). `data` is good only during the report."""

    def __init__(self, number: int, data: memoryview) -> None:
        self.number = number
        self.data = data


class MemoryExhausted(Event):
    """An OutOfMemoryError is about to be thrown, with `area` as its message. The stack has not been unwound."""

    def __init__(self, area: str, requested: int) -> None:
        self.area = area
        self.requested = requested  # the bytes of the array that did not fit, or 0


class ThreadDumpRequested(Event):
    """SIGQUIT. This is reported on a thread that cannot run Java code."""


class ThreadStarted(Event):
    """The current thread has its `Thread`, and has run nothing of its own yet. Main is older than this event."""


class ThreadEnding(Event):
    """The library has cleaned up after the current thread, which still counts as alive."""


class UserThreadEnding(Event):
    """The current thread, which is no daemon, is about to end. It still has its thread-locals."""

    def __init__(self, is_last: bool) -> None:
        self.is_last = is_last


class ExitCalled(Event):
    """`Runtime.exit` or `Runtime.halt` was called, perhaps for a signal. No shutdown hook has started for it."""


class CloseRequested(Event):
    """The program that embeds the VM is closing it, and is about to run the shutdown hooks."""


class ProcessForked(Event):
    """This is the child, where only the current thread lives on."""


class VmHalting(Event):
    """The last event. Shutdown hooks have run, and other threads have not been stopped yet."""

    def __init__(self, status: int) -> None:
        self.status = status


class MethodCompiled(Event):
    """Tier 2 compiled a method, from its start or from a loop. Or it would not, for the reason in `refusal`."""

    def __init__(self, method: Method, loop_offset: int | None, seconds: float, refusal: str | None) -> None:
        self.method = method
        self.loop_offset = loop_offset
        self.seconds = seconds
        self.refusal = refusal


class BaselineLoaded(ClassEvent):
    """So many of its methods got baseline code: from the cache, or new from the compiler process."""

    def __init__(self, klass: JavaClass, methods: int, is_new: bool) -> None:
        super().__init__(klass)
        self.methods = methods
        self.is_new = is_new


class CompilerFailed(Event):
    """Tier 2 could not start, or not go on for now. The program runs on in tier 1."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


class Events:
    def __init__(self) -> None:
        self.listeners: list[Callable[[Event], None]] = []

    def report(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)

    def phase(self, name: str) -> Phase:
        return Phase(self, name)


class Phase:
    """A named step of start-up or shutdown, as a context manager."""

    def __init__(self, events: Events, name: str) -> None:
        self.events = events
        self.name = name

    def __enter__(self) -> None:
        self.events.report(PhaseEntered(self.name))

    def __exit__(self, *_: object) -> None:
        self.events.report(PhaseLeft(self.name))
