"""String concatenation (JLS 15.18.1), linked as `StringConcatFactory` specifies. It is one Python `%`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.vm.classfile.model import STRING
from pyjava.vm.heap.strings import text_of
from pyjava.vm.host.code import instantiate
from pyjava.vm.invoke.dynamic_sites import CallSite, require
from pyjava.vm.invoke.method_types import resolve_signature
from pyjava.vm.invoke.templates import argument_list

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.heap.objects import JavaString
    from pyjava.vm.machine import Machine

_ARGUMENT, _CONSTANT = "\1", "\2"  # the tags in a recipe
_MAX_SLOTS = 200
_SPECIFIERS = {"B": "%d", "S": "%d", "I": "%d", "J": "%d", "C": "%c"}  # the types that `%` itself writes as Java does


class Texts:
    """String conversion (JLS 5.1.11) to Python's text, and the way back."""

    def __init__(self, vm: Machine) -> None:
        string_class = vm.classes.boot_class("java/lang/String")
        string_type, heap, new_string = string_class.instance_type(), vm.heap, vm.strings.new
        helper = vm.classes.initialised("java/lang/StringConcatHelper")
        string_of = helper.methods["stringOf(Ljava/lang/Object;)Ljava/lang/String;"]
        of_float = string_class.methods["valueOf(F)Ljava/lang/String;"]
        of_double = string_class.methods["valueOf(D)Ljava/lang/String;"]

        def of_reference(value: Any) -> str:
            return text_of(value if type(value) is string_type else string_of.entry()(value))

        def to_string(text: str) -> JavaString:
            heap.allowance -= len(text)
            if heap.allowance < 0:
                vm.memory.make_room(len(text))
            return new_string(text)

        self.to_string = to_string
        # By the first letter of a descriptor, for the types that have no specifier.
        self.converters: dict[str, Callable[[Any], str]] = {
            "L": of_reference,
            "[": of_reference,
            "Z": lambda value: "true" if value else "false",
            "F": lambda value: text_of(of_float.entry()(value)),
            "D": lambda value: text_of(of_double.entry()(value)),
        }


def specifier_for(descriptor: str) -> str:
    return _SPECIFIERS.get(descriptor, "%s")


def literal(text: str) -> str:
    return text.replace("%", "%%")


def link_concatenation(site: CallSite) -> Function:
    signature = resolve_signature(site.caller, site.descriptor)
    types = [each.descriptor for each in signature.parameters]
    recipe: str = site.argument(0, STRING)
    constants = [site.argument(position, STRING) for position in range(1, len(site.arguments))]
    require(signature.result.name == "java/lang/String")
    require(len(types) + types.count("J") + types.count("D") <= _MAX_SLOTS)
    require(recipe.count(_ARGUMENT) == len(types) and recipe.count(_CONSTANT) == len(constants))

    fillers = {_ARGUMENT: map(specifier_for, types), _CONSTANT: map(literal, constants)}
    template = "".join([next(fillers[each]) if each in fillers else each for each in literal(recipe)])
    texts = site.caller.vm.state(Texts)
    converters = {
        f"convert{number}": texts.converters[each[0]] for number, each in enumerate(types) if each not in _SPECIFIERS
    }
    values = "".join(
        [
            f"a{number}, " if each in _SPECIFIERS else f"convert{number}(a{number}), "
            for number, each in enumerate(types)
        ]
    )
    source = f"def concatenate({argument_list(len(types))}): return to_string(template % ({values}))"
    function = instantiate(source, template=template, to_string=texts.to_string, **converters)
    function.concatenates = template, types  # type: ignore[attr-defined]  # for machine code, which does it by itself
    return function
