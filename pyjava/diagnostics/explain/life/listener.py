"""Following the named classes through the VM's events."""

from __future__ import annotations

from _thread import get_ident
from collections import defaultdict
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.differences import differences_in_loading, differences_of, is_made_by_the_vm
from pyjava.diagnostics.explain.history import causes_of_loading
from pyjava.diagnostics.explain.life import references, steps
from pyjava.diagnostics.explain.life.absences import Absences
from pyjava.diagnostics.explain.life.record import Record
from pyjava.diagnostics.explain.life.text import draw
from pyjava.diagnostics.explain.life.values import headline_of
from pyjava.diagnostics.explain.names import Names, dotted, loader_name, location_of_source, short
from pyjava.diagnostics.explain.requests import Requests
from pyjava.diagnostics.explain.triggers import Triggers
from pyjava.vm import events
from pyjava.vm.classes.watched_pool import watch_pool
from pyjava.vm.threads.frames import java_frames

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.output import Output
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

# What an instruction may throw once its reference is resolved (JVMS 6.5, "Linking Exceptions").
_ERRORS_OF_INSTRUCTIONS = {
    f"java/lang/{each}Error"
    for each in ("IncompatibleClassChange", "IllegalAccess", "Instantiation", "AbstractMethod", "UnsatisfiedLink")
}
_STATUSES_OF_SIGNALS = (129, 130, 143)


class Life:
    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        self._names, self._output, self._stack = names, output, vm.stack
        self._requests, self._triggers = Requests(), Triggers()
        self._absences = Absences(names, self._requests)
        self._records: list[Record] = []
        self._living: dict[tuple[int, str], Record] = {}  # by the loader's serial number and the class's name
        self._undefined: dict[tuple[int, str], Record] = {}
        self._parsed: set[tuple[int, str]] = set()  # by thread: the classes whose bytes it has just read
        # By thread and class under verification: the classes that were loaded meanwhile, and those consulted.
        self._verifying: dict[int, dict[Record, tuple[set[str], dict[str, bool]]]] = defaultdict(dict)
        self._own_call_sites = 0
        self._has_uncaught = False

    def __call__(self, event: events.Event) -> None:
        with self._stack.extended():  # the program may have used up its own
            self._note(event)

    def _note(self, event: events.Event) -> None:
        self._requests.note(event)
        self._triggers.note(event)
        self._absences.note(event)
        if isinstance(event, events.ClassLoaded):
            self._note_loaded(event.klass)
        elif isinstance(event, events.ClassEvent):
            if record := self._record_of(event.klass):
                self._note_linking(record, event)
                self._note_initialisation(record, event)
        elif isinstance(event, events.ReferenceResolved):
            if (record := self._record_of(event.pool.owner)) and not _is_shortage(event.failure):
                record.add(references.resolution(event))
        elif isinstance(event, events.CallSiteLinked):
            self._own_call_sites += event.by_the_vm
            if (record := self._record_of(event.pool.owner)) and not _is_shortage(event.failure):
                record.add(references.call_site(event))
        elif isinstance(event, events.ClassFileParsed):
            self._parsed.add((get_ident(), event.name))
        elif isinstance(event, events.DefinitionFailed):
            self._note_undefined(event)
        elif isinstance(event, events.LinkageFailed):
            self._note_error(event)
        elif isinstance(event, events.ClassUnloaded):
            if record := self._living.pop((event.loader_serial, event.name), None):
                record.state = "unloaded"
                record.add(steps.step("unloading", "JLS 12.7", "a collection found that nothing could reach it"))
        elif isinstance(event, events.ExceptionUncaught):
            self._has_uncaught = True
        elif isinstance(event, events.VmHalting):
            has_coped = not self._has_uncaught and event.status in (0, *_STATUSES_OF_SIGNALS)
            self._write(self._names, list(self._records), self._output, has_coped)

    def report(self, names: Names, output: Output) -> None:
        """On some of the classes that were followed, as far as their lives have come."""
        self._write(names, [each for each in list(self._records) if names.match(each.name)], output, has_coped=False)

    def _write(self, names: Names, records: list[Record], output: Output, has_coped: bool) -> None:
        """Programs probe for what may be missing, so a step that failed is no fault in one that ended well."""
        lives, found = [each.answer() for each in records], [each.name for each in records]
        absent = self._absences.among(names, found)
        answer = {
            "names": names.text,
            "fault": not has_coped and any(each["failed"] for each in [*lives, *absent]),
            "lives": lives,
            "never_loaded": absent,
            "differences": differences_in_loading(names, found, self._own_call_sites),
        }
        output.write("life", answer, draw)

    def _record_of(self, klass: JavaClass) -> Record | None:
        return self._living.get((klass.loader.serial, klass.java_name))

    def _was_parsed(self, name: str) -> bool:
        was_parsed = (get_ident(), name) in self._parsed
        self._parsed.discard((get_ident(), name))
        return was_parsed

    def _note_loaded(self, klass: JavaClass) -> None:
        for loaded, _ in self._verifying.get(get_ident(), {}).values():
            loaded.add(klass.java_name)
        was_parsed = self._was_parsed(klass.pool.file.name)
        if self._names.match(klass.name):
            if not is_made_by_the_vm(klass):  # whose references are born resolved
                watch_pool(klass)
            loader, source, requests = klass.loader, steps.origin_of(klass), self._requests
            first_steps = [
                steps.request(loader, causes_of_loading(requests, klass), requests.loaders_asked(klass.name)),
                *steps.definition(klass, source, was_parsed),
            ]
            record = Record(klass.java_name, loader_name(loader), source, first_steps, differences_of(klass))
            record.state = "loaded"
            self._living[loader.serial, klass.java_name] = record
            self._records.append(record)
        self._requests.finish(klass.name)

    def _note_undefined(self, event: events.DefinitionFailed) -> None:
        loader, file, name = event.loader, event.file, event.name or (event.file and event.file.name)
        if not name or not self._names.match(name):
            return
        source = short(location_of_source(event.source))
        checked = steps.format_check(loader, file, self._was_parsed(file.name if file else name), event.failure)
        *passed, failed = [checked, steps.derivation(file, loader, source, event.failure)] if file else [checked]
        if (key := (loader.serial, name)) not in self._undefined:
            asked = steps.request(loader, self._requests.causes(name), self._requests.loaders_asked(name))
            self._undefined[key] = Record(dotted(name), loader_name(loader), source, [asked, *passed], [])
            self._records.append(self._undefined[key])
        self._undefined[key].add(failed)

    def _note_linking(self, record: Record, event: events.ClassEvent) -> None:
        if isinstance(event, events.VerificationStarted):
            self._verifying[get_ident()][record] = set(), {}
        elif isinstance(event, events.VerifierConsulted | events.VerificationEnded):
            # A loader's code may link the class while the verifier waits for it, and that ends both verifications.
            loaded, needed = self._verifying[get_ident()].get(record, (set(), {}))
            if isinstance(event, events.VerifierConsulted):
                needed.setdefault(event.other.java_name, event.other.java_name in loaded)
            else:
                self._verifying[get_ident()].pop(record, None)
                record.add(steps.bytecode_check(event, needed))
        elif isinstance(event, events.LinkingFailed):
            failed = steps.failed_linking(event.klass, event.failure)
            if failed["step"] == "linking" or not record.has_failed_with(headline_of(event.failure)):
                record.add(failed)
        elif isinstance(event, events.ClassLinked):
            record.state = "linked"
            for each in steps.linking(event.klass):
                record.add(each)
        elif isinstance(event, events.ClassRedefined):
            record.add(steps.step("redefinition", "JVM TI", "an agent gave it new code, whose references resolve anew"))

    def _note_initialisation(self, record: Record, event: events.ClassEvent) -> None:
        if isinstance(event, events.InitialisationStarted):
            record.state = "being initialised"
            record.add(steps.trigger(event, self._triggers.causes(event)))
        elif isinstance(event, events.InitialiserEntered):
            record.has_entered_initialiser = True
        elif isinstance(event, events.InitialisationEnded):
            record.state = "erroneous" if event.failure else "initialised"
            record.add(steps.initialisation(event.klass, record.has_entered_initialiser, event.failure))

    def _note_error(self, event: events.LinkageFailed) -> None:
        failure = event.throwable
        if klass := event.subjects.get("erroneous"):
            if record := self._record_of(klass):
                text, at = "it was used again, though it is erroneous", references.place_of_use(klass)
                record.add(steps.step("later use", "JVMS 5.5", text, failure, at=at))
        elif failure.vm_class.name in _ERRORS_OF_INSTRUCTIONS and (frame := next(java_frames(), None)):
            klass, message = frame[0].method.owner, headline_of(failure)
            record = self._record_of(klass)
            if record and not record.has_failed_with(message) and references.is_about(message, frame):
                at = references.place_of_use(klass)
                record.add(steps.step("instruction", "JVMS 6.5", "an instruction could not be linked", failure, at=at))


def _is_shortage(failure: JavaObject | None) -> bool:
    """Of stack or memory. That says nothing of the reference, which the next use resolves anew."""
    return failure is not None and failure.vm_class.name in (
        "java/lang/StackOverflowError",
        "java/lang/OutOfMemoryError",
    )
