"""Which access flags may go together (JVMS 4.1, 4.5 and 4.6). Older versions are held to fewer rules."""

from __future__ import annotations

from pyjava.vm.classfile.checks.subject import Subject
from pyjava.vm.classfile.model import (
    ACC_ABSTRACT,
    ACC_ANNOTATION,
    ACC_BRIDGE,
    ACC_ENUM,
    ACC_FINAL,
    ACC_INTERFACE,
    ACC_MODULE,
    ACC_NATIVE,
    ACC_PRIVATE,
    ACC_PROTECTED,
    ACC_PUBLIC,
    ACC_STATIC,
    ACC_STRICT,
    ACC_SUPER,
    ACC_SYNCHRONIZED,
    ACC_TRANSIENT,
    ACC_VOLATILE,
    ClassFileError,
)
from pyjava.vm.classfile.parser import FIELD_FLAGS, class_flags

_VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED


def _has_all(flags: int, wanted: int) -> bool:
    return flags & wanted == wanted


def _since(subject: Subject, version: int, flags: int) -> int:
    return flags if subject.major >= version else 0


def check_class_flags(subject: Subject, flags: int, assigned: int) -> None:
    """For the class itself or an entry of InnerClasses. Only the bits in `assigned` count."""
    if flags & _since(subject, 53, ACC_MODULE):
        message = f"{subject.name} is not a class because access_flag ACC_MODULE is set"
        raise ClassFileError(message, "java/lang/NoClassDefFoundError")
    flags = class_flags(flags & assigned, subject.major)
    if flags & ACC_INTERFACE:
        legal = flags & ACC_ABSTRACT and not flags & _since(subject, 49, ACC_SUPER | ACC_ENUM)
    else:
        legal = not flags & _since(subject, 49, ACC_ANNOTATION)
    if not legal or _has_all(flags, ACC_ABSTRACT | ACC_FINAL):
        raise ClassFileError(f"Illegal class modifiers in class {subject.name}: 0x{flags:X}")


def check_field_flags(subject: Subject, flags: int) -> None:
    legal = (flags & _VISIBILITY).bit_count() <= 1 and not _has_all(flags, ACC_FINAL | ACC_VOLATILE)
    if legal and subject.flags & ACC_INTERFACE:
        forbidden = ACC_TRANSIENT | _since(subject, 49, ACC_ENUM)
        legal = _has_all(flags, ACC_PUBLIC | ACC_STATIC | ACC_FINAL) and not flags & forbidden
    if not legal:
        raise ClassFileError(f"Illegal field modifiers in class {subject.name}: 0x{flags & FIELD_FLAGS:X}")


def check_method_flags(subject: Subject, name: str, flags: int) -> None:
    if name == "<clinit>":
        if subject.major >= 51 and not flags & ACC_STATIC:
            raise subject.error("Method <clinit> is not static")
        return
    if subject.flags & ACC_INTERFACE:
        legal = _legal_in_interface(subject, flags)
    else:
        legal = (flags & _VISIBILITY).bit_count() <= 1 and not flags & _forbidden_in_class(subject, name, flags)
    if not legal:
        message = f"Method {name} in class {subject.name} has illegal modifiers: 0x{flags:X}"
        raise ClassFileError(message)


def _forbidden_in_class(subject: Subject, name: str, flags: int) -> int:
    if name == "<init>":
        return ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT | _since(subject, 49, ACC_BRIDGE)
    return _forbidden_with_abstract(subject) if flags & ACC_ABSTRACT else 0


def _forbidden_with_abstract(subject: Subject) -> int:
    strict = ACC_STRICT if subject.major < 61 else 0  # Java 17 took its meaning away
    return ACC_PRIVATE | ACC_STATIC | ACC_FINAL | ACC_NATIVE | _since(subject, 49, ACC_SYNCHRONIZED | strict)


def _legal_in_interface(subject: Subject, flags: int) -> bool:
    if subject.major >= 52:
        forbidden = _forbidden_with_abstract(subject) if flags & ACC_ABSTRACT else 0
        forbidden |= ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE
        return flags & _VISIBILITY in (ACC_PUBLIC, ACC_PRIVATE) and not flags & forbidden
    forbidden = ACC_STATIC | ACC_FINAL | ACC_NATIVE
    forbidden |= _since(subject, 49, ACC_PRIVATE | ACC_PROTECTED | ACC_SYNCHRONIZED | ACC_STRICT)
    return _has_all(flags, ACC_PUBLIC | ACC_ABSTRACT) and not flags & forbidden
