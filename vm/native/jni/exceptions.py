"""The pending exception."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.vm.heap.objects import Thrown
from pyjava.vm.native.jni.prototypes import jni

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.native.environment import Environment


@jni("status Throw(jthrowable)")
def throw(env: Environment, throwable: JavaObject) -> None:
    env.pending = throwable


@jni("status ThrowNew(jclass, utf)")
def throw_new(env: Environment, klass: JavaClass, message: str | None) -> None:
    """As in HotSpot, what goes wrong while it is made is thrown instead, and counts as success."""
    clear(env)
    try:
        signature = "<init>()V" if message is None else "<init>(Ljava/lang/String;)V"
        if signature not in klass.methods:
            described = f"{klass.java_name}: method 'void <init>({'' if message is None else 'java.lang.String'})'"
            raise env.vm.exceptions.new("java/lang/NoSuchMethodError", f"{described} not found")
        raise env.vm.exceptions.new(klass, message)
    except Thrown as thrown:
        env.pending = thrown.throwable


@jni("jthrowable ExceptionOccurred()")
def occurred(env: Environment) -> JavaObject | None:
    return env.pending


@jni("jboolean ExceptionCheck()")
def check(env: Environment) -> bool:
    return env.pending is not None


@jni("void ExceptionClear()")
def clear(env: Environment) -> None:
    if env.escaping is None:
        env.pending = None


@jni("void ExceptionDescribe()")
def describe(env: Environment) -> None:
    if env.pending is not None and env.escaping is None:
        throwable, env.pending = env.pending, None
        env.vm.threads.describe(throwable)


@jni("void FatalError(utf)")
def fatal_error(env: Environment, message: str) -> None:
    env.interface.abort(message)
