"""A part in one VM: its code, and the table through which that reaches all else. Each word is linked at its first use.

| Link name | Word |
|---|---|
| A call or an allocation | The address of a link. Until then it is the table's own, whose code links the name. |
| An instance field | Its offset. |
| A static field | The address of its value. |
| A constant or a class | Its address. |

As in tier 1, a name stays unlinked while its class is being initialised, so that other threads wait. Its word is put
aside meanwhile, together with the one thread that may use it.
"""

from __future__ import annotations

from _thread import get_ident
from array import array
from bisect import bisect_right
from functools import partial
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.array_classes import array_class_of
from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.classes.java_class import INITIALISED
from pyjava.vm.classfile.opcodes import ARRAY_TYPES
from pyjava.vm.execution.allocators import python_type_of
from pyjava.vm.execution.binding import bindings_of
from pyjava.vm.execution.instructions import class_to_instantiate, field_operand, method_operand
from pyjava.vm.heap.arrays import new_multi_array
from pyjava.vm.host.layout import slot_offset
from pyjava.vm.ir.names import split_call_site_number, split_link_name
from pyjava.vm.tier2.baseline.parts import MIRROR, MULTI_ARRAY, NO_SITE, SITES, TABLE, Part
from pyjava.vm.tier2.runtime.allocation import allocation_link
from pyjava.vm.tier2.runtime.convention import SITE_OFFSET_BITS
from pyjava.vm.tier2.runtime.handles import call_site_link
from pyjava.vm.tier2.runtime.images import Image
from pyjava.vm.tier2.runtime.links import TABLE_ASIDE, TABLE_WORDS, Link, kinds_in
from pyjava.vm.tier2.runtime.offsets import STATIC_VALUE
from pyjava.vm.tier2.runtime.selectors import Selector, virtual_callee

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.execution.bodies import Body, JavaFrame
    from pyjava.vm.tier2.runtime.methods import Methods
    from pyjava.vm.tier2.runtime.records import Site

Asides = dict["JavaClass", list[tuple["array[int]", int]]]  # by the class that is being initialised
Linkage = tuple[int, "JavaClass | None"]  # a word, and the class that its instruction initialises


class Sites(dict[int, "Site"]):
    """Each is worked out from its key when a walk of the stack first meets it."""

    __slots__ = ("bodies", "indices", "starts")

    def __init__(self, part: Part) -> None:
        self.indices, self.starts = list(part.starts), list(part.starts.values())
        self.bodies: dict[int, Body] = {}  # by method index, for those that may be running

    def frame_at(self, key: int) -> JavaFrame:
        at = bisect_right(self.starts, key & NO_SITE) - 1
        return self.bodies[self.indices[at]], (key & NO_SITE) - self.starts[at]

    def __missing__(self, key: int) -> Site:
        site = self[key] = () if key == NO_SITE else (self.frame_at(key),)
        return site


class Table:
    __slots__ = (
        "_aside", "_asides", "_kept", "bindings", "image", "link", "linked", "methods", "names", "pool", "sites",
    )  # fmt: skip

    def __init__(self, methods: Methods, pool: ConstantPool, part: Part, linked: set[str], asides: Asides) -> None:
        """`linked` gets the names that have been linked, for the optimiser to see."""
        self.methods, self.pool, self.bindings, self.linked = methods, pool, bindings_of(pool), linked
        self.names, self.sites = part.names, Sites(part)
        self._asides, self._aside = asides, array("q")
        self._kept: list[Link] = []  # those that are this table's alone
        addresses = methods.runtime.addresses
        link = self.link = Link.to(addresses["link_and_call"], "J", "J", self._link_site)
        link.frombytes(bytes(link.itemsize * (1 + len(part.names))))
        address = link.address
        link[TABLE_WORDS:] = array("q", [address * is_call for is_call in part.calls])
        if part.own_fields and not pool.is_watched:  # whose baseline code never runs
            python_type, fields, owner = python_type_of(pool.owner), pool.file.fields, pool.owner
            for position, index in part.own_fields:
                link[TABLE_WORDS + position] = slot_offset(python_type, owner.fields[fields[index][1:3]].slot)
                linked.add(part.names[position])
        own = {TABLE: address, SITES: id(self.sites), MIRROR: id(pool.owner.mirror)}
        self.image = Image(part.linked, lambda name: own.get(name) or addresses[name])

    def _link_site(self, key: int) -> int:
        position, vm = key >> SITE_OFFSET_BITS, self.bindings.vm
        name = self.names[position]
        use, index = split_link_name(name)
        with vm.stack:
            word, initialised = _LINKERS[use](self, name, use, index, key)
        self.linked.add(name)
        if initialised is None or initialised.state == INITIALISED:
            self.link[TABLE_WORDS + position] = word
        else:  # only this thread can end that initialisation
            self._put_aside(position, word, initialised)
        return word

    def _put_aside(self, position: int, word: int, klass: JavaClass) -> None:
        with klass.vm.classes.lock:
            if not self._aside:
                self._aside = array("q", [0, 0] * len(self.names))
                self.link[TABLE_ASIDE] = self._aside.buffer_info()[0]
            self._asides.setdefault(klass, []).append((self._aside, 2 * position))
            self._aside[2 * position + 1], self._aside[2 * position] = word, get_ident()

    def _keep(self, function: Any, kinds: str, result: str) -> Linkage:
        link = call_site_link(self.methods, function, kinds, result)
        self._kept.append(link)
        return link.address, None

    # A function for each use

    def _field(self, name: str, use: str, index: int, key: int) -> Linkage:
        writer = None if use == "field" else self.sites.frame_at(key)[0].method.name
        field = field_operand(self.pool, index, False, writer)
        return slot_offset(python_type_of(field.owner), field.slot), None

    def _static_field(self, name: str, use: str, index: int, key: int) -> Linkage:
        writer = None if use == "getstatic" else self.sites.frame_at(key)[0].method.name
        field = field_operand(self.pool, index, True, writer)
        initialise_class(field.owner, "getstatic" if writer is None else "putstatic")
        return id(field) + STATIC_VALUE, field.owner

    def _constant(self, name: str, use: str, index: int, key: int) -> Linkage:
        """The bindings keep it alive."""
        return id(self.bindings.globals.setdefault(name, self.pool.constant_at(index))), None

    def _class(self, name: str, use: str, index: int, key: int) -> Linkage:
        return id(self.pool.class_at(index)), None

    def _new(self, name: str, use: str, index: int, key: int) -> Linkage:
        klass = class_to_instantiate(self.pool, index)
        initialise_class(klass, "new")
        return allocation_link(self.methods.runtime, klass).address, klass

    def _new_array(self, name: str, use: str, index: int, key: int) -> Linkage:
        primitives = self.bindings.vm.classes.primitives
        component = primitives[ARRAY_TYPES[index]] if use == "newarray" else self.pool.class_at(index)
        return allocation_link(self.methods.runtime, array_class_of(component)).address, None

    def _new_multi_array(self, name: str, use: str, index: int, key: int) -> Linkage:
        body, offset = self.sites.frame_at(key)
        operands = body.java_code.bytecode[offset + 1 : offset + 4]  # type: ignore[union-attr]
        klass = self.pool.class_at(index := int.from_bytes(operands[:2]))
        self.linked.add(f"class{index}")
        return self._keep(partial(new_multi_array, klass), "I" * operands[2], "A")

    def _direct_call(self, name: str, use: Any, index: int, key: int) -> Linkage:
        method = self.bindings.direct_callee(use, index)
        if use == "static":
            initialise_class(method.owner, "invokestatic")
        return self.methods.record_of(method).link.address, method.owner if use == "static" else None

    def _virtual_call(self, name: str, use: str, index: int, key: int) -> Linkage:
        pool = self.pool
        callee = virtual_callee(self.methods, method_operand(pool, index, use), pool.class_at(pool.entries[index][1]))
        return (callee if isinstance(callee, Selector) else self.methods.record_of(callee)).link.address, None

    def _call_through_python(self, name: str, use: Any, index: int, key: int) -> Linkage:
        pool, has_receiver = self.pool, use == "checked"
        function = self.bindings.globals.get(name) or self.bindings.link_call(name, use, index)
        if use == "dynamic":
            if method := pool.owner.vm.call_sites.linked_method(pool, *split_call_site_number(index)):
                return self.methods.record_of(method).link.address, None
            body, offset = self.sites.frame_at(key)
            index = int.from_bytes(body.java_code.bytecode[offset + 1 : offset + 3])  # type: ignore[union-attr]
        elif use == "polymorphic":
            has_receiver = not pool.method_at(index).is_static
        return self._keep(function, *kinds_in(pool.entries[index][3], has_receiver))


_LINKERS = {
    **dict.fromkeys(("field", "putfield", "initfield"), Table._field),
    **dict.fromkeys(("getstatic", "putstatic", "initstatic"), Table._static_field),
    "constant": Table._constant,
    "class": Table._class,
    "new": Table._new,
    **dict.fromkeys(("newarray", "anewarray"), Table._new_array),
    MULTI_ARRAY: Table._new_multi_array,
    **dict.fromkeys(("static", "special"), Table._direct_call),
    **dict.fromkeys(("virtual", "interface"), Table._virtual_call),
    **dict.fromkeys(("dynamic", "polymorphic", "checked"), Table._call_through_python),
}
