"""Keeping a VM usable in a forked child, where only the forking thread lives on."""

from __future__ import annotations

import os
from _thread import allocate_lock, get_ident
from typing import TYPE_CHECKING
from weakref import WeakSet

from pyjava.vm.classes.initialisation import release_claim
from pyjava.vm.classes.java_class import LINKED
from pyjava.vm.host.locks import reset_in_child
from pyjava.vm.host.threads import own_id_and_clock
from pyjava.vm.threads.java_thread import TERMINATED
from pyjava.vm.tier2.policy.background import resume_tier2_after_fork

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

# These loop for ever and keep nothing on their stacks, so they can start again.
_SERVICES = ("java/lang/ref/Reference$ReferenceHandler", "java/lang/ref/Finalizer$FinalizerThread")

_watched: WeakSet[Machine] = WeakSet()
_forking = allocate_lock()  # guards both collections
_locked: list[Machine] = []


def survive_forks(vm: Machine) -> None:
    with _forking:
        _watched.add(vm)


def _before_fork() -> None:
    """No thread may be half-way through changing a class."""
    _forking.acquire()
    for vm in [vm for vm in _watched if not vm.threads.has_ended]:
        vm.classes.lock.acquire()
        _locked.append(vm)


def _in_parent() -> None:
    while _locked:
        _locked.pop().classes.lock.release()
    _forking.release()


def _in_child() -> None:
    reset_in_child(_forking)
    while _locked:
        vm = _locked.pop()
        reset_in_child(vm.classes.lock)
        reset_in_child(vm.memory.lock)
        _revive(vm)


def _revive(vm: Machine) -> None:
    threads = vm.threads
    survivor = threads.by_ident(get_ident())
    lost = {*threads.all(), *threads.running.values()} - {survivor}
    services = [each.object for each in lost if each and each.object and each.object.vm_class.name in _SERVICES]
    for thread in filter(None, lost):
        vm.monitors.abandon(thread)
        thread.unbind(TERMINATED)
        threads.forget(thread)
    if survivor:
        survivor.native_id, survivor.cpu_clock = own_id_and_clock()
        survivor.sampled_seconds = 0.0
        survivor.poll_waker.close()  # the parent's thread still listens to it
    for klass in vm.classes.loaded():
        if klass.initialising_thread not in (None, survivor):
            release_claim(klass, LINKED)
    for service in services:
        threads.start(service)
    resume_tier2_after_fork(vm)


os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
