"""A class, interface, array class or primitive type in one VM."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from pyjava.vm.classfile.descriptors import PRIMITIVE_NAMES, descriptor_of
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_INTERFACE, ACC_SUPER

if TYPE_CHECKING:
    from weakref import WeakSet

    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.classes.members import Field, Method
    from pyjava.vm.classes.modules import Module
    from pyjava.vm.classfile.model import Attributes
    from pyjava.vm.execution.dispatch import Dispatch
    from pyjava.vm.heap.objects import JavaArray, JavaObject
    from pyjava.vm.machine import Machine

# The life of a class. The last four are the states of JVMS 5.5.
LOADED, LINKED, BEING_INITIALISED, INITIALISED, ERRONEOUS = range(5)

_PRIMITIVE_DESCRIPTORS = {name: descriptor for descriptor, name in PRIMITIVE_NAMES.items()}


class JavaClass:
    """`name` is the internal name: `java/lang/String`, `[I`, or `int` for a primitive type."""

    # Most classes keep these defaults all their lives.
    component: JavaClass | None = None
    array_class: JavaClass | None = None  # the class of arrays of this one, once it exists
    is_primitive = False
    is_hidden = False
    source: str | None = None  # where its bytes came from
    class_file: bytes | None = None  # kept for agents, unless it is in the image
    protection_domain: JavaObject | None = None
    signers: JavaArray | None = None  # where the mirror has no field for them
    nest_host: JavaClass | None = None  # once determined (see `access.nest_host_of`)
    nest_host_problem: str | None = None
    initialising_thread: Any = None
    initialisation_failure: JavaObject | None = None
    python_type: Any = None  # see `instance_type`
    allocate: Callable[..., Any] | None = None  # see `allocator`
    allocation_link: Any = None  # tier 2's counterpart of that
    selectors: dict[Method, Any] | None = None  # and of `dispatches`
    copy: Callable[..., Any] | None = None  # what `Object.clone` does, from its first use on
    native_ids: dict[Any, Any] | None = None  # what native code knows its members by
    native_entries: dict[Method, Any] | None = None  # where its native methods lead
    facade: Any = None  # what the Python API shows of it, kept here so that both are unloaded together
    instantiated_subtypes: WeakSet[JavaClass] | None = None

    pool: ConstantPool  # arrays and primitive types have none
    mirror: JavaObject  # its java.lang.Class

    def __init__(
        self,
        name: str,
        flags: int,
        loader: Loader,
        module: Module,
        superclass: JavaClass | None,
        interfaces: tuple[JavaClass, ...],
    ) -> None:
        self.vm: Machine = loader.vm
        self.name = name
        self.flags = flags
        self.is_interface = flags & ACC_INTERFACE != 0
        self.loader = loader  # the defining loader
        self.module = module
        self.superclass = superclass  # Object for an interface, as in its class file
        self.interfaces = interfaces
        self.state = LOADED
        self.attributes: Attributes = {}
        self.fields: dict[tuple[str, str], Field] = {}  # declared ones, by name and descriptor
        self.methods: dict[str, Method] = {}  # declared ones, by name + descriptor
        self.layout: tuple[Field, ...] = superclass.layout if superclass else ()  # instance fields, inherited first
        self.dispatches: dict[Method, Dispatch] = {}  # the virtual calls made so far through this type
        supertypes = {self}.union(*[each.supertypes for each in interfaces])
        self.supertypes: frozenset[JavaClass] = frozenset(  # every type that it is assignable to, itself included
            supertypes | superclass.supertypes if superclass else supertypes
        )

    def __repr__(self) -> str:
        return f"<class {self.java_name}>"

    @property
    def java_name(self) -> str:
        """What `Class.getName` gives."""
        dotted = self.name.replace("/", ".")
        if self.element.is_hidden:
            return "/".join(dotted.rsplit("+", 1))
        return dotted

    @property
    def descriptor(self) -> str:
        return _PRIMITIVE_DESCRIPTORS[self.name] if self.is_primitive else descriptor_of(self.name)

    @property
    def package(self) -> str:
        return (self.element if self.component else self).name.rpartition("/")[0]

    @property
    def element(self) -> JavaClass:
        """The type at the bottom of an array class, and any other class itself."""
        klass = self
        while klass.component:
            klass = klass.component
        return klass

    @property
    def is_abstract(self) -> bool:
        return self.flags & (ACC_ABSTRACT | ACC_INTERFACE) != 0

    @property
    def modifiers(self) -> int:
        """What `Class.getModifiers` gives: a nested class's flags are those of its InnerClasses entry."""
        if self.component:
            return self.flags & ~0x7 | self.element.modifiers & 0x7
        entry = self.inner_class_entry()
        return (entry[3] if entry else self.flags) & ~ACC_SUPER & 0x7FFF

    def inner_class_entry(self) -> tuple[int, int, str | None, int] | None:
        for entry in self.attributes.get("InnerClasses", ()):
            if self.pool.entries[entry[0]][1] == self.pool.file.name:
                return entry  # type: ignore[no-any-return]
        return None

    def superclasses(self) -> Iterator[JavaClass]:
        """This class, and then each class above it."""
        klass: JavaClass | None = self
        while klass:
            yield klass
            klass = klass.superclass

    def superinterfaces(self) -> list[JavaClass]:
        """Every interface above this class, in HotSpot's order: the superclass's, the indirect, the direct."""
        found = dict.fromkeys(self.superclass.superinterfaces() if self.superclass else ())
        for interface in self.interfaces:
            if interface not in found:
                found.update(dict.fromkeys(interface.superinterfaces()))
        found.update(dict.fromkeys(self.interfaces))
        return list(found)

    def shares_package_with(self, other: JavaClass) -> bool:
        """Whether both are in one run-time package (JVMS 5.3)."""
        return self.loader is other.loader and self.package == other.package

    def field(self, name: str) -> Field:
        """The declared field of this name, which the caller knows to exist."""
        return next(field for field in self.fields.values() if field.name == name)

    def instance_type(self) -> Any:
        """The Python class of its instances, ready for virtual calls. Calling it leaves every slot unset."""
        self.allocator()
        return self.python_type

    def allocator(self) -> Callable[..., Any]:
        """The function that makes a zeroed instance (from a length, for an array). It initialises no class."""
        return self.allocate or self.vm.objects.make_allocator(self)
