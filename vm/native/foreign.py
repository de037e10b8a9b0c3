"""The stubs of java.lang.foreign's linker. The class library has already given each value its register or its slot."""

from __future__ import annotations

from _thread import get_ident
from array import array
from itertools import accumulate
from struct import pack_into
from typing import TYPE_CHECKING, Any

from pyjava.vm.heap.offsets import ARRAY_BASE
from pyjava.vm.heap.strings import text_of
from pyjava.vm.host.code import instantiate
from pyjava.vm.host.layout import WORD
from pyjava.vm.host.raw_memory import ADDRESS_SPACE
from pyjava.vm.native import registers
from pyjava.vm.native.bridge import LAST_WORD, NO_ANSWER, answer_layout, never_returning, no_answer
from pyjava.vm.native.interface import NativeInterface
from pyjava.vm.native.java_vm import attach, detach_at_exit
from pyjava.vm.native.registers import CODES, INTEGER_RESULTS, INTEGERS, STACK, layout, result_word, widened

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

# `VMStorage.type`, and the indices that the library gives to the integer registers, in the order of a block.
_INTEGER, _VECTOR, _STACK, _PLACEHOLDER = (0, 1, 3, 4) if registers.IS_X86 else (0, 1, 2, 3)
_ARGUMENTS = (7, 6, 2, 1, 8, 9) if registers.IS_X86 else tuple(range(INTEGERS))
_RESULTS = (0, 2) if registers.IS_X86 else (0, 1)
_TARGET, _RETURN_BUFFER, _CAPTURED_STATE = range(3)  # the placeholders
_VECTOR_BYTES = 16  # in a return buffer

_DOWNCALL = """
def downcall({parameters}):
    env = running[get_ident()].environment or interface.environment()
    env.note_crossing(env.ident)
    answer = call(pack({target}, env.landing, {values}))
    if env.escaping:
        raise env.take_error()
    {captures}
    return {result}
"""


class Downcalls(dict[int, "Function"]):
    """Keeps each stub alive, by the address through which `linkToNative` calls it."""

    def __init__(self, vm: Machine) -> None:
        self.vm = vm

    def add(self, method_type: JavaObject, storages: list[Any], result_storages: list[Any]) -> int:
        with self.vm.stack.extended():
            function = _downcall(self.vm.state(NativeInterface), *_letters(method_type), storages, result_storages)
        self[id(function)] = function
        return id(function)


def _letters(method_type: JavaObject) -> tuple[list[str], str]:
    return [each.vm_peer.descriptor[0] for each in method_type.ptypes.data], method_type.rtype.vm_peer.descriptor


def _word_of(vm: Machine, storage: JavaObject) -> int:
    index: int = storage.indexOrOffset
    if storage.type == _STACK:
        return STACK + index // WORD
    if storage.type == _VECTOR:
        return INTEGERS + index
    if index not in _ARGUMENTS:
        message = f"pyjava cannot return a struct through the register {text_of(storage.debugName)}"
        raise vm.exceptions.new("java/lang/UnsupportedOperationException", message)
    return _ARGUMENTS.index(index)


def _buffered(storages: list[Any]) -> list[tuple[int, int]]:
    """For each register of a result, its place in a return buffer and in an answer, in bytes."""
    starts = accumulate([WORD if each.type == _INTEGER else _VECTOR_BYTES for each in storages], initial=0)
    words = [
        _RESULTS.index(each.indexOrOffset) if each.type == _INTEGER else INTEGER_RESULTS + each.indexOrOffset
        for each in storages
    ]
    return [(start, word * WORD) for start, word in zip(starts, words, strict=False)]


def _address_in(base: Any, offset: int) -> int:
    """A critical function may be given part of an array."""
    return offset if base is None else base.data.buffer_info()[0] + offset - ARRAY_BASE


def _downcall(
    interface: NativeInterface, letters: list[str], result: str, storages: list[Any], result_storages: list[Any]
) -> Function:
    names = [f"argument{number}" for number in range(len(letters))]
    values: dict[int, tuple[str, str]] = {}
    special: dict[int, str] = {}
    for number, (letter, storage) in enumerate(zip(letters, storages, strict=True)):
        if storage is None:  # the offset that follows an array
            continue
        value = f"address_in({names[number]}, {names[number + 1]})" if letter == "L" else names[number]
        if storage.type == _PLACEHOLDER:
            special[storage.indexOrOffset] = value
        elif not (registers.IS_X86 and (storage.type, storage.indexOrOffset) == (_INTEGER, 0)):  # the bridge sets rax
            values[_word_of(interface.vm, storage)] = value, "q" if letter == "L" else widened(CODES[letter])
    copies = [(special[_CAPTURED_STATE], LAST_WORD * WORD, 4)] if _CAPTURED_STATE in special else []
    if buffer := special.get(_RETURN_BUFFER):
        copies += [(f"{buffer} + {start}", at, WORD) for start, at in _buffered(result_storages)]
    source = _DOWNCALL.format(
        parameters=", ".join(names),
        target=special[_TARGET],
        values=", ".join(values[word][0] for word in sorted(values)),
        captures="; ".join(f"pack_into('{size}s', memory, {to}, answer[{at}:])" for to, at, size in copies),
        result="None" if result == "V" else "unpack(answer)[0]",
    )
    pack, call = interface.bridge.caller({word: code for word, (_, code) in values.items()})
    return instantiate(
        source,
        pack=pack,
        call=call,
        unpack=layout({result_word(CODES[result]): CODES[result]}).unpack_from,
        pack_into=pack_into,
        memory=ADDRESS_SPACE,
        address_in=_address_in,
        interface=interface,
        running=interface.vm.threads.running,
        get_ident=get_ident,
    )


def new_upcall(vm: Machine, handle: JavaObject, storages: list[Any], result_storages: list[Any]) -> int:
    """The address of a C function that calls the handle. That catches whatever Java code throws."""
    interface = vm.state(NativeInterface)
    letters, result = _letters(handle.type)
    has_buffer = len(result_storages) > 1  # whose address is the first argument
    readers = [
        (layout({0: CODES[letter]}).unpack_from, _word_of(vm, storage))
        for letter, storage in zip(letters[has_buffer:], storages[has_buffer:], strict=True)
    ]
    pack = answer_layout({result_word(CODES[result]): widened(CODES[result])}).pack
    buffered = _buffered(result_storages)

    def call_java(block: int) -> bytes:
        stack = registers.stack_of(block) - STACK * WORD
        values = [read(ADDRESS_SPACE, (block if word < STACK else stack) + word * WORD)[0] for read, word in readers]
        target = handle.form.vmentry.vm_peer.entry()
        if not has_buffer:
            value = target(handle, *values)
            return NO_ANSWER if result == "V" else pack(value)
        buffer, answer = array("B", bytes(len(buffered) * _VECTOR_BYTES)), bytearray(NO_ANSWER)
        target(handle, buffer.buffer_info()[0], *values)
        for start, at in buffered:
            answer[at : at + WORD] = buffer[start : start + WORD]
        return bytes(answer)

    def upcall(block: int) -> bytes:
        env = None
        try:
            if vm.threads.by_ident(get_ident()):
                env = interface.environment()
            else:
                env = attach(interface, None, None, is_daemon=True)
                detach_at_exit(interface)
            env.note_crossing(env.ident)
            return call_java(block)
        except BaseException as error:
            return env.escape(error, NO_ANSWER) if env else never_returning()

    callback = interface.bridge.callback(upcall)
    interface.callbacks[callback.address] = callback
    return callback.address


def free_upcall(vm: Machine, address: int) -> bool:
    interface = vm.state(NativeInterface)
    if callback := interface.callbacks.pop(address, None):
        callback.function = no_answer
        interface.bridge.spare_callbacks.append(callback)
    return callback is not None
