"""The Python class behind a Java class's instances, and the function that allocates one."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.preparation import DEFAULT_VALUES
from pyjava.vm.execution.dispatch import enable_virtual_calls
from pyjava.vm.heap.arrays import array_allocator
from pyjava.vm.heap.objects import JavaArray, JavaObject, JavaString
from pyjava.vm.host.code import make_function, namespace_of, with_names
from pyjava.vm.well_known import CLASSES_WITH_PEER

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Function

_CREATE = "<type>"  # a name that no slot has


def make_allocator(klass: JavaClass) -> Function:
    with klass.vm.stack.extended(), klass.vm.classes.lock:
        if klass.allocate is None:
            python_type = python_type_of(klass)
            enable_virtual_calls(klass)
            klass.vm.heap.pending.watch_for_finalization(klass)
            klass.allocate = array_allocator(klass, python_type) if klass.component else _object_allocator(klass)
        return klass.allocate


def python_type_of(klass: JavaClass) -> Any:
    """Slots are inherited, so a field has one offset in every subclass."""
    with klass.vm.classes.lock:
        if klass.python_type is None:
            klass.python_type = _create_type(klass)
        return klass.python_type


def _create_type(klass: JavaClass) -> type:
    namespace: dict[str, Any] = {"vm_class": klass, "vm_supertypes": klass.supertypes, "vm_selections": {}}
    slots = [field.slot for field in klass.layout if field.owner is klass]
    if klass.component:
        bases: tuple[type, ...] = (JavaArray,)
        namespace["vm_component"] = klass.component
    else:
        bases = (python_type_of(klass.superclass) if klass.superclass else JavaObject,)
    if klass.name == "java/lang/String":
        bases += (JavaString,)
    if klass.name in CLASSES_WITH_PEER and not hasattr(bases[0], "vm_peer"):
        slots.append("vm_peer")
    return type(ascii(klass.name)[1:-1], bases, {**namespace, "__slots__": slots})


def _object_allocator(klass: JavaClass) -> Function:
    references = ["vm_peer"] if hasattr(klass.python_type, "vm_peer") else []
    integers: list[str] = []
    floats: list[str] = []
    for field in klass.layout:
        default = DEFAULT_VALUES[field.descriptor[0]]
        (references if default is None else integers if type(default) is int else floats).append(field.slot)
    code = klass.vm.cache.compiled(_allocator_source(len(references), len(integers), len(floats)))
    return make_function(with_names(code, (_CREATE, *references, *integers, *floats)), {_CREATE: klass.python_type})


def allocate_with(klass: JavaClass, create: Function) -> None:
    """Make the allocator of a class that is no array get its blank instances from `create`, wherever it is bound."""
    namespace_of(klass.allocator())[_CREATE] = create


@cache
def _allocator_source(references: int, integers: int, floats: int) -> str:
    defaults = ["None"] * references + ["0"] * integers + ["0.0"] * floats
    stores = "".join([f" created.slot{number} = {default}\n" for number, default in enumerate(defaults)])
    return f"def allocate():\n created = python_type()\n{stores} return created"


def object_copier(klass: JavaClass) -> Function:
    """What `Object.clone` does for a class that is no array."""
    slots = [field.slot for field in klass.layout] + ["vm_peer"] * hasattr(klass.python_type, "vm_peer")
    stores = "".join([f" created.slot{number} = original.slot{number}\n" for number in range(len(slots))])
    code = klass.vm.cache.compiled(f"def copy(original):\n created = python_type()\n{stores} return created")
    return make_function(with_names(code, (_CREATE, *slots)), {_CREATE: klass.python_type})
