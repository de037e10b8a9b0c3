"""What can be told of a failure, by its kind. Most are never asked about, so for those the work is put off."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any
from weakref import ref

from pyjava.diagnostics.explain.linkage import mismatches, module_options, native_libraries, stacks
from pyjava.diagnostics.explain.linkage.missing_classes import MissingClasses
from pyjava.diagnostics.explain.linkage.searches import Searches
from pyjava.diagnostics.explain.names import Names, dotted, innermost_and_own, message_of, source_of, visible_frames
from pyjava.diagnostics.explain.output import Answer
from pyjava.diagnostics.explain.places import Places
from pyjava.vm.threads.frames import describe_frame

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

_NO_METHOD = re.compile(r"java\.lang\.NoSuchMethodException: ([^\s(]+)\.([^.(]+)\(.*")
_REMEMBERED = 1000


class Evidence:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.searches = Searches(vm)
        self.places = Places(vm.release.feature)
        self._missing = MissingClasses(vm, self.places, self.searches)
        self._first_failures: dict[tuple[int, str], list[str]] = {}  # by each erroneous class's loader and name
        self._gathered: dict[str, Answer] = {}  # by error. The VM repeats an error without its subjects.

    def note_first_failure(self, klass: JavaClass, throwable: JavaObject) -> None:
        frames = innermost_and_own(visible_frames(stacks.recorded_in(throwable)))
        lines = [message_of(throwable), *(f"at {describe_frame(each)}" for each in frames)]
        self._first_failures[klass.loader.serial, klass.name] = lines

    def for_message(
        self, error: str, missing: str | None, frames: Sequence[JavaFrame], is_final: bool
    ) -> Callable[[], Answer]:
        """For a throwable of the library's or the program's, which has nothing but its text."""
        if missing and frames and frames[0][0].method.name == "forName0" and not self.searches.has_asked(missing):
            remedy = "No loader was asked, since that is no binary name. One has dots, as in java.util.Map$Entry"
            return {"missing": dotted(missing), "remedy": remedy}.copy
        if missing:
            return self._for_missing(missing, is_final, _loaders_in(frames)[:1] or [self.vm.classes.boot_loader])
        return partial(self._from_text, error)

    def for_subjects(
        self, error: str, subjects: dict[str, Any], frames: Sequence[JavaFrame], at_once: bool
    ) -> Callable[[], Answer]:
        """For one of the VM's. Unless the evidence is gathered `at_once`, it is lost if the class is unloaded."""
        if "missing" in subjects:
            return self._for_missing(subjects["missing"], True, [subjects["loader"]])
        if "supplier" in subjects and not at_once:
            return partial(self._for_look_up, error, ref(subjects["supplier"]), subjects.get("member"))
        if error not in self._gathered:
            if len(self._gathered) > _REMEMBERED:
                self._gathered.clear()
            self._gathered[error] = self._from_subjects(error, subjects, _loaders_in(frames))
        return self._gathered[error].copy

    def for_silent_misses(self, names: Names) -> dict[str, Callable[[], Answer]]:
        misses = self.searches.without_exception(names)
        return {name: partial(self._missing.explain, name, searchers, None) for name, searchers in misses.items()}

    def _for_missing(self, name: str, is_final: bool, otherwise: list[Loader]) -> Callable[[], Answer]:
        return cache(partial(self._missing.explain, name, *self.searches.failed(name, is_final, otherwise)))

    def _for_look_up(self, error: str, supplier: ref[JavaClass], member: tuple[str, str] | None) -> Answer:
        klass = supplier()
        return mismatches.for_mismatch(self.places, error, {"supplier": klass, "member": member}, []) if klass else {}

    def _from_text(self, error: str) -> Answer:
        if error in self._gathered:
            return self._gathered[error]
        if named := _NO_METHOD.fullmatch(error):
            classes = self.searches.loaded(named[1].replace(".", "/"))
            return mismatches.for_reflection(classes[0], named[2]) if len(classes) == 1 else {}
        if "UnsatisfiedLinkError" in error:
            return native_libraries.for_library(error)
        return module_options.for_message(self.vm, error, self.searches.loaded)

    def _from_subjects(self, error: str, subjects: dict[str, Any], loaders: list[Loader]) -> Answer:
        if "supplier" in subjects:
            accessor = subjects.get("accessor") or subjects.get("user")
            is_access = accessor and error.startswith("java.lang.IllegalAccessError")
            return {
                **(module_options.for_access(accessor, subjects["supplier"]) if accessor and is_access else {}),
                **mismatches.for_mismatch(self.places, error, subjects, loaders),
            }
        if "actual" in subjects:
            return {role: mismatches.home_of(subjects[role]) for role in ("actual", "expected")}
        if "rivals" in subjects or "duplicates" in subjects:
            pairs = subjects.get("rivals", {}).items() or [(each.loader, each) for each in subjects["duplicates"]]
            return mismatches.for_rivals(self.places, pairs)
        if klass := subjects.get("erroneous") or subjects.get("unverifiable") or subjects.get("unbound"):
            return {
                "supplier": klass.java_name,
                "supplier_source": source_of(klass),
                "first_failure": self._first_failures.get((klass.loader.serial, klass.name)),
                "symbols": subjects.get("symbols"),
            }
        if "misnamed" in subjects:
            return mismatches.for_misnamed_class(subjects["misnamed"], subjects["source"])
        loader = subjects.get("loader") or self.vm.classes.boot_loader
        if "circular" in subjects:
            return mismatches.for_circular_class(self.places, subjects["circular"], loader)
        return mismatches.for_unreadable_class(self.places, subjects["unreadable"], loader, subjects["data"])


def _loaders_in(frames: Sequence[JavaFrame]) -> list[Loader]:
    loaders = dict.fromkeys(body.method.owner.loader for body, _ in frames)
    return [each for each in loaders if not each.is_privileged]
