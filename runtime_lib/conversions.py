"""How a native's annotations convert its arguments and its result.

| Annotation  | Java type   |
|-------------|-------------|
| `str`       | String      |
| `bytes`     | byte[], copied |
| `JavaClass` | Class       |
| `Loader`    | ClassLoader, as a parameter; null is the boot loader |

A null argument is a NullPointerException unless the annotation ends in `| None`. Any other annotation leaves the
value as it is. Annotations are matched as text, so a module of natives has `from __future__ import annotations`.
"""

from __future__ import annotations

from operator import attrgetter
from typing import TYPE_CHECKING, Any

from pyjava.vm.heap.strings import text_of
from pyjava.vm.host.code import parameter_names

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.execution.functions import Converter
    from pyjava.vm.machine import Machine

_FROM_JAVA: dict[str, Converter] = {
    "str": text_of,
    "bytes": lambda array: array.data.tobytes(),
    "JavaClass": attrgetter("vm_peer"),
}


def converters_for(vm: Machine, function: Function) -> tuple[tuple[Converter | None, ...], Converter | None]:
    annotations = function.__annotations__
    parameters = tuple([_parameter(vm, annotations.get(name, "")) for name in parameter_names(function)[1:]])
    return parameters, _result(vm, annotations.get("return", ""))


def _parameter(vm: Machine, annotation: str) -> Converter | None:
    if annotation == "Loader":
        return vm.classes.loader_of
    convert = _FROM_JAVA.get(annotation.removesuffix(" | None"))
    if convert is None:
        return None
    if annotation.endswith(" | None"):
        return _passing_null(convert)

    def convert_non_null(value: Any) -> Any:
        if value is None:
            raise vm.exceptions.new("java/lang/NullPointerException")
        return convert(value)

    return convert_non_null


def _result(vm: Machine, annotation: str) -> Converter | None:
    to_java: dict[str, Converter] = {
        "str": vm.strings.new,
        "bytes": vm.objects.byte_array,
        "JavaClass": attrgetter("mirror"),
    }
    convert = to_java.get(annotation.removesuffix(" | None"))
    return _passing_null(convert) if convert and annotation.endswith(" | None") else convert


def _passing_null(convert: Converter) -> Converter:
    return lambda value: None if value is None else convert(value)
