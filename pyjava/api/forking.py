"""Keeping a VM usable in a forked child, where only the forking thread lives on."""

from __future__ import annotations

import os
from _thread import allocate_lock, get_ident, get_native_id
from time import pthread_getcpuclockid
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from pyjava.vm.classes.initialisation import release_claim
from pyjava.vm.classes.java_class import LINKED
from pyjava.vm.threads.java_thread import TERMINATED, JavaThread
from pyjava.vm.tier2.policy.sampler import resume_tier2_after_fork

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

# These loop for ever and keep nothing on their stacks, so they can start again.
_SERVICES = ("java/lang/ref/Reference$ReferenceHandler", "java/lang/ref/Finalizer$FinalizerThread")

_watched: WeakSet[Machine] = WeakSet()
_forking: Any = allocate_lock()  # guards both collections
_locked: list[Any] = []


def survive_forks(vm: Machine) -> None:
    with _forking:
        _watched.add(vm)


def _before_fork() -> None:
    """No thread may be half-way through changing a class."""
    _forking.acquire()
    for vm in [vm for vm in _watched if not vm.threads.has_ended]:
        vm.class_lock.acquire()
        _locked.append(vm)


def _in_parent() -> None:
    while _locked:
        _locked.pop().class_lock.release()
    _forking.release()


def _in_child() -> None:
    _forking._at_fork_reinit()
    while _locked:
        vm = _locked.pop()
        vm.class_lock._at_fork_reinit()
        vm.heap.lock._at_fork_reinit()
        _revive(vm)


def _revive(vm: Machine) -> None:
    threads = vm.threads
    survivor = threads.by_ident(get_ident())
    lost = {*threads.all(), *threads.running.values()} - {survivor}
    services = [each.object for each in lost if each and each.object and each.object.vm_class.name in _SERVICES]
    for thread in filter(None, lost):
        _bury(thread)
    if survivor:
        survivor.native_id, survivor.cpu_clock = get_native_id(), pthread_getcpuclockid(get_ident())
        survivor.sampled_seconds = 0.0
        survivor.close_poll_waker()  # the parent's thread still listens to it
    for klass in vm.loaded_classes():
        if klass.initialising_thread not in (None, survivor):
            release_claim(klass, LINKED)
    for service in services:
        threads.start(service)
    resume_tier2_after_fork(vm)


def _bury(thread: JavaThread) -> None:
    for target, queue in ((thread.waiting_on, "waiters"), (thread.entering, "entrants")):
        if target and thread in (members := getattr(target.vm_header, queue) or []):
            members.remove(thread)
            setattr(target.vm_header, queue, members or None)
    thread.unbind(TERMINATED)
    thread.vm.threads.forget(thread)


os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
