"""Intrinsics that fill, copy and sort arrays."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.runtime_lib.sequences import hash_of
from pyjava.vm.execution.machine_forms import AS_BYTECODE

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine

natives = NativeClass("java/util/Arrays")

_PRIMITIVES = "ZBCSIJFD"
_INTEGRAL = "BCSIJ"
_OBJECT = "Ljava/lang/Object;"
_STRIDE = 1 << 16  # so that filling a large array needs no second one
_LONGEST_SORTED = 1 << 22  # `sorted` boxes every element


def _fill_range(data: Any, start: int, end: int, value: Any) -> None:
    one = [value] if type(data) is list else array(data.typecode, (value,))
    while end - start > _STRIDE:
        data[start : start + _STRIDE] = one * _STRIDE
        start += _STRIDE
    data[start:end] = one * (end - start)


def _can_hold(target: Any, value: Any) -> bool:
    return value is None or type(target.data) is not list or target.vm_component in value.vm_supertypes


@natives.intrinsic(*[f"fill([{each}{each})V" for each in (*_PRIMITIVES, _OBJECT)], compiled=AS_BYTECODE)
def fill(vm: Machine, original: Function) -> Function:
    def run(target: Any, value: Any) -> None:
        if target is not None and target.data and _can_hold(target, value):
            _fill_range(target.data, 0, len(target.data), value)
        else:
            original(target, value)

    return run


@natives.intrinsic(*[f"fill([{each}II{each})V" for each in (*_PRIMITIVES, _OBJECT)], compiled=AS_BYTECODE)
def fill_part(vm: Machine, original: Function) -> Function:
    def run(target: Any, start: int, end: int, value: Any) -> None:
        if target is not None and 0 <= start < end <= len(target.data) and _can_hold(target, value):
            _fill_range(target.data, start, end, value)
        else:
            original(target, start, end, value)

    return run


@natives.intrinsic(*[f"copyOf([{each}I)[{each}" for each in (*_PRIMITIVES, _OBJECT)], compiled=AS_BYTECODE)
def copy(vm: Machine, original: Function) -> Function:
    def run(source: Any, length: int) -> Any:
        if source is None or not 0 <= length <= _STRIDE:
            return original(source, length)
        created, kept = source.vm_class.allocate(length), source.data[:length]
        created.data[: len(kept)] = kept
        return created

    return run


@natives.intrinsic(*[f"copyOfRange([{each}II)[{each}" for each in (*_PRIMITIVES, _OBJECT)], compiled=AS_BYTECODE)
def copy_part(vm: Machine, original: Function) -> Function:
    def run(source: Any, start: int, end: int) -> Any:
        if source is None or not 0 <= start <= end <= len(source.data) or end - start > _STRIDE:
            return original(source, start, end)
        created = source.vm_class.allocate(end - start)
        created.data = source.data[start:end]
        return created

    return run


@natives.leaf(*[f"equals([{each}[{each})Z" for each in _INTEGRAL], compiled=AS_BYTECODE)
def equals(left: Any, right: Any) -> Any:
    return left is right or (left is not None and right is not None and left.data == right.data)


@natives.leaf(*[f"hashCode([{each})I" for each in "BCSI"], compiled=AS_BYTECODE)
def hash_code(source: Any) -> int:
    return 0 if source is None else hash_of(source.data, 1)


@natives.intrinsic(*[f"sort([{each}{bounds})V" for each in _INTEGRAL for bounds in ("", "II")])
def sort(vm: Machine, original: Function) -> Function:
    def run(target: Any, *bounds: int) -> None:
        if target is not None:
            start, end = bounds or (0, len(target.data))
            if 0 <= start < end <= len(target.data) and end - start <= _LONGEST_SORTED:
                target.data[start:end] = array(target.data.typecode, sorted(target.data[start:end]))
                return
        original(target, *bounds)

    return run
