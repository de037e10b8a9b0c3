"""Choosing among methods of one name, by the phases of JLS 15.12.2 and then by the looser conversions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from pyjava.api.conversion import BOXING, LOOSE, fit, new_array
from pyjava.api.kinds import Kind, describe
from pyjava.api.makers import Convert
from pyjava.api.proxies import functional_method
from pyjava.vm.classes.loading import load_type
from pyjava.vm.classfile.descriptors import source_name, split_method_descriptor
from pyjava.vm.classfile.model import ACC_VARARGS
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.host.locks import lazy_property
from pyjava.vm.invoke.boxing import WIDER

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method


class Overload:
    """`receiver` is the class that an instance method is called through. It counts as the first parameter."""

    def __init__(self, method: Method, receiver: JavaClass | None) -> None:
        self.method = method
        self.receiver = receiver
        self.descriptors, self.result = split_method_descriptor(method.descriptor)
        self.arity = len(self.descriptors) + bool(receiver)

    @lazy_property
    def parameters(self) -> list[JavaClass]:
        declared = [load_type(self.method.owner.loader, each) for each in self.descriptors]
        return [self.receiver, *declared] if self.receiver else declared

    def __str__(self) -> str:
        method, names = self.method, list(map(source_name, self.descriptors))
        if method.flags & ACC_VARARGS and names:
            names[-1] = names[-1].removesuffix("[]") + "..."
        if method.name == "<init>":
            return f"{method.owner.java_name}({', '.join(names)})"
        return f"{'static ' * method.is_static}{source_name(self.result)} {method.name}({', '.join(names)})"


class Match(NamedTuple):
    overload: Overload
    phase: float
    targets: list[JavaClass]  # for each argument
    converters: list[Convert]  # for each parameter
    is_spread: bool  # whether the last parameter takes all remaining arguments

    def convert(self, arguments: tuple[Any, ...]) -> list[Any]:
        if self.is_spread:
            fixed = len(self.converters) - 1
            arguments = (*arguments[:fixed], arguments[fixed:])
        return [convert(argument) for convert, argument in zip(self.converters, arguments, strict=True)]


def choose(overloads: list[Overload], kinds: tuple[Kind, ...], arguments: tuple[Any, ...]) -> Match:
    matches: list[Match] = []
    unloadable = None
    for overload in overloads:
        try:
            matches += filter(None, (_match(overload, kinds), _match_spread(overload, kinds)))
        except Thrown as thrown:  # a parameter's class is missing, which matters only if no other overload fits
            unloadable = thrown
    if not matches:
        raise unloadable or _refusal("no overload takes", overloads, arguments)
    first_phase = min(match.phase for match in matches)
    matches = [match for match in matches if match.phase == first_phase]
    best = [one for one in matches if all(_is_as_specific(one, other, kinds) for other in matches)]
    if not best:
        raise _refusal("pyjava.method must choose between the overloads for", [m.overload for m in matches], arguments)
    return best[0]


def _match(overload: Overload, kinds: tuple[Kind, ...]) -> Match | None:
    if overload.arity != len(kinds):
        return None
    fits = list(filter(None, map(fit, kinds, overload.parameters)))
    if len(fits) < len(kinds):
        return None
    phase = max([each.level for each in fits], default=0)
    return Match(overload, phase, overload.parameters, [each.convert for each in fits], False)


def _match_spread(overload: Overload, kinds: tuple[Kind, ...]) -> Match | None:
    fixed = overload.arity - 1
    if not overload.method.flags & ACC_VARARGS or not 0 <= fixed <= len(kinds):
        return None
    *leading, rest = overload.parameters
    if not rest.component:
        return None
    targets = [*leading, *[rest.component] * (len(kinds) - fixed)]
    fits = list(filter(None, map(fit, kinds, targets)))
    if len(fits) < len(kinds):
        return None
    level = max([each.level for each in fits], default=0)
    # Java's third phase comes before the loose conversions, but a list in the array's place is that array.
    is_list = len(kinds) == overload.arity and kinds[-1].form == "sequence"
    phase = BOXING + (1 + level) / 3 if level < LOOSE and not is_list else 100 + level
    converters = [*(each.convert for each in fits[:fixed]), lambda items: new_array(rest, items)]
    return Match(overload, phase, [*targets, rest.component], converters, True)


def _is_as_specific(one: Match, other: Match, kinds: tuple[Kind, ...]) -> bool:
    """JLS 15.12.2.5. Where arguments are spread, the array's element counts even if it gets none."""
    return all(map(_is_subtype, one.targets, other.targets, (*kinds, Kind("other"))))


def _is_subtype(one: JavaClass, other: JavaClass, kind: Kind) -> bool:
    if one.is_primitive and other.is_primitive:
        return other.descriptor in WIDER[one.descriptor]
    if other in one.supertypes or one.is_primitive:
        return True
    if kind.form == "sequence" and one.component and other.component:
        return _is_subtype(one.component, other.component, next(iter(kind.detail), kind))
    if kind.form == "callable":  # a function that may have a result suits the interface that takes one
        returns = [(method := functional_method(each)) and method.descriptor[-1] != "V" for each in (one, other)]
        return returns == [True, False]
    return False


def _refusal(problem: str, overloads: list[Overload], arguments: tuple[Any, ...]) -> TypeError:
    first = overloads[0]
    given = ", ".join(map(describe, arguments[bool(first.receiver) :]))
    name = f"{(first.receiver or first.method.owner).java_name}.{first.method.name}"
    return TypeError("\n    ".join([f"{name}: {problem} ({given}). There are:", *sorted(map(str, overloads))]))
