"""java.security.AccessController: the protection domains on a thread's stack, for a SecurityManager to check."""

from __future__ import annotations

from _thread import get_ident
from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.host.frames import calling_frame
from pyjava.vm.host.variables import variable_of
from pyjava.vm.ir.variables import local_variable
from pyjava.vm.threads.frames import walk_stack

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

natives = NativeClass("java/security/AccessController")

# Frames keep their parameters in any case.
natives.constant(None, "ensureMaterializedForStackWalk(Ljava/lang/Object;)V")


@natives.method("getProtectionDomain(Ljava/lang/Class;)Ljava/security/ProtectionDomain;")
def protection_domain(vm: Machine, klass: JavaClass) -> JavaObject | None:
    return klass.protection_domain


@natives.method("getInheritedAccessControlContext()Ljava/security/AccessControlContext;")
def inherited_context(vm: Machine) -> JavaObject | None:
    thread = vm.threads.current().object
    return thread and thread.inheritedAccessControlContext


@natives.method("getStackAccessControlContext()Ljava/security/AccessControlContext;")
def stack_context(vm: Machine) -> JavaObject | None:
    """The domains as far as the nearest `doPrivileged` and its caller. Null means that all code is the system's."""
    domains: dict[JavaObject | None, None] = {}
    is_privileged, privileged_context = False, None
    for (body, _), frame in walk_stack(calling_frame(), get_ident()):
        klass = body.method.owner
        if frame and body.method.name == "executePrivileged" and klass.name == "java/security/AccessController":
            privileged_context, caller = [variable_of(frame, local_variable("A", slot)) for slot in (1, 2)]
            is_privileged, klass = True, caller.vm_peer if caller else klass
        domains[klass.protection_domain] = None
        if is_privileged:
            break
    domains.pop(None, None)
    if not domains and is_privileged and privileged_context is None:
        return None
    context = vm.objects.allocate("java/security/AccessControlContext")
    context.context = vm.objects.array_of("java/security/ProtectionDomain", domains) if domains else None
    context.privilegedContext, context.isPrivileged, context.isAuthorized = privileged_context, int(is_privileged), 1
    return context
