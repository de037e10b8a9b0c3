"""Which failures are explained, and when.

One that nothing catches is explained at once. Programs provoke some kinds on purpose, so a caught one waits until it is
known whether the program has failed.
"""

from __future__ import annotations

from _thread import RLock, get_ident
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from threading import Timer
from typing import TYPE_CHECKING, Any
from weakref import WeakMethod

from pyjava.diagnostics.explain.linkage.evidence import Evidence
from pyjava.diagnostics.explain.linkage.failures import Failure, Failures
from pyjava.diagnostics.explain.linkage.mismatches import home_of
from pyjava.diagnostics.explain.linkage.observing import observe
from pyjava.diagnostics.explain.linkage.suspects import Suspect, Symptoms
from pyjava.diagnostics.explain.linkage.text import draw, draw_briefly
from pyjava.diagnostics.explain.names import Names, dotted
from pyjava.diagnostics.explain.output import Answer, Output
from pyjava.vm import events
from pyjava.vm.threads.frames import java_frames

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

_MOST_SUSPECTS, _MOST_IN_FULL = 5, 5
_PATIENCE = 10.0  # seconds. A program that runs on for so long may be a server, whose end nobody waits for.


class Linkage:
    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        self.vm = vm
        self._names, self._output = names, output
        self._evidence = Evidence(vm)
        self._failures = Failures(self._evidence)
        self._symptoms = Symptoms()
        self._outcomes: dict[str, str] = {}  # of those that have been explained, by key
        self._busy: set[int] = set()  # threads
        self._writing = RLock()
        self._timer: Timer | None = None
        self._has_main_class = self._has_uncaught = False

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.LoadStarted() | events.LoaderAsked():
                self._evidence.searches.note(event)
            case events.ClassLoaded(klass=klass):
                self._failures.class_loaded(klass)
                self._evidence.searches.found(klass.name)
                if klass.loader.object is None:
                    observe(klass, partial(self._guarded, self._made), partial(self._guarded, self._read))
            case events.DefinitionFailed(name=str(name), failure=failure):
                self._evidence.searches.found(name)
                self._guarded(self._failures.definition_failed, name, failure)
            case events.InitialisationEnded(klass=klass, failure=failure) if failure:
                self._guarded(self._failures.initialiser_failed, klass, failure)
            case events.LinkageFailed(throwable=throwable, subjects=subjects):
                if "actual" not in subjects or subjects["actual"].name == subjects["expected"].name:
                    self._guarded(self._described, throwable, subjects)
            case events.PhaseEntered(name="main"):
                self._has_main_class = True
            case events.ExceptionUncaught(throwable=throwable):
                self._guarded(self._uncaught, throwable)
            case events.ThreadDumpRequested():
                self._explain_caught(self._chosen(self._names))
            case events.VmHalting(status=status):
                self._guarded(self._finish, status)

    def _guarded(self, action: Callable[..., object], *arguments: Any) -> None:
        """The program may have used up the stack, the memory or its descriptors, and must not get an error of ours."""
        if get_ident() not in self._busy:
            self._busy.add(get_ident())
            try:
                with suppress(RecursionError, MemoryError, OSError), self.vm.stack.extended():
                    action(*arguments)
            finally:
                self._busy.discard(get_ident())

    def _made(self, throwable: JavaObject) -> None:
        self._explain_in_time(self._failures.made(throwable))

    def _described(self, throwable: JavaObject, subjects: dict[str, Any]) -> None:
        self._explain_in_time(self._failures.described(throwable, subjects))

    def _read(self, throwable: JavaObject) -> None:
        self._symptoms.note_throwable(throwable)
        for failure in self._failures.within(throwable):
            failure.was_read = True
            self._explain_in_time(failure)

    def _explain_in_time(self, failure: Failure | None) -> None:
        is_new = failure and _is_notable(failure) and failure.key not in self._outcomes
        if failure and is_new and self._timer is None and self.vm.options.owns_process:
            self._timer = Timer(_PATIENCE, _call_if_alive, [WeakMethod(self._explain_overdue), failure.serial])
            self._timer.daemon = True
            with suppress(RuntimeError):  # no more threads
                self._timer.start()

    def _explain_overdue(self, last_serial: int) -> None:
        """Later ones may still be on their way up the stack."""
        self._timer = None
        notable = [each for each in self._caught() if _is_notable(each)]
        with suppress(OSError, MemoryError):
            self._explain_caught([each for each in notable if each.first_serial <= last_serial])
        self._explain_in_time(notable[-1] if notable else None)

    def _uncaught(self, throwable: JavaObject) -> None:
        self._has_uncaught = True
        failures = self._failures.within(throwable)
        for failure in failures:
            self._explain(failure, "uncaught")
            if failure.earlier:
                self._explain(failure.earlier, "uncaught")
        if not failures:
            self._symptoms.note_throwable(throwable)
            self._accuse(self._symptoms.suspects(self._unblamed(), has_a_cause=False))

    def _finish(self, status: int) -> None:
        if self._timer:
            self._timer.cancel()
        frames = list(java_frames())
        was_signalled = any(body.method.owner.name.startswith("java/lang/Terminator") for body, _ in frames)
        if self._has_uncaught or (status and not was_signalled):
            self._symptoms.note_exit(frames if status else [])
            self._accuse(self._symptoms.suspects(self._unblamed(), "uncaught" in self._outcomes.values()))
            if not self._outcomes:
                self._accuse(self._symptoms.guesses([each for each in self._caught() if not each.is_librarys_probe]))
        self._explain_caught(self._chosen(self._names))
        if not self._outcomes:
            self._output.write("linkage", self._summary(), draw)

    def _unblamed(self) -> list[Failure]:
        return [each for each in self._failures if self._outcomes.get(each.key, "caught") == "caught"]

    def _caught(self) -> list[Failure]:
        """Those that have not been explained: of each key the last, unless an earlier one says more."""
        ordered = sorted(self._failures, key=lambda each: (_is_notable(each), not each.is_librarys_probe))
        chosen = {each.key: each for each in ordered if each.key not in self._outcomes}
        return sorted(chosen.values(), key=lambda each: each.serial)

    def _accuse(self, suspects: list[Suspect]) -> None:
        is_launching = not self._has_main_class and "sun.java.command" in self.vm.options.properties
        for failure, weight, reasons in suspects[:_MOST_SUSPECTS]:
            if is_launching and weight and all(each.is_librarys for each in failure.handlers):
                self._explain(failure, "stopped the launch")
            else:
                self._explain(failure, "possible cause", {"fault": bool(weight), "reasons": reasons})

    def _explain_caught(self, failures: list[Failure]) -> None:
        """This runs no Java code."""
        with self._writing:
            chosen = [each for each in failures if each.key not in self._outcomes]
            self._outcomes |= dict.fromkeys((each.key for each in chosen), "caught")
            _write_caught(chosen, self._output)

    def _chosen(self, names: Names) -> list[Failure]:
        """The library's own probes, and misses that threw nothing, are left out unless named with no wildcard."""
        exact = Names(",".join(each for each in names.text.split(",") if "*" not in each))
        named = [
            each
            for each in self._caught()
            if _is_notable(each) or _concerns(each, exact if each.is_librarys_probe else names)
        ]
        return [*named, *self._failures.silent_misses(exact)]

    def report_probes(self, names: Names, output: Output) -> None:
        """On what was caught, and has not been explained: notable failures, and those of classes of these names."""
        _write_caught(self._chosen(names), output)

    def _explain(self, failure: Failure, outcome: str, more: Answer | None = None) -> None:
        with self._writing:
            if self._outcomes.get(failure.key) not in (outcome, "uncaught"):
                self._outcomes[failure.key] = outcome
                self._output.write("linkage", _answer(failure, outcome) | (more or {}), draw)

    def _summary(self) -> Answer:
        caught, names = self._caught(), self._names
        answer: Answer = {"error": None, "fault": False}
        if names:
            loaded = [each for each in self.vm.classes.loaded() if names.match(each.name)]
            answer |= {"names": names.text, "loaded": sorted(map(home_of, loaded))}
            lists = {"library_probes": [dotted(each.key) for each in caught if each.missing and _concerns(each, names)]}
        else:
            lists = {"probes": [_error_of(each, "caught") for each in caught if not each.is_librarys_probe]}
        return answer | {key: value for key, value in lists.items() if value}


def _call_if_alive(method: WeakMethod[Callable[[int], None]], argument: int) -> None:
    if action := method():
        action(argument)


def _is_notable(failure: Failure) -> bool:
    return not failure.is_routine or failure.was_read


def _concerns(failure: Failure, names: Names) -> bool:
    return bool(names) and any(map(names.match, failure.about or [""]))


def _write_caught(failures: Iterable[Failure], output: Output) -> None:
    listed = list(failures)
    for failure in listed:
        is_brief = len(listed) > _MOST_IN_FULL and not _is_notable(failure)
        output.write("linkage", _answer(failure, "caught"), draw_briefly if is_brief else draw)


def _error_of(failure: Failure, outcome: str) -> str:
    is_plain = failure.missing and outcome != "uncaught" and "ClassNotFoundException:" in failure.error
    return f"{dotted(failure.key)} was not found" if is_plain else failure.error


def _answer(failure: Failure, outcome: str) -> Answer:
    handlers = failure.handlers if outcome in ("caught", "possible cause") else []
    facts = {
        "caller": failure.caller,
        "caller_source": failure.caller_source,
        **failure.evidence(),
        "wrapped_in": failure.wrappers if outcome != "uncaught" else None,
        "caught_by": [
            {"at": each.place, "source": each.source, "may_throw_it_on": each.may_throw_it_on} for each in handlers
        ],
        "details": failure.details,
    }
    error = _error_of(failure, outcome)
    if "loaded" in facts and facts["loaded"] and error != failure.error:
        error += f" by the loader {facts['looked_in'][-1]['loader']}"
    known = {key: value for key, value in facts.items() if value}
    return {"error": error, "fault": outcome != "caught", "outcome": outcome, **known}
