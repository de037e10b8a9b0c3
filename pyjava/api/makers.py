"""The steps that converting a value needs from the modules above it.

Conversion is recursive: a result needs a class whose methods give results, and an argument may be a function whose
results are arguments. So `VM` hands these steps down.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyjava.api.objects import JClass
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

Convert = Callable[[Any], Any]  # from a Python value to a Java one


class Makers:
    facade: Callable[[JavaClass], JClass]
    function_proxy: Callable[[JavaClass, range | None], Convert | None]
    declared_proxy: Callable[[type, JavaClass], Convert | None]
    # The layer for JPype has rules of its own for these four.
    kind_of: Callable[[Any], Any]
    fit: Callable[[Any, JavaClass], Any]
    reader_for: Callable[[str], Callable[[Any], Any] | None]
    is_virtual: Callable[[Any, Any], bool]  # for an overload and its receiver

    subclass: Callable[..., JClass]
    stream: Callable[[Machine, str, Any], JavaObject]

    def __init__(self, vm: Machine) -> None:
        pass
