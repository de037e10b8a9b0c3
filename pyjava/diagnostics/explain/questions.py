"""The `--explain` options: which questions were asked, and what answers each."""

from __future__ import annotations

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.errors import DiagnosticsError
from pyjava.diagnostics.explain.catalogue import QUESTIONS, Question
from pyjava.diagnostics.explain.hint import suggest_explanation
from pyjava.diagnostics.explain.names import Names
from pyjava.diagnostics.explain.output import Output, PageOutput
from pyjava.diagnostics.terminal import plain
from pyjava.vm.image.home import find_java_home

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


class Questions:
    def __init__(
        self, asked: Iterable[str], form: str, path: str | None, source_path: str, step_limit: int, has_program: bool
    ) -> None:
        """Answers go to the file at `path`, or else to stderr."""
        self.asked = [_parse(each) for each in dict.fromkeys(asked)]
        questions = [question for question, _ in self.asked]
        if form == "trace" and (len(questions) > 1 or not questions[0].has_trace):
            raise DiagnosticsError("--explain-format=trace is only for --explain=startup or --explain=profile, alone")
        if form == "html" and [each.name for each in questions] != ["steps"]:
            raise DiagnosticsError("--explain-format=html is only for one --explain=steps, alone")
        of_files = [each.name for each in questions if not each.listener]
        of_a_run = [each.name for each in questions if not each.reader]
        if of_files and of_a_run:
            raise DiagnosticsError(f"--explain={of_files[0]} runs no program, so it cannot be asked with {of_a_run[0]}")
        self.need_no_vm = bool(of_files) or not (of_a_run or has_program)
        self.output = PageOutput(path) if form == "html" else Output(form, path)
        self.output.source_path, self.output.step_limit = source_path, step_limit

    def listen_to(self, vm: Machine) -> None:
        listeners = vm.events.listeners
        if suggest_explanation in listeners and any(question.name == "linkage" for question, _ in self.asked):
            listeners.remove(suggest_explanation)
        for question, names in self.asked:
            listeners.append(_imported(question.listener)(vm, names, self.output))

    def answer_from_files(self, java_home: str | None, class_path: str, main_class: str, is_main_jar: bool) -> int:
        """The exit status is 1 if the class path has a problem, or if no class has the name."""
        from pyjava.diagnostics.explain.places import Places

        home = find_java_home(java_home)
        finder = Places(home.feature)
        places = finder.of_class_path(class_path)
        if is_main_jar:
            places[:1] = finder.with_contents(places[0])
        statuses = []
        for question, names in self.asked:
            if question.name == "reachable" and not (names or is_main_jar):
                if not main_class:
                    raise DiagnosticsError("--explain=reachable needs a main class, or -jar")
                names = Names(main_class)
            statuses.append(int(_imported(question.reader)(home, places, names, self.output)))
        return max(statuses)


def _imported(name: str) -> Any:
    return resolve_name(f"{__package__}.{name}")


def _parse(text: str) -> tuple[Question, Names]:
    name, _, names = text.partition(":")
    if not (question := QUESTIONS.get(name := name.lower())):
        raise DiagnosticsError(f"--explain has no question '{plain(name)}'. It has: {', '.join(QUESTIONS)}")
    if question.argument == ":<methods>" and not names:
        raise DiagnosticsError(f"--explain={name} needs a method, as in --explain={name}:Main.main")
    if question.argument.startswith(":") and not names:
        raise DiagnosticsError(f"--explain={name} needs a class name, as in --explain={name}:com.example.*")
    if names and not question.argument:
        raise DiagnosticsError(f"--explain={name} takes no names")
    return question, Names(names)
