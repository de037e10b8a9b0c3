"""java.lang.StackTraceElement: turning the VM's record of a frame into names and a line number."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.exceptions.backtrace import frames_of
from pyjava.vm.execution.bodies import JavaFrame

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/lang/StackTraceElement")


@natives.method("initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V")
def describe_backtrace(vm: Machine, elements: JavaArray, backtrace: JavaObject | None, depth: int) -> None:
    for element, frame in zip(elements.data, frames_of(backtrace) if backtrace else (), strict=False):
        describe(vm, element, frame)


@natives.method("initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V")
def describe_throwable(vm: Machine, elements: JavaArray, throwable: JavaObject) -> None:
    describe_backtrace(vm, elements, throwable.backtrace, throwable.depth)


@natives.method("initStackTraceElement(Ljava/lang/StackTraceElement;Ljava/lang/StackFrameInfo;)V")
def describe_walked_frame(vm: Machine, element: JavaObject, info: JavaObject) -> None:
    describe(vm, element, info.vm_peer)


def describe(vm: Machine, element: JavaObject, frame: JavaFrame) -> None:
    body, offset = frame
    klass, literal = body.method.owner, vm.strings.literal
    element.declaringClassObject = klass.mirror
    element.declaringClass = literal(klass.java_name)
    element.methodName = literal(body.method.name)
    if klass.loader.object:
        element.classLoaderName = klass.loader.object.name
    if klass.module.name:
        element.moduleName = literal(klass.module.name)
    if klass.module.version:
        element.moduleVersion = literal(klass.module.version)
    if (file_name := body.pool.file.attributes.get("SourceFile")) is not None:
        element.fileName = literal(file_name)
    element.lineNumber = body.line_at(offset)


def stack_trace_of(vm: Machine, frames: Iterable[JavaFrame]) -> JavaArray:
    """A StackTraceElement[] of the frames that are not hidden."""
    elements = []
    for frame in frames:
        if not frame[0].is_hidden:
            elements.append(vm.objects.allocate("java/lang/StackTraceElement"))
            describe(vm, elements[-1], frame)
    return vm.objects.array_of("java/lang/StackTraceElement", elements)
