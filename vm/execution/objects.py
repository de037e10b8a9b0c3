"""Creating objects and arrays for the VM, natives and launchers."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.array_classes import array_class_of
from pyjava.vm.execution.allocators import make_allocator
from pyjava.vm.execution.calls import required_method

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine


class Objects:
    make_allocator = staticmethod(make_allocator)

    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self._opaque_type: type[JavaObject] | None = None

    def allocate(self, klass: JavaClass | str) -> JavaObject:
        """A zeroed instance, with no constructor run."""
        return self.vm.classes.initialised(klass).allocator()()  # type: ignore[no-any-return]

    def new(self, klass: JavaClass | str, descriptor: str = "()V", *arguments: Any) -> JavaObject:
        created = self.allocate(klass)
        self.vm.calls.exact(required_method(created.vm_class, "<init>" + descriptor), created, *arguments)
        return created

    def array_of(self, component: JavaClass | str, items: Iterable[Any]) -> JavaArray:
        """An array of these Java values. A component of one letter is a primitive's descriptor."""
        if isinstance(component, str):
            component = self.vm.classes.primitives.get(component) or self.vm.classes.boot_class(component)
        created: JavaArray = array_class_of(component).allocator()(0)
        created.data.extend(items)
        return created

    def string_array(self, texts: Iterable[str | None]) -> JavaArray:
        strings = [None if text is None else self.vm.strings.new(text) for text in texts]
        return self.array_of("java/lang/String", strings)

    def byte_array(self, content: bytes) -> JavaArray:
        self.vm.heap.debit(len(content))
        created: JavaArray = array_class_of(self.vm.classes.primitives["B"]).instance_type()()
        created.data = array("b", content)
        return created

    def opaque(self, value: object) -> JavaObject:
        """A plain Object that carries `value` as its `vm_peer`, for the library to hand back later."""
        if self._opaque_type is None:
            root = self.vm.classes.boot_class("java/lang/Object")
            self._opaque_type = type("opaque", (root.instance_type(),), {"__slots__": ("vm_peer",)})
        carrier = self._opaque_type()
        carrier.vm_peer = value
        return carrier
