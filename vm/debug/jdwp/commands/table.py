"""How a command is declared. Its annotations say how each argument is read, and `encoding` writes its result.

A `list` has its length in front. An argument of type `Reader` is the rest of the packet. A command that is declared
to return None has an empty reply.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.classes.members import Field, Method
from pyjava.vm.debug.jdwp.constants import Error
from pyjava.vm.debug.jdwp.reader import Reader
from pyjava.vm.debug.jdwp.session import Session
from pyjava.vm.debug.jdwp.values import Value
from pyjava.vm.heap.objects import JavaObject

Declared = TypeVar("Declared", bound=Callable[..., Any])

COMMANDS: dict[tuple[int, int], Callable[[Session, Reader], Any]] = {}


def instance_of(class_name: str, otherwise: Error) -> Callable[[Reader], JavaObject]:
    return lambda reader: reader.object(class_name, otherwise)


Byte = Annotated[int, Reader.byte]
Long = Annotated[int, Reader.long]
Thread = Annotated[JavaObject, Reader.thread]

_READERS: dict[object, Callable[[Reader], Any]] = {
    int: Reader.integer,
    str: Reader.string,
    bytes: Reader.counted,
    JavaObject: Reader.object,
    JavaClass: Reader.type,
    Method: Reader.method,
    Field: Reader.field,
    Value: Reader.value,
    Reader: lambda reader: reader,
}


def command(command_set: int, number: int) -> Callable[[Declared], Declared]:
    def declare(function: Declared) -> Declared:
        def run(session: Session, reader: Reader) -> Any:
            *parameters, result = _types_of(function)
            value = function(*[session if each is Session else _read(reader, each) for each in parameters])
            return b"" if result is type(None) else value

        COMMANDS[command_set, number] = run
        return function

    return declare


@cache
def _types_of(function: Callable[..., Any]) -> list[Any]:
    return list(get_type_hints(function, include_extras=True).values())


def _read(reader: Reader, declared: Any) -> Any:
    origin, parts = get_origin(declared), get_args(declared)
    if origin is list:
        return reader.repeated(lambda: _read(reader, parts[0]))
    if origin is tuple:
        return tuple([_read(reader, part) for part in parts])
    return parts[1](reader) if origin is Annotated else _READERS[declared](reader)
