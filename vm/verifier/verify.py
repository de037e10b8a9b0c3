"""Bytecode verification (JVMS 4.10): the choice between type checking and type inference."""

from __future__ import annotations

from collections.abc import Callable

from pyjava.vm.classfile.model import ClassFile, ClassFileError, Code, MemberInfo, unpack_attributes
from pyjava.vm.verifier.questions import Question, Recorder, VerificationContext
from pyjava.vm.verifier.stack_map import UnreadableStackMapError
from pyjava.vm.verifier.type_checking import TypeChecker
from pyjava.vm.verifier.type_machine import Subject

FIRST_VERSION_WITH_STACK_MAPS = 50

Progress = Callable[[str, str | None], object]  # told of each way that is begun, and of each method that is checked


def verify_class(
    class_file: ClassFile, context: VerificationContext, progress: Progress = lambda way, method: None
) -> list[Question]:
    """Verify a class that passed the format checks, and return what the verdict depends on.

    A refusal is a ClassFileError, and a VerificationError if Java is to see a VerifyError. Whatever the context raises
    passes through.
    """
    recorder = Recorder(context)
    subject = Subject(class_file, recorder, frozenset(field[1:3] for field in class_file.fields))
    methods = [
        (method, Code(*code)) for method in class_file.methods if (code := unpack_attributes(method[3]).get("Code"))
    ]
    if class_file.major_version < FIRST_VERSION_WITH_STACK_MAPS:
        progress("type inference", None)
        _infer_types(subject, methods)
        return recorder.questions()
    progress("type checking", None)
    try:
        for method, code in methods:
            progress("type checking", method[1] + method[2])
            TypeChecker(subject, method, code).verify()
    except ClassFileError as error:
        if class_file.major_version > FIRST_VERSION_WITH_STACK_MAPS or isinstance(error, UnreadableStackMapError):
            raise
        progress("type inference", None)
        _fail_over(subject, methods, error)
    return recorder.questions()


def _infer_types(subject: Subject, methods: list[tuple[MemberInfo, Code]]) -> None:
    from pyjava.vm.verifier.inference import TypeInferrer  # most programs have no old classes

    for method, code in methods:
        TypeInferrer(subject, method, code).verify()


def _fail_over(subject: Subject, methods: list[tuple[MemberInfo, Code]], first: ClassFileError) -> None:
    """Version 50 gets a second chance. If that fails too, HotSpot reports its error class with the first message."""
    try:
        _infer_types(subject, methods)
    except ClassFileError as second:
        if second.error_class == first.error_class:
            raise first from None
        raise ClassFileError(first.message, second.error_class) from None
