"""How users name methods."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.differences import is_made_by_the_vm
from pyjava.diagnostics.explain.names import Names, dotted

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method


def is_the_programs(klass: JavaClass) -> bool:
    """The JDK's tools are the library's too, though the application's loader defines them."""
    loader, module = klass.loader, klass.module.name
    if loader.is_privileged or loader.is_for_reflection:
        return False
    return not (loader.is_builtin and module and klass.vm.home.has_module(module))


def is_generated(klass: JavaClass) -> bool:
    """Whether it only stands behind a call site."""
    return is_made_by_the_vm(klass) or (klass.is_hidden and "$$" in klass.name)


class _Reading:
    """A pattern taken as these classes and, of each, these methods."""

    def __init__(self, classes: str, methods: str) -> None:
        self._classes, self.methods = Names(classes), re.compile(".*".join(map(re.escape, re.split(r"\*+", methods))))
        # `*` or `Main*` would else spend the limit on classes that the user has never heard of.
        self.covers_library = "*" not in classes or "." in classes.partition("*")[0]
        self._may_be_nested = not classes.endswith(".*")

    def covers(self, name: str, is_own: bool) -> bool:
        """A nested class may be spelt as in source code. One of the program's may also go without its outer class."""
        if not (is_own or self.covers_library):
            return False
        spellings = [name]
        if "$" in name and self._may_be_nested and (is_own or "." in self._classes.text):
            spellings += [each.replace("$", ".") for each in (name, name.rpartition(".")[2])]
        return any(map(self._classes.match, spellings))


class Pattern:
    """`Class.method` or `Class`. Only the classes themselves can tell which of the two `a.b` is."""

    def __init__(self, text: str) -> None:
        self.text = text
        classes, _, self.last_name = text.rpartition(".")
        self._readings = [_Reading(text, "*"), *([_Reading(classes, self.last_name)] if classes else [])]
        self.covers_library = any(each.covers_library for each in self._readings)

    def methods_in(self, klass: JavaClass) -> list[Method] | None:
        """None if it does not name the class."""
        name, is_own = dotted(klass.pool.file.name), is_the_programs(klass)
        readings = [each for each in self._readings if each.covers(name, is_own)]
        if not readings or is_generated(klass):
            return None
        return [each for each in klass.methods.values() if any(one.methods.fullmatch(each.name) for one in readings)]


def patterns_in(text: str) -> list[Pattern]:
    """They are joined by commas. Parameters are passed over, so a name stands for all of its overloads."""
    parts = re.sub(r"::|#|/", ".", re.sub(r"\([^)]*\)[^,]*", "", text)).split(",")
    return [Pattern(each) for each in dict.fromkeys(map(str.strip, parts)) if each]
