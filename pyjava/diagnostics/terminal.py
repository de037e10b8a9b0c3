"""What the launcher draws on a terminal. Text from class files goes through `plain`, and never through markup."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from pyjava.diagnostics.log_output import CLASS_INIT, CLASS_LOAD, CLASS_UNLOAD, LogOutput
from pyjava.vm.events import ClassLoaded, ClassUnloaded, Event, InitialisationStarted, PhaseEntered

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass

_LOADER_STYLES = {"bootstrap": "blue", "platform": "cyan", "app": "bold green"}
_OTHER_LOADERS = "bold magenta"


def plain(text: str) -> str:
    """`text` with control characters spelt out, so that a name cannot steer the terminal."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)


def show_notice(message: str) -> None:
    Console(stderr=True).print(Text(plain(message), "dim"), soft_wrap=True)


class ClassView:
    """`-verbose:class` for people: a heading for each phase, and a colour for each kind of loader."""

    def __init__(self, output: LogOutput) -> None:
        self._wanted = output.tag_sets
        self._console = Console(stderr=output.name == "stderr")
        self._start = time.monotonic()

    def __call__(self, event: Event) -> None:
        with suppress(OSError):  # the terminal has gone
            if isinstance(event, PhaseEntered):
                self._console.rule(Text(event.name, "bold"), align="left", style="dim")
            elif isinstance(event, ClassLoaded) and CLASS_LOAD in self._wanted:
                self._show_class(event.klass, event.klass.source or "")
            elif isinstance(event, InitialisationStarted) and CLASS_INIT in self._wanted:
                self._show_class(event.klass, f"initialised by {event.trigger}")
            elif isinstance(event, ClassUnloaded) and CLASS_UNLOAD in self._wanted:
                self._show("unloaded", "red", event.name, "")

    def _show_class(self, klass: JavaClass, remark: str) -> None:
        loader = klass.loader.description.replace("'", "")
        self._show(loader, _LOADER_STYLES.get(loader, _OTHER_LOADERS), klass.java_name, remark)

    def _show(self, label: str, style: str, name: str, remark: str) -> None:
        line = Text.assemble(
            (f"{time.monotonic() - self._start:7.3f}s ", "dim"),
            (f"{plain(label):9} ", style),
            plain(name),
            (f"  {plain(remark)}", "dim"),
        )
        self._console.print(line, soft_wrap=True)
