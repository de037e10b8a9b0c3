"""A Python function as the code of a Java method."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.api.conversion import Converter
from pyjava.api.makers import Makers
from pyjava.api.primitives import RANGES
from pyjava.api.results import thrown_for
from pyjava.vm.classes.loading import load_type
from pyjava.vm.classfile.descriptors import split_method_descriptor

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.heap.objects import JavaObject

_PLAIN_RESULTS: dict[str, Callable[[Any], Any]] = {"V": lambda _: None, "Z": bool}


def callback(method: Method, find_function: Callable[[JavaObject], Callable[..., Any]]) -> Function:
    """Takes a receiver, from which it finds the Python function, and then the method's parameters."""
    vm = method.owner.vm
    parameters, result = split_method_descriptor(method.descriptor)
    readers = [vm.state(Makers).reader_for(each) for each in parameters]
    needs_reading, integers = any(readers), RANGES.get(result, ())
    write = _PLAIN_RESULTS.get(result)

    def call_back(this: JavaObject, *arguments: Any) -> Any:
        nonlocal write
        try:
            if needs_reading:
                arguments = [read(each) if read else each for read, each in zip(readers, arguments)]  # type: ignore[assignment]  # noqa: B905
            value = find_function(this)(*arguments)
            if type(value) is int and value in integers:
                return value
            write = write or Converter(load_type(method.owner.loader, result))
            return write(value)
        except BaseException as error:
            raise thrown_for(vm, error) from None

    return call_back
