"""What the protocol says of a class: its signature, kind and status."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pyjava.vm.classes.java_class import BEING_INITIALISED, ERRONEOUS, INITIALISED, LINKED, LOADED, JavaClass
from pyjava.vm.classfile.descriptors import descriptor_of

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_CLASS, _INTERFACE, _ARRAY = 1, 2, 3
_VERIFIED_AND_PREPARED, _INITIALIZED, _ERROR = 3, 4, 8
_STATUSES = {
    LOADED: 0,
    LINKED: _VERIFIED_AND_PREPARED,
    BEING_INITIALISED: _VERIFIED_AND_PREPARED,
    INITIALISED: _VERIFIED_AND_PREPARED | _INITIALIZED,
    ERRONEOUS: _VERIFIED_AND_PREPARED | _ERROR,
}
_DOTS_AND_SLASHES = str.maketrans("./", "/.")  # a hidden class's name has a slash, where its signature has a dot


def signature_for(java_name: str) -> str:
    return descriptor_of(java_name.translate(_DOTS_AND_SLASHES))


def signature_of(klass: JavaClass) -> str:
    return klass.descriptor if klass.is_primitive else signature_for(klass.java_name)


def type_tag(klass: JavaClass) -> int:
    return _ARRAY if klass.component else _INTERFACE if klass.is_interface else _CLASS


def status_of(klass: JavaClass) -> int:
    return 0 if klass.component or klass.is_primitive else _STATUSES[klass.state]


def with_arrays(classes: Iterable[JavaClass]) -> Iterator[JavaClass]:
    """Each but the primitive types, and the array classes that have been made of it."""
    klass: JavaClass | None
    for klass in classes:
        while klass:
            if not klass.is_primitive:
                yield klass
            klass = klass.array_class


def prepared_types(vm: Machine) -> list[JavaClass]:
    """As in HotSpot, a debugger is not told of a class before its ClassPrepare event."""
    return [
        each for each in with_arrays([*vm.classes.loaded(), *vm.classes.primitives.values()]) if each.state != LOADED
    ]
