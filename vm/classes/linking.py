"""Linking (JVMS 5.4): verification and preparation. Resolution waits for each reference's first use."""

from __future__ import annotations

from pyjava.vm.classes.java_class import LINKED, LOADED, JavaClass
from pyjava.vm.classes.preparation import assign_constant_values, constrain_overriding_methods
from pyjava.vm.classes.verification import verify
from pyjava.vm.events import ClassLinked, LinkingFailed
from pyjava.vm.heap.objects import Thrown


def link_class(klass: JavaClass) -> None:
    """A class that fails stays unlinked, and fails again at the next attempt."""
    if klass.state != LOADED:
        return
    vm = klass.vm
    with vm.stack:
        try:
            if klass.superclass:
                link_class(klass.superclass)
            for interface in klass.interfaces:
                link_class(interface)
            # These steps may load classes, so they hold no lock. Two threads that both take them get the same outcome.
            if vm.classes.verifies(klass.loader):
                verify(klass)
            constrain_overriding_methods(klass)
        except Thrown as thrown:
            if vm.events.listeners:
                vm.events.report(LinkingFailed(klass, thrown.throwable))
            raise
        with vm.classes.lock:
            if klass.state != LOADED:
                return
            assign_constant_values(klass)
            klass.state = LINKED
        if vm.events.listeners:
            vm.events.report(ClassLinked(klass))
