"""Keeping a VM usable in a forked child, where only the forking thread lives on."""

from __future__ import annotations

import logging  # noqa: F401 (so that our hook runs before its hook takes the lock that a starting VM may need)
import os
from _thread import RLock, allocate_lock, get_ident
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from pyjava.vm.classes.initialisation import release_claim
from pyjava.vm.classes.java_class import LINKED
from pyjava.vm.events import ProcessForked
from pyjava.vm.host.collector import no_collection_under_way
from pyjava.vm.host.imports import abandon_imports_of_lost_threads
from pyjava.vm.host.locks import is_held, reset_in_child
from pyjava.vm.host.threads import own_id_and_clock
from pyjava.vm.threads.java_thread import TERMINATED
from pyjava.vm.tier2.policy.background import resume_tier2_after_fork

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

# These loop for ever and keep nothing on their stacks, so they can start again.
_SERVICES = ("java/lang/ref/Reference$ReferenceHandler", "java/lang/ref/Finalizer$FinalizerThread")
_PATIENCE = 60  # seconds; a lock's holder may be waiting for what another library's hook has taken

_watched: WeakSet[Machine] = WeakSet()
_outer_locks: WeakSet[RLock] = WeakSet()
_forking = allocate_lock()  # guards what follows
_forked: list[Machine] = []
_held: list[RLock] = []
_missed: list[RLock] = []
_pause = ExitStack()


def survive_forks(vm: Machine) -> None:
    _watched.add(vm)


def delay_forks_while_held(lock: RLock) -> None:
    """For a lock that is taken before any of a VM's own."""
    _outer_locks.add(lock)


def _members(weak_set: Any) -> list[Any]:
    """Other threads may add to it meanwhile."""
    return [member for weak in list(weak_set.data) if (member := weak())]


def _hold(locks: list[RLock]) -> None:
    for lock in locks:
        (_held if lock.acquire(timeout=_PATIENCE) else _missed).append(lock)


def _before_fork() -> None:
    """No thread may be half-way through starting a VM, collecting, or changing a class. Each may go on to the next."""
    _forking.acquire()
    _hold([lock for lock in _members(_outer_locks) if not is_held(lock)])
    _forked[:] = [vm for vm in _members(_watched) if not vm.threads.has_ended]
    if _forked:
        _hold([vm.memory.lock for vm in _forked])
        _pause.enter_context(no_collection_under_way())
        _hold([vm.classes.lock for vm in _forked])


def _in_parent() -> None:
    while _held:
        _held.pop().release()
    _pause.close()
    _missed.clear()
    _forked.clear()
    _forking.release()


def _in_child() -> None:
    for locks in (_held, _missed):
        while locks:
            reset_in_child(locks.pop())
    _pause.close()
    reset_in_child(_forking)
    if _forked:
        abandon_imports_of_lost_threads()
    for vm in _forked:  # before any new thread can get the stack or the ident of a lost one
        if vm.execution.compiler:
            vm.execution.compiler.forget_lost_threads()
    while _forked:
        _revive(_forked.pop())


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
    for attempts in (vm.classes.derivations, vm.call_sites.constants_in_progress):  # each starts with an ident
        attempts.difference_update([each for each in attempts if each[0] != get_ident()])
    vm.events.report(ProcessForked())
    for service in services:
        threads.start(service)
    resume_tier2_after_fork(vm)


os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
