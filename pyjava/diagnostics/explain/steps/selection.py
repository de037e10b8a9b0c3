"""Which methods the patterns select, and what to say of a pattern that gave no step."""

from __future__ import annotations

from difflib import get_close_matches
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from pyjava.diagnostics.explain.steps.patterns import Pattern, is_generated, is_the_programs, patterns_in
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_NATIVE

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method

_SHOWN = 5


class Selection:
    """It holds names, and so keeps no class from being unloaded."""

    def __init__(self, text: str) -> None:
        self.patterns = patterns_in(text)
        self._chosen: WeakKeyDictionary[JavaClass, dict[str, list[Pattern]]] = WeakKeyDictionary()  # by signature
        self._of_the_program: set[Pattern] = set()
        self._own_classes: dict[str, list[str]] = {}  # with their methods' names, as are those that a pattern names
        self._named: dict[Pattern, dict[str, list[str]]] = {each: {} for each in self.patterns}
        self._found: dict[Pattern, dict[str, bool]] = {each: {} for each in self.patterns}  # whether it has bytecode

    def in_class(self, klass: JavaClass) -> dict[str, list[Pattern]]:
        """The signatures of its selected methods, each with the patterns that select it."""
        if (chosen := self._chosen.get(klass)) is None:
            chosen = self._chosen[klass] = self._choose(klass)
        return chosen

    def of(self, method: Method) -> list[Pattern]:
        """A pattern that names a `Stack` of the program's does not mean the library's too."""
        patterns = self.in_class(method.owner).get(method.signature, [])
        if patterns and not is_the_programs(method.owner):
            return [each for each in patterns if each not in self._of_the_program]
        return patterns

    def _choose(self, klass: JavaClass) -> dict[str, list[Pattern]]:
        chosen: dict[str, list[Pattern]] = {}
        if (is_own := is_the_programs(klass)) and not is_generated(klass):
            self._own_classes[klass.java_name] = _names_of_methods(klass)
        for pattern in self.patterns:
            if (methods := pattern.methods_in(klass)) is not None:
                self._named[pattern][klass.java_name] = _names_of_methods(klass)
            for method in methods or ():
                has_code = not method.flags & (ACC_ABSTRACT | ACC_NATIVE)
                found, name = self._found[pattern], f"{klass.java_name}.{method.name}"
                found[name] = found.get(name) or has_code
                if has_code:
                    chosen.setdefault(method.signature, []).append(pattern)
                    self._of_the_program.update([pattern] * is_own)
        return chosen

    def why_no_step(self, pattern: Pattern, when: str) -> str:
        found, named = dict(self._found[pattern]), dict(self._named[pattern])
        if list(found) == ["java.lang.Object.<init>"]:
            return "pyjava leaves out the calls of Object's empty constructor."
        if with_code := [name for name, has_code in found.items() if has_code]:
            matches = f" It matches {_listed(with_code)}." * (with_code != [pattern.text])
            return f"{pattern.text} was not called{when}.{matches}"
        if found:
            return f"{pattern.text} names only abstract or native methods, which have no instructions."
        if named and "*" not in pattern.text.rpartition(".")[0] and pattern.last_name not in ("java", "class"):
            declared = {f"{klass}.{name}": name for klass, names in named.items() for name in names}
            close = get_close_matches(pattern.last_name, set(declared.values()))
            listed = _listed([each for each, name in declared.items() if name in close or not close])
            hint = f" Did you mean {listed}?" if close else f" Those declared are {listed}." * bool(listed)
            return f"No method matches {pattern.text}. An inherited one goes by the class that declares it.{hint}"
        similar = _listed(self._similar_to(pattern.text.removesuffix(".java").removesuffix(".class")))
        hint = f" Did you mean {similar}?" * bool(similar)
        return f"No method of a class that was loaded{when} matches {pattern.text}.{hint}"

    def _similar_to(self, text: str) -> list[str]:
        """The program's classes and methods, whatever their package and case."""
        spellings: dict[str, list[str]] = {}
        for klass, names in list(self._own_classes.items()):
            simple = klass.rpartition(".")[2]
            spellings.setdefault(simple.lower(), []).append(klass)
            for name in names:
                for spelling in (name, f"{simple}.{name}"):
                    spellings.setdefault(spelling.lower(), []).append(f"{klass}.{name}")
        wanted = ".".join(text.lower().replace("*", "").strip(".").split(".")[-2:])
        return [each for close in get_close_matches(wanted, spellings, n=1, cutoff=0.75) for each in spellings[close]]


def _names_of_methods(klass: JavaClass) -> list[str]:
    return list(dict.fromkeys(each.name for each in klass.methods.values()))


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_SHOWN]) + f" and {len(names) - _SHOWN:,} more" * (len(names) > _SHOWN)
