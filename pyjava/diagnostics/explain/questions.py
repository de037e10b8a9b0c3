"""The `--explain` options: which questions were asked, and what answers each."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.hint import suggest_explanation
from pyjava.diagnostics.explain.names import Names
from pyjava.diagnostics.explain.output import Output
from pyjava.diagnostics.terminal import plain
from pyjava.launcher.command_line import LM_JAR, CommandLine
from pyjava.launcher.errors import LaunchError
from pyjava.vm.image.home import find_java_home

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.places import Place, Places
    from pyjava.vm.machine import Machine

# The module and class of each. Only those that are asked for are imported, so that the timeline costs little.
_LISTENERS = {
    "startup": "startup:Timeline", "class": "history:History", "linkage": "linkage:Linkage",
    "loaders": "loaders:Loaders", "threads": "threads:Threads", "code": "code:Disassembly",
}  # fmt: skip
_QUESTIONS = (*_LISTENERS, "class-path")
_NEED_NAMES, _TAKE_NO_NAMES = ("class", "code"), ("startup", "threads")
_CLASS_PATH = "-Djava.class.path="


class Questions:
    def __init__(self, options: dict[str, Any], line: CommandLine) -> None:
        self.line = line
        self.java_home = options["java_home"]
        self.asked = [_parse(each) for each in options["explain"]]
        kinds = {question for question, _ in self.asked}
        if options["explain_format"] == "trace" and kinds != {"startup"}:
            raise LaunchError("Error: --explain-format=trace is only for --explain=startup")
        self.need_no_vm = "class-path" in kinds or (kinds == {"code"} and line.target is None)
        if self.need_no_vm and (others := kinds - {"class-path", "code"}):
            raise LaunchError(f"Error: --explain=class-path runs no program, so it cannot be asked with {min(others)}")
        self.output = Output(options["explain_format"], options["explain_file"])

    def listen_to(self, vm: Machine) -> None:
        listeners = vm.events.listeners
        if suggest_explanation in listeners and any(question == "linkage" for question, _ in self.asked):
            listeners.remove(suggest_explanation)
        for question, names in self.asked:
            listeners.append(resolve_name(f"{__package__}.{_LISTENERS[question]}")(vm, names, self.output))

    def answer_from_files(self) -> int:
        """The exit status is 1 if the class path has a problem, or if no class has the name."""
        from pyjava.diagnostics.explain import class_path, code
        from pyjava.diagnostics.explain.places import Places

        home = find_java_home(self.java_home)
        places = self._places(Places(home.feature))
        answerers = {"class-path": class_path.check, "code": code.show_from_files}
        return max([answerers[question](home, places, names, self.output) for question, names in self.asked])

    def _places(self, places: Places) -> list[Place]:
        if self.line.mode == LM_JAR and self.line.target:
            jar, *added = places.of_class_path(self.line.target)
            return [*places.with_contents(jar), *added]
        given = [each.removeprefix(_CLASS_PATH) for each in self.line.vm_arguments if each.startswith(_CLASS_PATH)]
        return places.of_class_path(given[-1] if given else ".")


def _parse(text: str) -> tuple[str, Names]:
    question, _, names = text.partition(":")
    question = question.lower()
    if question not in _QUESTIONS:
        raise LaunchError(f"Error: --explain has no question '{plain(question)}'. It has: {', '.join(_QUESTIONS)}")
    if question in _NEED_NAMES and not names:
        raise LaunchError(f"Error: --explain={question} needs a class name, as in --explain={question}:com.example.*")
    if question in _TAKE_NO_NAMES and names:
        raise LaunchError(f"Error: --explain={question} takes no names")
    return question, Names(names)
