"""Noticing that a program has failed, at no cost to one that does not. `remedy_notice` then says what it can."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from pyjava.vm.events import Event, Events, ExceptionUncaught, PhaseEntered, PhaseLeft, VmHalting

if TYPE_CHECKING:
    from pyjava.launcher.remedy_notice import RemedyNotice
    from pyjava.vm.machine import Machine

LOADING_MAIN = "load the main class"


class EventsWithRemedies(Events):
    """Sees failures in the few events that a VM always reports. As a listener, it would turn on all the others."""

    def __init__(self, vm: Machine) -> None:
        super().__init__()
        self._vm = vm
        self._is_loading_main = False

    def report(self, event: Event) -> None:
        super().report(event)
        match event:
            case PhaseEntered(name=name) | PhaseLeft(name=name) if name == LOADING_MAIN:
                self._is_loading_main = isinstance(event, PhaseEntered)
            case VmHalting() if self._is_loading_main:
                tell_remedy(self._vm, lambda notice: notice.after_failed_launch())
            case ExceptionUncaught(throwable=throwable):
                tell_remedy(self._vm, lambda notice: notice.after_uncaught(throwable))


def tell_remedy(vm: Machine, action: Callable[[RemedyNotice], None]) -> None:
    try:
        with vm.stack.extended():
            from pyjava.launcher.remedy_notice import RemedyNotice

            action(vm.state(RemedyNotice))
    except (OSError, ImportError, MemoryError):  # the program has used up descriptors or memory, or stderr is closed
        pass
