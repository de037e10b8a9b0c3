"""Names (JVMS 4.2) and descriptors (JVMS 4.3). Before version 49, names are made of Java identifiers."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from pyjava.vm.classfile.checks.subject import Subject
from pyjava.vm.classfile.model import MAX_DIMENSIONS, ClassFileError


def _matcher(pattern: str) -> Callable[[str], bool]:
    """Texts recur, between classes and within one, where thousands of constants may share one very long text."""
    fullmatch = re.compile(pattern).fullmatch
    return lru_cache(maxsize=4096)(lambda text: fullmatch(text) is not None)


class _Grammar:
    def __init__(self, field_name: str, method_name: str, class_name: str) -> None:
        field_type = rf"\[{{0,{MAX_DIMENSIONS}}}+(?:[BCDFIJSZ]|L{class_name};)"
        self.field_name = _matcher(field_name)
        self.method_name = _matcher(f"{method_name}|<init>|<clinit>")
        self.class_name = _matcher(rf"{class_name}|(?=\[){field_type}")
        self.field_descriptor = _matcher(field_type)
        self.method_descriptor = _matcher(rf"\((?:{field_type})*+\)(?:V|{field_type})")


_UNQUALIFIED = r"[^.;\[/]++"
_MODERN = _Grammar(_UNQUALIFIED, r"[^.;\[/<>]++", f"{_UNQUALIFIED}(?:/{_UNQUALIFIED})*+")
_IDENTIFIER = r"(?!\d)[\w$]++"
_OLD = _Grammar(_IDENTIFIER, _IDENTIFIER, r"(?!\d)(?:[\w$]|/(?!/))++")

_IDENTIFIER_START = frozenset({"Lu", "Ll", "Lt", "Lm", "Lo", "Nl", "Sc", "Pc"})
_IDENTIFIER_PART = frozenset({"Nd", "Mc", "Mn", "Cf", "Cc"})
_LEADING_TYPES = re.compile(r"\(?(?:\[{0,255}+(?:[BCDFIJSZ]|L[^.;\[/]++(?:/[^.;\[/]++)*+;)|\))*+")


def _stand_in(character: str) -> str:
    """An ASCII character that may appear in an identifier exactly where this one may."""
    if character.isascii() and character != "\0":
        return character
    category = unicodedata.category(character)
    return "a" if category in _IDENTIFIER_START else "0" if category in _IDENTIFIER_PART else " "


@lru_cache(maxsize=256)
def _as_ascii(text: str) -> str:
    return text if text.isascii() and "\0" not in text else "".join(map(_stand_in, text))


def check_class_name(subject: Subject, name: str) -> None:
    if not (_MODERN.class_name(name) if subject.major >= 49 else _OLD.class_name(_as_ascii(name))) or name[-1] == "/":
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
