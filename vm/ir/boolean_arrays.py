"""Telling a store into a boolean[] from one into a byte[], which is the same instruction."""

from __future__ import annotations

from pyjava.vm.classfile.bytecode import decode
from pyjava.vm.classfile.model import ClassFile, unpack_attributes
from pyjava.vm.classfile.opcodes import ARRAY_TYPES
from pyjava.vm.host.locks import lazy_property

_TYPED_BY_POOL = frozenset(("ldc", "getstatic", "getfield", "invoke", "anewarray", "multianewarray", "checkcast"))


class BooleanStores:
    def __init__(self, file: ClassFile, method_index: int) -> None:
        self._file = file
        self._method_index = method_index

    @lazy_property
    def offsets(self) -> set[int]:
        if not self._names_boolean_array():
            return set()
        from pyjava.vm.verifier.boolean_arrays import boolean_array_stores  # few methods get this far

        return boolean_array_stores(self._file, self._method_index)

    def _names_boolean_array(self) -> bool:
        _, _, descriptor, packed = self._file.methods[self._method_index]
        types = [descriptor]
        for _, opcode, operand in decode(unpack_attributes(packed)["Code"][2]):
            if opcode.family == "newarray":
                types.append(f"[{ARRAY_TYPES[operand]}")
            elif opcode.family in _TYPED_BY_POOL:
                types.append(str(self._file.pool[operand if isinstance(operand, int) else operand[0]][-1]))
        return any("[Z" in each for each in types)
