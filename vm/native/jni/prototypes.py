"""Declaring a JNI function by its C prototype, without the JNIEnv. The types say how values are converted.

| Type                                       | The Python function has                          |
|--------------------------------------------|--------------------------------------------------|
| `jobject`, `jstring`, `jintArray` and such | The object. A result gets a local reference.     |
| `jclass`                                   | The `JavaClass`                                  |
| `jmethodID`, `jfieldID`                    | The `MethodId` or the `FieldId`                  |
| `utf`, which is `const char *`             | A `str`, or None                                 |
| `handle`, `pointer`                        | A reference or an address, as a number           |
| `...`, `va_list`                           | The `Rest` of the arguments                      |
| `status`, as a result                      | Nothing. C gets 0, or -1 after an exception.     |
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from pyjava.vm.classfile.descriptors import PRIMITIVE_NAMES

Decorated = TypeVar("Decorated", bound=Callable[..., Any])

# The letters of descriptors, by the words that stand for them in the functions' names.
PRIMITIVES = {name.capitalize(): letter for letter, name in PRIMITIVE_NAMES.items() if letter != "V"}
VALUES = {"Object": "L", **PRIMITIVES}
RESULTS = {**VALUES, "Void": "V"}


class Prototype(NamedTuple):
    result: str
    name: str
    parameters: tuple[str, ...]
    implementation: Callable[..., Any]


PROTOTYPES: dict[str, Prototype] = {}


def c_type(word: str) -> str:
    return "void" if word == "Void" else f"j{word.lower()}"


def jni(*declarations: str) -> Callable[[Decorated], Decorated]:
    """`implementation(env, *parameters)` throws as any native does. The exception is then pending."""

    def declare(implementation: Decorated) -> Decorated:
        for declaration in declarations:
            result, name, *parameters = declaration.replace("(", " ").replace(",", "").rstrip(")").split()
            PROTOTYPES[name] = Prototype(result, name, tuple(parameters), implementation)
        return implementation

    return declare
