"""-Xcheck:jni: the misuses of JNI, in HotSpot's words. Without it, one is named only if a function has failed on it."""

from __future__ import annotations

import re
from _thread import get_ident
from collections.abc import Callable, Iterator
from typing import Any

from pyjava.vm.heap.objects import JavaArray, JavaObject, JavaString
from pyjava.vm.host.c_api import object_at
from pyjava.vm.native.bridge import Bridge, owner_of
from pyjava.vm.native.environment import Environment
from pyjava.vm.native.handles import BAD_REFERENCE, GLOBAL, LOCAL, WEAK
from pyjava.vm.native.jni.arrays import address_of
from pyjava.vm.native.jni.ids import FieldId, MethodId
from pyjava.vm.native.jni.prototypes import PRIMITIVES, VALUES, Prototype, c_type
from pyjava.vm.native.jni.references import reference_type
from pyjava.vm.native.jni.strings import read_utf
from pyjava.vm.native.registers import POINTER, REFERENCE, plan

_NOT_PRIMITIVE = "Primitive type array expected but not received for JNI array operation"
_WRONG_METHOD = "Wrong object class or methodID passed to JNI call"
_WRONG_FIELD = "Wrong field ID passed to JNI"
_DESCRIPTOR_FOR_NAME = (
    'JNI FindClass received a bad class descriptor "{}".  A correct class descriptor has no leading "L" or trailing'
    ' ";".  Incorrect descriptors will not be accepted in future releases.'
)
_DELETED = {"DeleteLocalRef": (LOCAL, "local"), "DeleteGlobalRef": (GLOBAL, "global")}
_DELETED["DeleteWeakGlobalRef"] = (WEAK, "weak global")
_ARRAY_TYPES = {f"{c_type(word)}Array": letter for word, letter in PRIMITIVES.items()}
_SAFE_WHILE_PENDING = re.compile(r"Exception.*|Release.*|Delete.*|MonitorExit|P\w+LocalFrame|IsSameObject|FatalError")
_ASKS_FOR_EXCEPTION = re.compile("Exception(Check|Occurred|Clear)")
_ACCESS = re.compile(r"(?:[GS]et|Call)(Static|Nonvirtual|)(\w+?)(?:Field|Method[VA]?)")


class Checks:
    """What one thread's calls are checked against."""

    def __init__(self) -> None:
        self.unchecked_call: str | None = None  # the last to have run Java code, until C asks whether that threw

    def before(self, env: Environment, prototype: Prototype, arguments: tuple[Any, ...]) -> None:
        name, interface = prototype.name, env.interface
        if misuse := find_misuse(env, prototype, arguments):
            interface.abort(misuse)
        if name == "FindClass" and re.fullmatch("L.*;", text := read_utf(arguments[0]) or ""):
            interface.report(f"WARNING in native method: {_DESCRIPTOR_FOR_NAME.format(text)}")
        if not _SAFE_WHILE_PENDING.fullmatch(name):
            if env.pending is not None:
                interface.report("WARNING in native method: JNI call made with exception pending")
            if call := self.unchecked_call:
                warning = f"JNI call made without checking exceptions when required to from {call}"
                interface.report(f"WARNING in native method: {warning}")
            self.unchecked_call = name if name.startswith("Call") else None
        elif _ASKS_FOR_EXCEPTION.fullmatch(name):
            self.unchecked_call = None

    def argument(self, env: Environment, handle: int) -> None:
        """For a reference that goes to a Java method, or that a native method returns."""
        if handle and not reference_type(env, handle):
            env.interface.abort(BAD_REFERENCE)


def checked_caller(bridge: Bridge, kinds: str, result: str, words: list[int]) -> Callable[..., Any]:
    """The bridge would make handles that are used again, so here it passes numbers."""
    call = bridge.caller(plan(kinds.replace(REFERENCE, POINTER), result, words), Environment.conclude)

    def call_checked(address: int, function: int, *values: Any) -> Any:
        env = owner_of(address)
        start, outer_call, env.checks.unchecked_call = len(env.held), env.checks.unchecked_call, None
        try:
            passed = [env.local(each) if kind == REFERENCE else each for kind, each in zip(kinds, values, strict=True)]
            outcome = call(address, function, *passed)
            if result != REFERENCE:
                return outcome
            env.checks.argument(env, outcome)
            return env.resolve(outcome)
        finally:
            del env.held[start:]
            env.checks.unchecked_call = outer_call

    return call_checked


def find_misuse(env: Environment, prototype: Prototype, arguments: tuple[Any, ...]) -> str | None:
    return next(_misuses(env, prototype, arguments), None)


def _misuses(env: Environment, prototype: Prototype, arguments: tuple[Any, ...]) -> Iterator[str]:
    """Each test relies on those before it."""
    name = prototype.name
    if env.ident != get_ident():
        yield f"Using JNIEnv in {'the wrong' if env.vm.threads.by_ident(get_ident()) else 'non-Java'} thread"
    for kind, value in zip(prototype.parameters, arguments, strict=True):
        if kind in ("handle", "jobject", "jclass", "jstring", "jthrowable") or kind.endswith(("Array", "array")):
            if value and not reference_type(env, value) and name != "GetObjectRefType":
                yield BAD_REFERENCE
            yield from _wrong_object(env, kind, None if kind == "handle" else env.resolve(value))
        elif kind in ("jmethodID", "jfieldID"):
            if not value or (env.checks and value not in env.interface.checked_ids):
                yield _WRONG_FIELD if kind == "jfieldID" else _WRONG_METHOD
            if access := _ACCESS.fullmatch(name):
                yield from _wrong_member(object_at(value), env.resolve(arguments[0]), *access.groups())
    if name in _DELETED and arguments[0] and arguments[0] & 3 != _DELETED[name][0]:
        yield f"Invalid {_DELETED[name][1]} JNI handle passed to {name}"
    if name == "ThrowNew":
        yield from _not_throwable(env, env.resolve(arguments[0]).vm_peer.supertypes)
    if name.endswith("PrimitiveArrayCritical"):
        array = env.resolve(arguments[0])
        if not array.vm_component.is_primitive:
            yield _NOT_PRIMITIVE
        if name.startswith("Release") and arguments[1] != address_of(array):
            yield _not_lent(name)
    elif name.startswith("Release") and arguments[1]:
        loan = env.interface.lent.get(arguments[1])
        if loan is None or not name.endswith(loan.returned_by):
            yield _not_lent(name)
        elif loan.is_overrun():
            yield f"{name}: failed bounds check"


def _not_lent(name: str) -> str:
    return f"{name} called on something not allocated by {name.replace('Release', 'Get')}"


def _wrong_object(env: Environment, kind: str, target: JavaObject | None) -> Iterator[str]:
    if kind == "jclass":
        if target is None:
            yield BAD_REFERENCE
        elif target.vm_class.name != "java/lang/Class":
            yield "JNI received a class argument that is not a class"
    elif kind == "jstring" and not isinstance(target, JavaString):
        yield "JNI string operation received a non-string"
    elif kind == "jthrowable":
        yield from _not_throwable(env, target.vm_supertypes if target else frozenset())
    elif kind.endswith(("Array", "array")):
        if not isinstance(target, JavaArray):
            yield "Non-array passed to JNI array operations"
        elif kind == "jobjectArray" and target.vm_component.is_primitive:
            yield "Object array expected but not received for JNI array operation"
        elif kind in _ARRAY_TYPES and not target.vm_component.is_primitive:
            yield _NOT_PRIMITIVE
        elif kind in _ARRAY_TYPES and target.vm_class.name[1] != _ARRAY_TYPES[kind]:
            yield "Array element type mismatch in JNI"


def _not_throwable(env: Environment, supertypes: frozenset[Any]) -> Iterator[str]:
    if env.vm.classes.boot_class("java/lang/Throwable") not in supertypes:
        yield "JNI Throw or ThrowNew received a class argument that is not a Throwable or Throwable subclass"


def _wrong_member(member: FieldId | MethodId, first: JavaObject | None, how: str, word: str) -> Iterator[str]:
    """`first` is the class for a static access, and else the object."""
    is_static = how == "Static"
    supertypes: frozenset[Any] = frozenset()
    if is_static and first and first.vm_class.name == "java/lang/Class":
        supertypes = first.vm_peer.supertypes
    elif first and not is_static:
        supertypes = first.vm_supertypes
    if isinstance(member, MethodId):
        if member.method.is_static != is_static or member.method.owner not in supertypes:
            yield _WRONG_METHOD
    elif member.field.is_static != is_static:
        yield "Non-static field ID passed to JNI" if is_static else "Static field ID passed to JNI"
    elif first is None:
        yield BAD_REFERENCE
    elif member.field.owner not in supertypes:
        yield "Wrong static field ID passed to JNI" if is_static else _WRONG_FIELD
    elif member.field.descriptor[0].replace("[", "L") != VALUES[word]:
        yield f"Field type ({'static' if is_static else 'instance'}) mismatch in JNI get/set field operations"
