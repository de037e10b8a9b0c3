"""The VirtualMachine set."""

from __future__ import annotations

import os
from typing import Any

from pyjava.vm.debug.jdwp.commands.table import Long, command
from pyjava.vm.debug.jdwp.descriptions import prepared_types, signature_of, status_of
from pyjava.vm.debug.jdwp.encoding import tagged_type
from pyjava.vm.debug.jdwp.session import Session
from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.heap.strings import text_of

SET = 1

CAPABILITIES = {
    "canWatchFieldModification": True,
    "canWatchFieldAccess": True,
    "canGetBytecodes": True,
    "canGetSyntheticAttribute": True,
    "canGetOwnedMonitorInfo": True,
    "canGetCurrentContendedMonitor": True,
    "canGetMonitorInfo": True,
    "canRedefineClasses": True,
    "canAddMethod": False,
    "canUnrestrictedlyRedefineClasses": False,
    "canPopFrames": False,
    "canUseInstanceFilters": True,
    "canGetSourceDebugExtension": True,
    "canRequestVMDeathEvent": True,
    "canSetDefaultStratum": True,
    "canGetInstanceInfo": True,
    "canRequestMonitorEvents": False,
    "canGetMonitorFrameInfo": True,
    "canUseSourceNameFilters": True,
    "canGetConstantPool": True,
    "canForceEarlyReturn": False,
}
_OLD_CAPABILITIES, _RESERVED_CAPABILITIES = 7, 11
_ID_SIZES = (8,) * 5


@command(SET, 1)
def version(session: Session) -> tuple[str, int, int, str, str]:
    vm = session.vm
    feature, number = (
        vm.release.feature,
        text_of(vm.classes.boot_class("java/lang/VersionProps").field("java_version").value),
    )
    description = f"Java Debug Wire Protocol version {feature}.0\nJVM version {number} (pyjava)"
    return description, feature, 0, number, "pyjava"


@command(SET, 2)
def classes_by_signature(session: Session, signature: str) -> list[Any]:
    found = [each for each in prepared_types(session.vm) if signature_of(each) == signature]
    return [(tagged_type(each), status_of(each)) for each in found]


@command(SET, 3)
def all_classes(session: Session) -> list[Any]:
    return [(tagged_type(each), signature_of(each), status_of(each)) for each in prepared_types(session.vm)]


@command(SET, 20)
def all_classes_with_generic(session: Session) -> list[Any]:
    return [
        (tagged_type(each), signature_of(each), each.attributes.get("Signature", ""), status_of(each))
        for each in prepared_types(session.vm)
    ]


@command(SET, 4)
def all_threads(session: Session) -> list[Any]:
    return [thread.object for thread in session.threads()]


@command(SET, 5)
def top_level_thread_groups(session: Session) -> list[JavaObject]:
    return [session.vm.threads.system_group]


@command(SET, 6)
def dispose(session: Session) -> None:
    session.is_ending = True


@command(SET, 7)
def id_sizes() -> tuple[int, ...]:
    return _ID_SIZES


@command(SET, 8)
def suspend(session: Session) -> None:
    session.suspension.suspend_all()
    session.suspension.settle()


@command(SET, 9)
def resume(session: Session) -> None:
    with session.lock:
        session.suspension.resume_all()
        session.ids.keep_what_is_sent(session.suspension.vm_count > 0)


@command(SET, 10)
def exit_vm(session: Session, status: int) -> None:
    session.exit_status, session.is_ending = status, True


@command(SET, 11)
def create_string(session: Session, text: str) -> JavaObject:
    return session.vm.strings.new(text)


@command(SET, 12)
def capabilities() -> tuple[bool, ...]:
    return capabilities_new()[:_OLD_CAPABILITIES]


@command(SET, 17)
def capabilities_new() -> tuple[bool, ...]:
    return *CAPABILITIES.values(), *[False] * _RESERVED_CAPABILITIES


@command(SET, 13)
def class_paths(session: Session) -> tuple[str, list[str], list[str]]:
    """There has been no boot class path to tell of since Java 9."""
    properties = session.vm.options.properties
    entries = properties.get("java.class.path", "").split(":")
    return properties.get("user.dir") or os.getcwd(), list(filter(None, entries)), []


@command(SET, 14)
def dispose_objects(session: Session, counts: list[tuple[Long, int]]) -> None:
    for number, times_received in counts:
        session.ids.dispose(number, times_received)


@command(SET, 15)
def hold_events(session: Session) -> None:
    session.reporter.holds_events = True


@command(SET, 16)
def release_events(session: Session) -> None:
    session.reporter.holds_events = False


@command(SET, 19)
def set_default_stratum(stratum: str) -> None:
    """The debugger applies it. Here it could matter only to a filter of source names, which tries every stratum."""


@command(SET, 22)
def all_modules(session: Session) -> list[JavaObject]:
    classes = session.vm.classes
    with classes.lock:
        modules = {
            each: None for loader in classes.loaders for each in (*loader.packages.values(), loader.unnamed_module)
        }
    return [each.object for each in modules if each.object]
