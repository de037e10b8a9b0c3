"""Which type may stand for which (JVMS 4.10.1.2), and what two types have in common (JVMS 4.10.2.2).

Any class counts as assignable to any interface: calls check that when they run. The order of the tests decides which
classes get loaded, and is HotSpot's. Its two verifiers differ a little here, so these functions do too.
"""

from __future__ import annotations

from pyjava.vm.verifier.questions import VerificationContext
from pyjava.vm.verifier.verification_types import ARRAY_INTERFACES, NULL, OBJECT, TOP, Type, component_of, dimensions_of


def assignable_when_checking(context: VerificationContext, value: Type, target: Type) -> bool:
    if value == target or target == TOP:
        return True
    if not isinstance(target, str) or not isinstance(value, str):
        return value == NULL and isinstance(target, str)
    while target[0] == "[":
        components = component_of(value) if value[0] == "[" else None, component_of(target)
        if components[0] is None or components[1] is None:
            return False
        value, target = components[0], components[1]
    if target == OBJECT:
        return True
    if context.is_interface(target):
        return value[0] != "[" or target in ARRAY_INTERFACES
    return value[0] != "[" and context.is_subclass(value, target)


def assignable_when_inferring(context: VerificationContext, value: Type, target: Type) -> bool:
    if value == target or target == TOP:
        return True
    if not isinstance(target, str) or not isinstance(value, str):
        return value == NULL and isinstance(target, str)
    if target == OBJECT:
        return True
    if value[0] != "[" and target[0] != "[":
        if context.is_interface(target):
            return True
        return value != OBJECT and not context.is_interface(value) and context.is_subclass(value, target)
    if target in ARRAY_INTERFACES:
        return True
    (value_depth, value_base), (target_depth, target_base) = _shape(value), _shape(target)
    if target_depth != dimensions_of(target) or value_depth < target_depth:
        return False
    if value_depth > target_depth:
        return target_base == OBJECT or target_base in ARRAY_INTERFACES
    return assignable_when_inferring(context, value_base, target_base)


def merge(context: VerificationContext, first: Type, second: Type) -> Type:
    """The most specific type that both are assignable to."""
    if first == second:
        return first
    if not isinstance(first, str) or not isinstance(second, str):
        other = second if first == NULL else first if second == NULL else TOP
        return other if isinstance(other, str) else TOP
    return _merge_references(context, first, second)


def _merge_references(context: VerificationContext, first: str, second: str) -> str:
    if first == second:
        return first
    if OBJECT in (first, second):
        return OBJECT
    if first[0] != "[" and second[0] != "[":
        if context.is_interface(second) or context.is_interface(first):
            return OBJECT
        return context.common_superclass(first, second)
    for name in (second, first):
        if name in ARRAY_INTERFACES:
            return name
    shapes = _shape(first), _shape(second)
    depth, base = min(shapes)
    if shapes[0][0] == shapes[1][0]:
        base = _merge_references(context, shapes[0][1], shapes[1][1])
    elif base not in ARRAY_INTERFACES:
        base = OBJECT
    return f"{'[' * depth}L{base};" if depth else base


def _shape(name: str) -> tuple[int, str]:
    """Dimensions and element class. An innermost array of primitives counts as an Object."""
    depth = dimensions_of(name)
    if not depth:
        return 0, name
    return (depth, name[depth + 1 : -1]) if name[depth] == "L" else (depth - 1, OBJECT)
