"""The `verbose` attributes of the class-loading and memory beans, whose output the specification leaves to the VM."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


class Verbosity:
    """They start as the command line set them. Changing them later adds no listener, and removes none."""

    def __init__(self, vm: Machine) -> None:
        self.classes = not {"-verbose", "-verbose:class"}.isdisjoint(vm.options.arguments)
        self.collections = "-verbose:gc" in vm.options.arguments
