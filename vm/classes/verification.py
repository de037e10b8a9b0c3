"""Verification (JVMS 5.4.1): runs the bytecode verifier, and answers its questions about other classes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.classes.loading import load_class
from pyjava.vm.classes.resolution import look_up_field
from pyjava.vm.classfile.model import ACC_PROTECTED, ClassFileError
from pyjava.vm.events import VerificationEnded, VerificationStarted, VerifierAdvanced, VerifierConsulted
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.verifier.questions import answers_hold

if TYPE_CHECKING:
    from pyjava.vm.cache.classes import ClassRecord
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Field, Method


def verify(klass: JavaClass, record: ClassRecord | None = None) -> None:
    """Verify a class's code, or the code in `record` that is to replace it."""
    events, record = klass.vm.events, record or klass.pool.record
    if not events.listeners:
        _verify(klass, record)
        return
    events.report(VerificationStarted(klass, record.file))
    try:
        was_cached = _verify(klass, record)
    except Thrown as thrown:
        events.report(VerificationEnded(klass, record.file, False, thrown.throwable))
        raise
    events.report(VerificationEnded(klass, record.file, was_cached, None))


def _verify(klass: JavaClass, record: ClassRecord) -> bool:
    """Tells whether the verdict of an earlier run still held."""
    vm, context = klass.vm, LoaderContext(klass, record.file.name)
    if record.questions is not None and vm.classes.reuses_verdicts and answers_hold(record.questions, context):
        return True
    with vm.stack.extended():
        from pyjava.vm.verifier.verify import verify_class  # a warm run only replays questions
    try:
        record.questions = verify_class(
            record.file, context, lambda way, method: vm.events.report(VerifierAdvanced(klass, way, method))
        )
    except ClassFileError as error:
        raise vm.exceptions.new(error.error_class, error.message, unverifiable=klass) from error
    vm.cache.changed(record)
    return False


class LoaderContext:
    """A `VerificationContext` that sees other classes through the defining loader of `klass`."""

    def __init__(self, klass: JavaClass, own_name: str) -> None:
        self._klass = klass
        self._own_name = own_name  # as its class file has it; no loader could find a hidden class by it

    def _load(self, name: str) -> JavaClass:
        klass = self._klass
        if name == self._own_name:
            return klass
        other = load_class(klass.loader, name, "verification", self._own_name)
        if klass.pool.is_watched:
            klass.vm.events.report(VerifierConsulted(klass, other))
        return other

    def is_interface(self, name: str) -> bool:
        return self._load(name).is_interface

    def is_subclass(self, name: str, ancestor: str) -> bool:
        supertypes = self._load(name).supertypes
        return self._load(ancestor) in supertypes

    def common_superclass(self, first: str, second: str) -> str:
        supertypes = self._load(first).supertypes
        common = next(each for each in self._load(second).superclasses() if each in supertypes)
        return self._own_name if common is self._klass else common.name

    def superclass_names(self) -> tuple[str, ...]:
        return tuple([each.name for each in self._klass.superclasses()][1:])

    def is_protected(self, superclass: str, name: str, descriptor: str) -> bool:
        owner = self._load(superclass)
        if owner not in self._klass.supertypes:  # another class of the same name
            return False
        member: Field | Method | None
        if descriptor.startswith("("):
            member = next(filter(None, (each.methods.get(name + descriptor) for each in owner.superclasses())), None)
        else:
            member = look_up_field(owner, (name, descriptor))
        return bool(member and member.flags & ACC_PROTECTED and not self._klass.shares_package_with(member.owner))
