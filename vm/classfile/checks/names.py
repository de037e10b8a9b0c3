"""Names (JVMS 4.2) and descriptors (JVMS 4.3). Before version 49, names are made of Java identifiers."""

from __future__ import annotations

import re
import unicodedata

from pyjava.vm.classfile.checks.subject import Subject
from pyjava.vm.classfile.model import ClassFileError

MAX_DIMENSIONS = 255


class _Grammar:
    def __init__(self, field_name: str, method_name: str, class_name: str) -> None:
        field_type = rf"\[{{0,{MAX_DIMENSIONS}}}+(?:[BCDFIJSZ]|L{class_name};)"
        self.field_name = re.compile(field_name).fullmatch
        self.method_name = re.compile(f"{method_name}|<init>|<clinit>").fullmatch
        self.class_name = re.compile(rf"{class_name}|(?=\[){field_type}").fullmatch
        self.field_descriptor = re.compile(field_type).fullmatch
        self.method_descriptor = re.compile(rf"\((?:{field_type})*+\)(?:V|{field_type})").fullmatch


_UNQUALIFIED = r"[^.;\[/]++"
_MODERN = _Grammar(_UNQUALIFIED, r"[^.;\[/<>]++", f"{_UNQUALIFIED}(?:/{_UNQUALIFIED})*+")
_IDENTIFIER = r"(?!\d)[\w$]++"
_OLD = _Grammar(_IDENTIFIER, _IDENTIFIER, r"(?!\d)(?:[\w$]|/(?!/))++")

_IDENTIFIER_START = frozenset({"Lu", "Ll", "Lt", "Lm", "Lo", "Nl", "Sc", "Pc"})
_IDENTIFIER_PART = frozenset({"Nd", "Mc", "Mn", "Cf", "Cc"})
_LEADING_TYPES = re.compile(r"\(?(?:\[{0,255}+(?:[BCDFIJSZ]|L[^.;\[/]++(?:/[^.;\[/]++)*+;)|\))*+")
_CLASS_OR_ARRAY = re.compile(r"\[*+L[^;]*+;|\[++.")


def _stand_in(character: str) -> str:
    """An ASCII character that may appear in an identifier exactly where this one may."""
    if character.isascii() and character != "\0":
        return character
    category = unicodedata.category(character)
    return "a" if category in _IDENTIFIER_START else "0" if category in _IDENTIFIER_PART else " "


def _as_ascii(text: str) -> str:
    return text if text.isascii() and "\0" not in text else "".join(map(_stand_in, text))


def check_class_name(subject: Subject, name: str) -> None:
    if not (_MODERN.class_name(name) if subject.major >= 49 else _OLD.class_name(_as_ascii(name))):
        if name.startswith("["):
            _explain_descriptor(subject, name)
        raise subject.error(f'Illegal class name "{name}"')


def check_field_name(subject: Subject, name: str) -> None:
    if not (_MODERN.field_name(name) if subject.major >= 49 else _OLD.field_name(_as_ascii(name))):
        raise ClassFileError(f'Illegal field name "{name}" in class {subject.name}')


def check_method_name(subject: Subject, name: str) -> None:
    if not (_MODERN.method_name(name) if subject.major >= 49 else _OLD.method_name(_as_ascii(name))):
        raise ClassFileError(f'Illegal method name "{name}" in class {subject.name}')


def check_field_descriptor(subject: Subject, name: str, text: str) -> None:
    if not (_MODERN.field_descriptor(text) if subject.major >= 49 else _OLD.field_descriptor(_as_ascii(text))):
        if text.startswith(("L", "[")):
            _explain_descriptor(subject, text)
        raise illegal_descriptor(subject, "Field", name, text)


def check_method_descriptor(subject: Subject, name: str, text: str) -> None:
    if not (_MODERN.method_descriptor(text) if subject.major >= 49 else _OLD.method_descriptor(_as_ascii(text))):
        if text.startswith("("):
            _explain_descriptor(subject, text)
        raise illegal_descriptor(subject, "Method", name, text)


def illegal_descriptor(subject: Subject, kind: str, name: str, descriptor: str) -> ClassFileError:
    return ClassFileError(f'{kind} "{name}" in class {subject.name} has illegal signature "{descriptor}"')


def _explain_descriptor(subject: Subject, descriptor: str) -> None:
    """Two ways to get a descriptor wrong have messages of their own."""
    good = _LEADING_TYPES.match(descriptor)
    rest = descriptor[good.end() if good else 0 :]
    element = rest.lstrip("[")
    if len(rest) - len(element) > MAX_DIMENSIONS:
        raise subject.error(f"Array type descriptor has more than {MAX_DIMENSIONS} dimensions")
    if subject.major >= 49 and element.startswith("L") and ";" in element:
        raise subject.error("Class name is empty or contains illegal character in descriptor")


def parameter_slots(descriptor: str) -> int:
    """The local variables that a legal method descriptor's parameters take."""
    letters = _CLASS_OR_ARRAY.sub("A", descriptor)
    parameters = letters[1 : letters.index(")")]
    return len(parameters) + parameters.count("J") + parameters.count("D")
