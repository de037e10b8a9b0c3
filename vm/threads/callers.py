"""The stack as caller-sensitive methods see it: without the frames that only carry a reflective call."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyjava.vm.classes.resolution import is_polymorphic
from pyjava.vm.execution.bodies import JavaFrame
from pyjava.vm.threads.frames import java_frames

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method

_COMPILED_LAMBDA_FORM = "Ljava/lang/invoke/LambdaForm$Compiled;"


def calling_methods(frames: Iterator[JavaFrame] | None = None) -> Iterator[Method]:
    """From the innermost Java frame outwards."""
    for body, _ in frames or java_frames():
        method = body.method
        owner = method.owner
        if owner.name.startswith("java/lang/invoke/"):
            if is_polymorphic(method) or (body.is_hidden and method.is_annotated(_COMPILED_LAMBDA_FORM)):
                continue
        elif (method.name == "invoke" and owner.name == "java/lang/reflect/Method") or is_accessor(owner, "Method"):
            continue
        yield method


def is_accessor(klass: JavaClass, kind: str) -> bool:
    """Whether core reflection calls a "Method" or a "Constructor" through this class."""
    return klass.vm.classes.boot_loader.classes.get(f"jdk/internal/reflect/{kind}AccessorImpl") in klass.supertypes
