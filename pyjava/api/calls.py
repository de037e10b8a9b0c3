"""The Python function for a group of overloads. It learns the types that it is called with, to skip the choice."""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Callable
from functools import lru_cache
from time import monotonic
from typing import TYPE_CHECKING, Any

from pyjava.api import kinds
from pyjava.api.conversion import LOOSE, java_object_of
from pyjava.api.gate import Gate, crossing
from pyjava.api.kinds import Kind
from pyjava.api.makers import Makers
from pyjava.api.overloads import Match, Overload, choose
from pyjava.api.results import wrap
from pyjava.vm.classes.java_class import INITIALISED
from pyjava.vm.classes.selection import select_method
from pyjava.vm.host.code import CodeObject, compile_function, copy_of, make_function, swap_code
from pyjava.vm.host.threads import on_roomy_frame

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Method

_BRIEF = 0.001  # seconds
_CALLS_BEFORE_SHORTCUT = 8  # brief ones
_MAX_SHORTCUTS = 4
_MAX_MATCHES = 64

# Tests that an argument `a` has a kind. No text of Java's gets into the generated source.
_GUARDS = {
    kinds.NULL: "{a} is None",
    kinds.BOOLEAN: "type({a}) is bool",
    kinds.FLOAT: "type({a}) is float",
    kinds.INT: "type({a}) is int and -0x80000000 <= {a} <= 0x7fffffff",
    kinds.LONG: "type({a}) is int and 0x80000000 < abs({a}) <= 0x7fffffffffffffff",
    kinds.TEXT: "type({a}) is str",  # a letter goes the same way, unless no overload takes a string
    kinds.LETTER: "type({a}) is str",
}
_START = "def call(*arguments):\n"
_END = "    return run(choose_and_call, arguments)\n"
_CALL = """\
try:
    result = {call}
except BaseException as error:
    failure = error
else:
    if not thread.interruption and not thread.pending:
        return result
    failure = None"""
_SHORTCUT = """\
    if len(arguments) == {count}:
        [{names}] = arguments
        thread = running.get(get_ident())
        if {guards} and thread and not thread.is_stoppable and not threads.has_ended:
{crossing}
            try:
                return finish(None, failure)
            finally:
                del failure  # whose traceback has this frame
"""


@lru_cache(256)
def _compiled(source: str) -> CodeObject:
    return compile_function(source)


def function_for(gate: Gate, overloads: list[Overload], name: str) -> Callable[..., Any]:
    function = _Group(gate, overloads).function
    function.__name__ = function.__qualname__ = name
    function.__doc__ = "\n".join(sorted(map(str, overloads)))
    return function


class _Group:
    def __init__(self, gate: Gate, overloads: list[Overload]) -> None:
        self.gate = gate
        self.makers = gate.vm.state(Makers)
        self.overloads = overloads
        self.matches: dict[tuple[Kind, ...], Match] = {}
        self.counts: dict[tuple[Kind, ...], int] = {}
        self.shortcuts: list[str] = []
        self.namespace: dict[str, Any] = {"run": gate.run, "choose_and_call": self.choose_and_call}
        self.function = make_function(_compiled(_START + _END), self.namespace)
        self.is_brief = False  # whether the last call was

    def choose_and_call(self, arguments: tuple[Any, ...]) -> Any:
        """A roomy frame takes microseconds to get, and may halve the time of a long call."""
        started = monotonic()
        try:
            return self._call(arguments) if self.is_brief else on_roomy_frame(self._call, arguments)
        finally:
            self.is_brief = monotonic() - started < _BRIEF

    def _call(self, arguments: tuple[Any, ...]) -> Any:
        vm, found = self.gate.vm, tuple(map(self.makers.kind_of, arguments))
        if not (match := self.matches.get(found)):
            if len(self.matches) == _MAX_MATCHES:  # each keeps its classes from being unloaded
                self.matches, self.counts = {}, {}
            match = self.matches[found] = choose(self.overloads, found, arguments)
        values, method = match.convert(arguments), match.overload.method
        if method.name == "<init>" and match.overload.receiver:  # a Python subclass has allocated it
            return vm.calls.exact(method, *values)
        if method.name == "<init>":
            created = vm.objects.allocate(method.owner)
            vm.calls.exact(method, created, *values)
            return wrap(created)
        if method.is_static:
            vm.classes.initialised(method.owner)
        elif values[0] is None:
            raise vm.exceptions.new("java/lang/NullPointerException")
        elif self.makers.is_virtual(match.overload, arguments[0]):
            method = select_method(values[0].vm_class, method)
            # Python finds a subclass's override by itself, so this call is `super().name()` or `Base.name(self)`.
            method = getattr(type(arguments[0]), "_overridden", {}).get(method, method)
        count = self.counts[found] = self.counts.get(found, 1) + self.is_brief
        if count == _CALLS_BEFORE_SHORTCUT and self.is_brief:
            with vm.classes.lock:
                self._add_shortcut(found, match, method)
        read = self.makers.reader_for(match.overload.result)
        return read(vm.calls.exact(method, *values)) if read else vm.calls.exact(method, *values)

    def _add_shortcut(self, found: tuple[Kind, ...], match: Match, method: Method) -> None:
        number, threads = len(self.shortcuts), self.gate.vm.threads
        is_ready = method.owner.state == INITIALISED or not method.is_static
        is_simple = all(kind.form == "object" or kind in _GUARDS for kind in found) and not match.is_spread
        if number == _MAX_SHORTCUTS or not is_ready or not is_simple or match.phase >= LOOSE:
            return
        read = self.makers.reader_for(match.overload.result)
        names = {"threads": threads, "running": threads.running, "get_ident": get_ident, "finish": self.gate.finish}
        names |= {f"method{number}": method, f"read{number}": read}
        variables, guards, values = [f"a{position}" for position in range(len(found))], [], []
        for variable, kind, convert in zip(variables, found, match.converters, strict=True):
            type_name, converter_name = f"type{number}{variable}", f"convert{number}{variable}"
            names |= {type_name: kind.form == "object" and kind.detail.facade, converter_name: convert}
            guards.append(_GUARDS[kind].format(a=variable) if kind in _GUARDS else f"type({variable}) is {type_name}")
            if convert is java_object_of:
                values.append(f"{variable}._java")
            else:
                values.append(variable if convert in (int, float, bool) else f"{converter_name}({variable})")
        call = f"(method{number}.function or method{number}.entry())({', '.join(values)})"
        shortcut = _SHORTCUT.format(
            count=len(found),
            names=", ".join(variables),
            guards=" and ".join(guards) or "True",
            crossing=crossing(_CALL.format(call=f"read{number}({call})" if read else call), 12),
        )
        self.shortcuts.append(shortcut)
        self.namespace.update(names)
        swap_code(self.function, copy_of(_compiled("".join([_START, *self.shortcuts, _END]))))
