"""What one object refers to: through its fields or elements, and through the VM's own record of it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from types import CellType, FunctionType, MethodType
from typing import TYPE_CHECKING, Any, NamedTuple

from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.classes.loader import Loader
from pyjava.vm.classes.members import Field, Method
from pyjava.vm.execution.bodies import Body
from pyjava.vm.heap.objects import JavaObject, JavaString, Thrown
from pyjava.vm.heap.references import referent_of
from pyjava.vm.host.collector import referents_of

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool

# The kinds of reference, each with what its `detail` is.
FIELD = "field"  # the Field
ELEMENT = "element"  # the index
STATIC = "static"  # the Field, from the mirror of its class
SOFT, WEAK, PHANTOM = "soft", "weak", "phantom"  # the Field `Reference.referent`. Only these are not strong.
CLASS, SUPERTYPE, CONSTANT, LOADED_CLASS, STACK_TRACE = "class", "supertype", "constant", "loaded class", "stack trace"
PEER = "peer"  # whatever else the VM keeps for the object

_STRENGTHS = {f"java/lang/ref/{kind.title()}Reference": kind for kind in (SOFT, WEAK, PHANTOM)}
_CONTAINERS = (tuple, list, set, frozenset, deque, partial, CellType, MethodType, FunctionType, Thrown)
_PEERS_THAT_HOLD_NOTHING = ("java/lang/Thread", "java/lang/Module", "java/lang/ref/Reference")


class Reference(NamedTuple):
    target: JavaObject
    kind: str
    detail: Any = None


def references(source: JavaObject) -> Iterator[Reference]:
    """All that are not null, weak ones included."""
    klass = source.vm_class
    if has_reference_elements(klass):
        elements = enumerate(list(getattr(source, "data", ())))  # unset while it is being allocated
        yield from (Reference(each, ELEMENT, index) for index, each in elements if each is not None)
    for field in strong_fields(klass):
        if (value := getattr(source, field.slot, None)) is not None:
            yield Reference(value, FIELD, field)
    if (strength := strength_of(klass)) and (referent := weak_referent(source)) is not None:
        yield Reference(referent, strength, next(filter(_is_referent, klass.layout)))
    yield Reference(klass.mirror, CLASS)
    if has_references_in_peer(type(source)):
        yield from references_in_peer(source)


def has_reference_elements(klass: JavaClass) -> bool:
    return bool(klass.component and not klass.component.is_primitive)


def strong_fields(klass: JavaClass) -> list[Field]:
    fields = [field for field in klass.layout if field.descriptor[0] in "L["]
    return [field for field in fields if not (_is_referent(field) and strength_of(klass))]


def strength_of(klass: JavaClass) -> str | None:
    """SOFT, WEAK or PHANTOM, if its instances are such references."""
    return next((_STRENGTHS[each.name] for each in klass.superclasses() if each.name in _STRENGTHS), None)


def weak_referent(reference: JavaObject) -> JavaObject | None:
    try:
        return referent_of(reference)  # type: ignore[no-any-return]
    except AttributeError:  # another thread is allocating it
        return None


def _is_referent(field: Field) -> bool:
    return field.name == "referent" and field.owner.name == "java/lang/ref/Reference"


def static_references(klass: JavaClass) -> Iterator[Reference]:
    for field in list(klass.fields.values()):
        if field.is_static and isinstance(value := getattr(field, "value", None), JavaObject):
            yield Reference(value, STATIC, field)


# What the VM keeps for an object


def has_references_in_peer(python_type: type[JavaObject]) -> bool:
    names = [each.name for each in python_type.vm_class.superclasses()]
    return hasattr(python_type, "vm_peer") and not any(name in _PEERS_THAT_HOLD_NOTHING for name in names)


def references_in_peer(source: JavaObject) -> Iterator[Reference]:
    peer = getattr(source, "vm_peer", None)
    if isinstance(peer, JavaClass):
        yield from _references_of_class(peer)
    elif isinstance(peer, Loader):
        classes = [*peer.classes.values(), *peer.strong_hidden]
        yield from (Reference(each, LOADED_CLASS) for each in _mirrors_of(classes))
    elif source.vm_class.superclass:
        yield from (Reference(each, PEER) for each in java_objects_in(peer))
    elif type(peer) is tuple and peer and type(peer[0]) is list:  # a backtrace. Other such carriers are the API's.
        owners = dict.fromkeys([frame[0].method.owner for frame in peer[0]])
        yield from (Reference(each, STACK_TRACE) for each in _mirrors_of(owners))


def _references_of_class(klass: JavaClass) -> Iterator[Reference]:
    yield from static_references(klass)
    yield from (Reference(each, SUPERTYPE) for each in _mirrors_of([klass.superclass, *klass.interfaces]))
    kept = [klass.protection_domain, klass.signers, klass.initialisation_failure, klass.array_class, klass.nest_host]
    yield from (Reference(each, PEER) for each in java_objects_in(kept))
    pool: ConstantPool | None = getattr(klass, "pool", None)
    while pool:
        bound = [*pool.bindings.globals.values()] if pool.bindings else []
        # The value of a final static is bound into code too, but that field keeps it, and the pool has the field.
        linked = [each for each in bound if isinstance(each, JavaString) or not isinstance(each, JavaObject)]
        constants = java_objects_in([pool.resolved, pool.failures, linked])
        yield from (Reference(each, CONSTANT) for each in constants if each is not klass.mirror)
        pool = pool.previous


def _mirrors_of(classes: Iterable[JavaClass | None]) -> list[JavaObject]:
    return [mirror for each in classes if (mirror := getattr(each, "mirror", None))]


def java_objects_in(holder: object) -> list[JavaObject]:
    """Those in Python's containers and closures, however nested. A class or its member stands for the mirror."""
    found: dict[JavaObject, None] = {}
    seen, pending = {}, [holder]
    while pending:
        each: Any = pending.pop()
        if isinstance(each, JavaObject):
            found[each] = None
        elif isinstance(each, JavaClass):
            pending.append(getattr(each, "mirror", None))
        elif isinstance(each, Field | Method):
            pending.append(each.owner)
        elif isinstance(each, Body):
            pending.append(each.method)
        elif id(each) not in seen and (isinstance(each, _CONTAINERS) or _is_plain_table(each)):
            seen[id(each)] = each
            pending += referents_of(each)
    return list(found)


def _is_plain_table(each: Any) -> bool:
    """The namespace of a module is none, nor is that of a class's code, which its own mirror stands for."""
    return type(each) is dict and "__name__" not in each and type(each.get("__builtins__", each)) is dict
