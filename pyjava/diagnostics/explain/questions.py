"""The `--explain` options: which questions were asked, and what answers each."""

from __future__ import annotations

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from pyjava.diagnostics.errors import DiagnosticsError
from pyjava.diagnostics.explain.hint import suggest_explanation
from pyjava.diagnostics.explain.names import Names
from pyjava.diagnostics.explain.output import Output
from pyjava.diagnostics.terminal import plain
from pyjava.vm.image.home import find_java_home

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

# The module and class of each. Only those that are asked for are imported, so that the timeline costs little.
_LISTENERS = {
    "startup": "startup:Timeline", "class": "history:History", "linkage": "linkage:Linkage",
    "loaders": "loaders:Loaders", "threads": "threads:StuckThreads", "code": "code:Disassembly",
    "life": "life:Life", "memory": "memory:Areas", "heap": "heap:Heap", "profile": "profile:Profile",
    "services": "services:Services",
}  # fmt: skip
_QUESTIONS = (*_LISTENERS, "class-path")
_NEED_NAMES, _TAKE_NO_NAMES = ("class", "code", "life"), ("startup", "threads")


class Questions:
    def __init__(self, asked: Iterable[str], form: str, path: str | None, has_program: bool) -> None:
        """Answers go to the file at `path`, or else to stderr."""
        self.asked = [_parse(each) for each in asked]
        kinds = {question for question, _ in self.asked}
        if form == "trace" and kinds not in ({"startup"}, {"profile"}):
            raise DiagnosticsError("--explain-format=trace is only for --explain=startup or --explain=profile")
        self.need_no_vm = "class-path" in kinds or (kinds == {"code"} and not has_program)
        if self.need_no_vm and (others := kinds - {"class-path", "code"}):
            raise DiagnosticsError(f"--explain=class-path runs no program, so it cannot be asked with {min(others)}")
        self.output = Output(form, path)

    def listen_to(self, vm: Machine) -> None:
        listeners = vm.events.listeners
        if suggest_explanation in listeners and any(question == "linkage" for question, _ in self.asked):
            listeners.remove(suggest_explanation)
        for question, names in self.asked:
            listeners.append(resolve_name(f"{__package__}.{_LISTENERS[question]}")(vm, names, self.output))

    def answer_from_files(self, java_home: str | None, class_path: str, is_main_jar: bool) -> int:
        """The exit status is 1 if the class path has a problem, or if no class has the name."""
        from pyjava.diagnostics.explain.class_path import check
        from pyjava.diagnostics.explain.code import show_from_files
        from pyjava.diagnostics.explain.places import Places

        home = find_java_home(java_home)
        finder = Places(home.feature)
        places = finder.of_class_path(class_path)
        if is_main_jar:
            places[:1] = finder.with_contents(places[0])
        answerers = {"class-path": check, "code": show_from_files}
        return max([answerers[question](home, places, names, self.output) for question, names in self.asked])


def _parse(text: str) -> tuple[str, Names]:
    question, _, names = text.partition(":")
    question = question.lower()
    if question not in _QUESTIONS:
        raise DiagnosticsError(f"--explain has no question '{plain(question)}'. It has: {', '.join(_QUESTIONS)}")
    if question in _NEED_NAMES and not names:
        raise DiagnosticsError(f"--explain={question} needs a class name, as in --explain={question}:com.example.*")
    if question in _TAKE_NO_NAMES and names:
        raise DiagnosticsError(f"--explain={question} takes no names")
    return question, Names(names)
