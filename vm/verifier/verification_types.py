"""Verification types (JVMS 4.10.1.2).

A class is its internal name and an array its descriptor; every other type is a small integer. A long or double
takes two slots, on the operand stack as in the local variables.
"""

from __future__ import annotations

from functools import lru_cache

from pyjava.vm.classfile.descriptors import split_method_descriptor

Type = int | str
Types = tuple[Type, ...]

# The first seven are also the tags of JVMS 4.7.4.
TOP, INT, FLOAT, DOUBLE, LONG, NULL, UNINITIALIZED_THIS, DOUBLE_SECOND, LONG_SECOND = range(9)
UNINITIALIZED = 0x10000  # plus the offset of the `new` instruction
RETURN_ADDRESS = 0x20000  # plus the offset of the subroutine

OBJECT = "java/lang/Object"
THROWABLE = "java/lang/Throwable"
ARRAY_INTERFACES = ("java/lang/Cloneable", "java/io/Serializable")

SECOND_HALF: dict[Type, Type] = {LONG: LONG_SECOND, DOUBLE: DOUBLE_SECOND}
FIRST_HALF: dict[Type, Type] = {LONG_SECOND: LONG, DOUBLE_SECOND: DOUBLE}
PRIMITIVES: dict[str, Types] = {
    "V": (),
    "F": (FLOAT,),
    "J": (LONG, LONG_SECOND),
    "D": (DOUBLE, DOUBLE_SECOND),
    **dict.fromkeys("BCISZ", (INT,)),
}

_NAMES = ("top", "integer", "float", "double", "long", "null", "uninitializedThis", "double_2nd", "long_2nd")


def describe(type_: Type) -> str:
    if isinstance(type_, str):
        return f"'{type_}'"
    if type_ >= RETURN_ADDRESS:
        return f"return address {type_ - RETURN_ADDRESS}"
    return f"uninitialized {type_ - UNINITIALIZED}" if type_ >= UNINITIALIZED else _NAMES[type_]


def is_new(type_: Type) -> bool:
    """Whether this is the result of `new`, with its constructor still to be called."""
    return isinstance(type_, int) and UNINITIALIZED <= type_ < RETURN_ADDRESS


def is_return_address(type_: Type) -> bool:
    return isinstance(type_, int) and type_ >= RETURN_ADDRESS


def is_reference(type_: Type) -> bool:
    """Initialised or not."""
    return isinstance(type_, str) or type_ in (NULL, UNINITIALIZED_THIS) or is_new(type_)


def is_array(type_: Type) -> bool:
    return isinstance(type_, str) and type_[0] == "["


def component_of(array: str) -> str | None:
    """The type of an array's elements, or None if they are primitive."""
    return array[2:-1] if array[1] == "L" else array[1:] if array[1] == "[" else None


def dimensions_of(name: str) -> int:
    return len(name) - len(name.lstrip("["))


def slots_of(descriptor: str) -> Types:
    """The types that a field descriptor or a result puts on the stack."""
    if descriptor[0] == "L":
        return (descriptor[1:-1],)
    return (descriptor,) if descriptor[0] == "[" else PRIMITIVES[descriptor]


@lru_cache(maxsize=4096)
def signature_of(descriptor: str) -> tuple[Types, Types]:
    """The slots of a method descriptor's parameters, and of its result."""
    parameters, result = split_method_descriptor(descriptor)
    return tuple([slot for parameter in parameters for slot in slots_of(parameter)]), slots_of(result)
