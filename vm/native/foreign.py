"""The stubs of java.lang.foreign's linker. The class library has already given each value its register or its slot."""

from __future__ import annotations

from _thread import get_ident
from array import array
from itertools import accumulate
from struct import pack_into, unpack_from
from typing import TYPE_CHECKING, Any

from pyjava.vm.heap.arrays import TYPECODES
from pyjava.vm.heap.offsets import address_in
from pyjava.vm.host.code import instantiate
from pyjava.vm.host.layout import WORD
from pyjava.vm.host.raw_memory import ADDRESS_SPACE
from pyjava.vm.native.attaching import attach
from pyjava.vm.native.binding import CROSSING, crossing_names
from pyjava.vm.native.bridge import never_returning
from pyjava.vm.native.environment import Environment
from pyjava.vm.native.interface import NativeInterface
from pyjava.vm.native.registers import (
    ANSWER,
    ANSWER_BYTES,
    INTEGER_RESULTS,
    INTEGERS,
    IS_X86,
    LAST_WORD,
    RESULT_ADDRESS,
    STACK,
    plan,
)

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

# `VMStorage.type`, and the indices that the library gives to the integer registers, in the order of a block.
_INTEGER, _VECTOR, _STACK, _PLACEHOLDER = (0, 1, 3, 4) if IS_X86 else (0, 1, 2, 3)
_ARGUMENTS = (7, 6, 2, 1, 8, 9) if IS_X86 else tuple(range(INTEGERS))
_RESULTS = (0, 2) if IS_X86 else (0, 1)
_COUNT_OF_VECTORS = (_INTEGER, 0) if IS_X86 else None  # rax in a variadic call, which the bridge sets itself
_TARGET, _RETURN_BUFFER, _CAPTURED_STATE = range(3)  # the placeholders
_VECTOR_BYTES, _ERRNO_BYTES = 16, 4

_DOWNCALL = """
def downcall({parameters}):
    {crossing}
    answer = call(env.address, {target}, {values})
    {copies}
    return {result}
"""


class Downcalls(dict[int, "Function"]):
    """Keeps each stub alive, by the address through which `linkToNative` calls it."""

    def __init__(self, vm: Machine) -> None:
        self.vm = vm

    def add(self, method_type: JavaObject, storages: list[Any], result_storages: list[Any]) -> int:
        with self.vm.stack.extended():
            function = _downcall(self.vm, *_kinds(method_type), storages, result_storages)
        self[id(function)] = function
        return id(function)


def _kinds(method_type: JavaObject) -> tuple[str, str]:
    parameters = "".join([each.vm_peer.descriptor[0] for each in method_type.ptypes.data])
    return parameters, method_type.rtype.vm_peer.descriptor


def _word_of(storage: JavaObject) -> int:
    index: int = storage.indexOrOffset
    if storage.type == _STACK:
        return STACK + index // WORD
    if storage.type == _VECTOR:
        return INTEGERS + index
    return _ARGUMENTS.index(index) if index in _ARGUMENTS else RESULT_ADDRESS


def _places(storages: list[Any]) -> list[tuple[int, int]]:
    """For each register of a result, its place in a return buffer and in an answer, in bytes."""
    starts = accumulate([WORD if each.type == _INTEGER else _VECTOR_BYTES for each in storages], initial=0)
    words = [
        _RESULTS.index(each.indexOrOffset) if each.type == _INTEGER else INTEGER_RESULTS + each.indexOrOffset
        for each in storages
    ]
    return [(start, word * WORD) for start, word in zip(starts, words, strict=False)]


def _downcall(vm: Machine, kinds: str, result: str, storages: list[Any], result_storages: list[Any]) -> Function:
    parameters = [f"argument{number}" for number in range(len(kinds))]
    passed: list[tuple[str, str, int]] = []  # each value's expression, kind and word
    special: dict[int, str] = {}
    for number, (kind, storage) in enumerate(zip(kinds, storages, strict=True)):
        if storage is None:  # the offset that follows an array, part of which a critical function may be given
            continue
        value = f"address_in({parameters[number]}, {parameters[number + 1]})" if kind == "L" else parameters[number]
        if storage.type == _PLACEHOLDER:
            special[storage.indexOrOffset] = value
        elif (storage.type, storage.indexOrOffset) != _COUNT_OF_VECTORS:
            passed.append((value, kind.replace("L", "J"), _word_of(storage)))
    places = _places(result_storages)
    copies = [(special[_CAPTURED_STATE], LAST_WORD * WORD, _ERRNO_BYTES)] if _CAPTURED_STATE in special else []
    if buffer := special.get(_RETURN_BUFFER):
        copies += [(f"{buffer} + {start}", at, WORD) for start, at in places]
    returned = "answer"
    if copies:
        returned = "None" if result == "V" else f"unpack_from('{TYPECODES[result]}', answer, {places[0][1]})[0]"
    source = _DOWNCALL.format(
        parameters=", ".join(parameters),
        crossing=CROSSING,
        target=special[_TARGET],
        values=", ".join(value for value, _, _ in passed),
        copies="; ".join(f"pack_into('{size}s', memory, {to}, answer[{at}:])" for to, at, size in copies),
        result=returned,
    )
    how = plan("".join(kind for _, kind, _ in passed), ANSWER if copies else result, [word for _, _, word in passed])
    call = vm.state(NativeInterface).bridge.caller(how, Environment.conclude)
    names = {"pack_into": pack_into, "unpack_from": unpack_from, "memory": ADDRESS_SPACE, "address_in": address_in}
    return instantiate(source, call=call, **names, **crossing_names(vm))


def new_upcall(vm: Machine, handle: JavaObject, storages: list[Any], result_storages: list[Any]) -> int:
    """The address of a C function that calls the handle. That catches whatever Java code throws."""
    interface, places = vm.state(NativeInterface), _places(result_storages)
    kinds, result = _kinds(handle.type)
    has_buffer = len(places) > 1  # whose address is the first argument

    def through_buffer(target: Function, values: tuple[Any, ...]) -> bytes:
        buffer, answer = array("B", bytes(len(places) * _VECTOR_BYTES)), bytearray(ANSWER_BYTES)
        target(handle, buffer.buffer_info()[0], *values)
        for start, at in places:
            answer[at : at + WORD] = buffer[start : start + WORD]
        return bytes(answer)

    def upcall(*values: Any) -> Any:
        env = None
        try:
            if thread := vm.threads.running.get(get_ident()):
                env = thread.environment or interface.environment()
            else:
                env = attach(interface, None, None, is_daemon=True, until_exit=True)
            env.note_crossing(env.ident)
            target = env.entry_of(handle.form.vmentry.vm_peer)
            return through_buffer(target, values) if has_buffer else target(handle, *values)
        except BaseException as error:
            return env.escape(error) if env else never_returning()

    words = [_word_of(storage) for storage in storages[has_buffer:]]
    callback = interface.bridge.callback(upcall, plan(kinds[has_buffer:], result, words))
    interface.callbacks[callback.address] = callback
    return callback.address


def free_upcall(vm: Machine, address: int) -> bool:
    interface = vm.state(NativeInterface)
    if callback := interface.callbacks.pop(address, None):
        callback.lead_nowhere()
        interface.bridge.spare_callbacks.append(callback)
    return callback is not None
