"""Field and method descriptors (JVMS 4.3), and the ways that messages spell them."""

from __future__ import annotations

from functools import lru_cache

PRIMITIVE_NAMES = {
    "Z": "boolean", "B": "byte", "C": "char", "S": "short", "I": "int", "J": "long", "F": "float", "D": "double",
    "V": "void",
}  # fmt: skip

# The computational type (JVMS 2.11.1) of a descriptor's first letter. "A" is a reference.
KINDS = {"Z": "I", "B": "I", "C": "I", "S": "I", "I": "I", "J": "J", "F": "F", "D": "D", "L": "A", "[": "A", "V": "V"}

# A bias and a mask: `(value + bias & mask) - bias` narrows an int to that type.
NARROWING = {"B": (0x80, 0xFF), "C": (0, 0xFFFF), "S": (0x8000, 0xFFFF)}


@lru_cache(maxsize=8192)
def split_method_descriptor(descriptor: str) -> tuple[tuple[str, ...], str]:
    """The parameter descriptors and the return descriptor of a well-formed method descriptor."""
    parameters = []
    start = end = 1
    while descriptor[start] != ")":
        while descriptor[end] == "[":
            end += 1
        end = (descriptor.index(";", end) if descriptor[end] == "L" else end) + 1
        parameters.append(descriptor[start:end])
        start = end
    return tuple(parameters), descriptor[start + 1 :]


def slot_count(descriptor: str) -> int:
    """The local variable slots that a value of this type fills."""
    return 2 if descriptor in ("J", "D") else 1


def class_name_of(descriptor: str) -> str:
    """The name under which a reference type is loaded: an array's name is its descriptor."""
    return descriptor[1:-1] if descriptor[0] == "L" else descriptor


def descriptor_of(class_name: str) -> str:
    return class_name if class_name[0] == "[" else f"L{class_name};"


def source_name(descriptor: str) -> str:
    """A type as source code writes it: `java.lang.String[]`."""
    element = descriptor.lstrip("[")
    name = PRIMITIVE_NAMES.get(element) or element[1:-1].replace("/", ".")
    return name + "[]" * (len(descriptor) - len(element))


def source_signature(qualified_name: str, descriptor: str) -> str:
    """A method as HotSpot's messages write it: `int java.lang.String.indexOf(int, int)`."""
    parameters, result = split_method_descriptor(descriptor)
    return f"{source_name(result)} {qualified_name}({', '.join(map(source_name, parameters))})"
