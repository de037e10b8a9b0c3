"""Java values and throwables as short texts. No Java code runs for them."""

from __future__ import annotations

import json
import math
from array import array
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.names import innermost_and_own, message_of
from pyjava.vm.classfile.descriptors import source_name
from pyjava.vm.exceptions.backtrace import frames_of
from pyjava.vm.heap.strings import text_of
from pyjava.vm.threads.frames import describe_frame

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaObject

_LONGEST_TEXT, _SHOWN_ELEMENTS, _SHOWN_CAUSES = 60, 5, 8
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t", "'": r"\'", "\\": r"\\"}
_BOXES = {
    f"java/lang/{name}": descriptor
    for name, descriptor in zip(
        ("Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double"), "ZBCSIJFD", strict=True
    )
}


def value_text(value: Any, descriptor: str) -> str:
    if descriptor[0] in "L[":
        return _reference_text(value, shows_elements=True)
    if descriptor == "Z":
        return "true" if value else "false"
    if descriptor == "C":
        character = _ESCAPES.get(chr(value), chr(value))
        return f"'{character}'" if character.isprintable() else f"'\\u{value:04x}'"
    if descriptor == "F" and math.isfinite(value):  # with the fewest digits that give the same float
        rounded = (float(f"{value:.{digits}g}") for digits in range(1, 10))
        value = next((each for each in rounded if array("f", [each])[0] == value), value)
    if descriptor in "FD" and value and math.isfinite(value) and not 1e-3 <= abs(value) < 1e7:
        digits, exponent = f"{Decimal(repr(value)).normalize():E}".split("E")
        return f"{digits}{'.0' * ('.' not in digits)}E{int(exponent)}"
    return json.dumps(value)  # which writes NaN and Infinity as Java does


def quoted(text: str) -> str:
    rest = f"... ({len(text)} characters)" * (len(text) > _LONGEST_TEXT)
    return json.dumps(text[:_LONGEST_TEXT], ensure_ascii=False) + rest


def _reference_text(value: Any, shows_elements: bool) -> str:
    if value is None:
        return "null"
    klass = value.vm_class
    if klass.component:
        return _array_text(value, shows_elements)
    library_name = klass.name if klass.loader.object is None else None
    if library_name == "java/lang/String" and value.value:
        return quoted(text_of(value))
    if library_name == "java/lang/Class" and value.vm_peer:
        return f"{source_name(value.vm_peer.descriptor)}.class"
    if library_name in _BOXES:
        return f"{klass.java_name} {value_text(value.value, _BOXES[library_name])}"
    for each in klass.superclasses():
        if each.superclass and each.superclass.name == "java/lang/Enum" and value.name:
            return f"{each.java_name}.{text_of(value.name)}"
    return f"an instance of {klass.java_name}"


def _array_text(value: Any, shows_elements: bool) -> str:
    descriptor, length = value.vm_class.component.descriptor, len(value.data)
    text = source_name(value.vm_class.descriptor).replace("[]", f"[{length}]", 1)
    if not (shows_elements and length):
        return text
    elements = [
        _reference_text(each, shows_elements=False) if descriptor[0] in "L[" else value_text(each, descriptor)
        for each in value.data[:_SHOWN_ELEMENTS]
    ]
    return f"{text} {{{', '.join(elements)}{', ...' * (length > _SHOWN_ELEMENTS)}}}"


def headline_of(throwable: JavaObject) -> str:
    return message_of(throwable).splitlines()[0]


def error_of(throwable: JavaObject) -> dict[str, Any]:
    """Its message and any further lines of that, the messages of its causes, and where the root cause was made."""
    chain = [throwable]
    while len(chain) <= _SHOWN_CAUSES and (cause := chain[-1].cause) and cause not in chain:
        chain.append(cause)
    frames = frames_of(chain[-1].backtrace) if chain[-1].backtrace else []
    return {
        "message": headline_of(throwable),
        "details": message_of(throwable).splitlines()[1:],
        "causes": [headline_of(each) for each in chain[1:]],
        "thrown_at": [describe_frame(each) for each in innermost_and_own(frames)],
    }
