"""Python functions in the place of Java methods."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Self

from pyjava.api.callbacks import callback
from pyjava.api.conversion import Converter
from pyjava.api.gate import Gate
from pyjava.api.overloads import Overload
from pyjava.api.results import reader_for, wrap
from pyjava.vm.classfile.model import ACC_ABSTRACT
from pyjava.vm.execution.functions import own_function, replace_function
from pyjava.vm.heap.objects import Thrown

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.machine import Machine


class Registration:
    """A hook or a subscription. `remove` ends it, as does the end of a `with` block."""

    def __init__(self, *undoings: Callable[[], None]) -> None:
        self._undoings = list(undoings)

    def remove(self) -> None:
        while self._undoings:
            self._undoings.pop()()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()


class Hooks:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.wrappers: dict[Method, list[Callable[..., Any]]] = {}  # innermost first

    def add(self, methods: list[Method], wrapper: Callable[..., Any]) -> Registration:
        concrete = [method for method in methods if not method.flags & ACC_ABSTRACT]
        if not concrete:
            raise TypeError(f"{methods[0].source_signature} is abstract: name a class that implements it")
        self.vm.execution.expects_redefinition = True
        for method in concrete:
            self.wrappers.setdefault(method, []).append(wrapper)
            self._install(method)
        return Registration(*[partial(self._remove, method, wrapper) for method in concrete])

    def _remove(self, method: Method, wrapper: Callable[..., Any]) -> None:
        self.wrappers[method].remove(wrapper)
        if not self.wrappers[method]:
            del self.wrappers[method]
        if not self.vm.threads.has_ended:
            self.vm.state(Gate).run(self._install, method)

    def _install(self, method: Method) -> None:
        function, inner = None, cache(partial(own_function, method))
        for wrapper in self.wrappers.get(method, ()):
            function = _hooked(method, partial(wrapper, _for_python(method, inner)))
            inner = partial(lambda found: found, function)  # type: ignore[assignment]
        replace_function(method, function)


def _hooked(method: Method, function: Callable[..., Any]) -> Function:
    if method.is_static:
        return partial(callback(method, lambda _: function), None)
    return callback(method, lambda this: partial(function, wrap(this)))


def _for_python(method: Method, find_function: Callable[[], Function]) -> Callable[..., Any]:
    """Runs that Java function, with no choice of overload and no virtual call."""
    vm, overload = method.owner.vm, Overload(method, None if method.is_static else method.owner)
    converters = cache(lambda: list(map(Converter, overload.parameters)))
    read = reader_for(overload.result)

    def call(*arguments: Any) -> Any:
        if len(arguments) != overload.arity:
            raise TypeError(f"{overload} takes {overload.arity} arguments here, not {len(arguments)}")
        values = [convert(each) for convert, each in zip(converters(), arguments, strict=True)]
        try:
            result = find_function()(*values)
        except vm.exceptions.catchable as error:
            raise Thrown(vm.exceptions.throwable_for(error)) from None
        return read(result) if read else result

    return partial(vm.state(Gate).run, call)
