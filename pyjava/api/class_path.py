"""A VM's class path, and what to say about its entries that do not exist."""

from __future__ import annotations

import os
import warnings
from typing import TYPE_CHECKING

from pyjava.launcher.class_path import expand_wildcards

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

PROPERTY = "java.class.path"


class ClassPath:
    def __init__(self, vm: Machine) -> None:
        self.properties = vm.options.properties
        self.missing: list[str] = []  # a complaint about each

    def append(self, entry: str, stack_level: int) -> list[str]:
        """Gives the paths that were added. A warning is ascribed to the caller so many frames up."""
        paths = expand_wildcards(entry).split(":")
        for path in paths:
            if not os.path.exists(path or "."):
                problem = "matches no jar" if os.path.basename(path) == "*" else "does not exist"
                self.missing.append(f"the class-path entry {os.path.abspath(path)} {problem}")
                warnings.warn(self.missing[-1], stacklevel=stack_level + 1)
        self.properties[PROPERTY] = ":".join(
            filter(None, (self.properties[PROPERTY], *(each or "." for each in paths)))
        )
        return paths
