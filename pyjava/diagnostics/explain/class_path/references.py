"""The error, if any, that the JVM would throw for one reference (JVMS 5.3.5, 5.4.3, 5.4.4 and chapter 6)."""

from __future__ import annotations

from typing import NamedTuple

from pyjava.diagnostics.explain.class_path.classes import ClassPath, Member, element_of, package_of
from pyjava.diagnostics.explain.names import dotted, member_text
from pyjava.vm.classfile import model
from pyjava.vm.classfile.model import ACC_FINAL, ACC_INTERFACE, ACC_PRIVATE, ACC_PROTECTED, ACC_PUBLIC, ACC_STATIC

_CHANGED = "IncompatibleClassChangeError"


class BrokenReference(NamedTuple):
    error: str
    what: str
    subject: str  # the class that is missing, or is not as expected
    problem: str
    user: str = ""  # the class that expects otherwise, if that is not the one whose code has the reference


def signature_of(owner: str, member: Member) -> str:
    return member_text(f"{dotted(owner)}.{member[0]}", member[1])


def failure_to_load(class_path: ClassPath, name: str) -> BrokenReference | None:
    if not (name := element_of(name)):
        return None
    ancestry = class_path.ancestry(name)
    for each in ancestry:
        outline = class_path.outline(each)
        if outline is None and each in class_path.suppliers:
            return BrokenReference("ClassFormatError", dotted(each), each, "is not a valid class file")
        if outline is None:
            heirs = (one for one in ancestry if (found := class_path.outline(one)) and each in found.supertypes)
            heir = next(heirs, "")
            problem = f"is missing, and {dotted(heir)} is its subtype" if heir else "is missing"
            return BrokenReference("NoClassDefFoundError", dotted(each), each, problem, heir)
        if outline.name != each:
            return BrokenReference(
                "NoClassDefFoundError", dotted(each), each, f"has the wrong name {dotted(outline.name)}"
            )
        if outline.release > class_path.home.feature:
            return BrokenReference("UnsupportedClassVersionError", dotted(each), each, f"is for Java {outline.release}")
        for position, supertype in enumerate(outline.supertypes):
            found = class_path.outline(supertype)
            if found and found.flags & (ACC_INTERFACE | ACC_FINAL) != (ACC_INTERFACE if position else 0):
                problem = f"is not {'an interface' if position else 'a class'} that {dotted(each)} can inherit from"
                return BrokenReference(_CHANGED, dotted(supertype), supertype, problem, each)
    return None


def failure_to_use(
    class_path: ClassPath, user: str, tag: int, owner: str, member: Member, is_static: bool
) -> BrokenReference | None:
    """For a member of a class that loads."""
    if tag != model.FIELDREF and class_path.is_interface(owner) != (tag == model.INTERFACE_METHODREF):
        return BrokenReference(
            _CHANGED, dotted(owner), owner, f"is {'an' if tag == model.METHODREF else 'not an'} interface"
        )
    if class_path.lacks_member(owner, member):
        error = "NoSuchFieldError" if tag == model.FIELDREF else "NoSuchMethodError"
        return BrokenReference(
            error, signature_of(owner, member), class_path.should_declare(owner, member, user), "is missing"
        )
    for declarer, flags in class_path.declarations(owner, member)[:1]:
        if bool(flags & ACC_STATIC) != is_static:
            return BrokenReference(_CHANGED, signature_of(declarer, member), declarer, f"is {'not ' * is_static}static")
        # Within a package, a private member may be a nestmate's.
        if not flags & (ACC_PUBLIC | ACC_PROTECTED) and package_of(declarer) != package_of(user):
            access = "private" if flags & ACC_PRIVATE else "package-private"
            return BrokenReference("IllegalAccessError", signature_of(declarer, member), declarer, f"is {access}")
    return None
