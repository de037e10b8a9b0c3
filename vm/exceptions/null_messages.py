"""HotSpot's helpful NullPointerException messages (JEP 358), worked out from the bytecode when one is asked for."""

from __future__ import annotations

from struct import iter_unpack
from typing import Any

from pyjava.vm.classfile.bytecode import Instruction, decode
from pyjava.vm.classfile.descriptors import slot_count, source_name, split_method_descriptor
from pyjava.vm.classfile.model import Code
from pyjava.vm.exceptions.operand_origins import trace_origins, words_of
from pyjava.vm.execution.bodies import Body

_DETAIL = 5  # how many steps of an access path are shown
_TRACKED_SLOTS = 64  # HotSpot takes any later local variable to have been overwritten
_ELEMENTS = {
    "i": "int", "l": "long", "f": "float", "d": "double", "a": "object", "b": "byte/boolean", "c": "char", "s": "short",
}  # fmt: skip
_PLAIN_ACTIONS = {
    "arraylength": "read the array length",
    "athrow": "throw exception",
    "monitorenter": "enter synchronized block",
    "monitorexit": "exit synchronized block",
}


def null_message(body: Body, offset: int) -> str | None:
    """None where the instruction at `offset` does not throw the exception itself."""
    code = body.java_code
    return _Explanation(body, code).at(offset) if code else None


class _Explanation:
    def __init__(self, body: Body, code: Code) -> None:
        self.method, self.entries, self.code = body.method, body.pool.entries, code
        self.instructions = {instruction[0]: instruction for instruction in decode(code.bytecode)}
        self.states = trace_origins(self.instructions, code, self.entries)

    def at(self, offset: int) -> str | None:
        failed = self._action(self.instructions[offset]) if offset in self.instructions else None
        if failed is None:
            return None
        action, depth = failed
        cause = self._expression(offset, depth, _DETAIL)
        if cause is None:
            return f"Cannot {action}"
        origin = self.instructions[self.states[offset][0][-1 - depth] or 0]
        return f'Cannot {action} because {"the return value of " * (origin[1].family == "invoke")}"{cause}" is null'

    def _action(self, instruction: Instruction) -> tuple[str, int] | None:
        """What failed, and how many words lie above the null on the stack."""
        _, opcode, operand = instruction
        if opcode.name in _PLAIN_ACTIONS:
            return _PLAIN_ACTIONS[opcode.name], 0
        if opcode.family == "array_load":
            return f"load from {_ELEMENTS[operand]} array", 1
        if opcode.family == "array_store":
            return f"store to {_ELEMENTS[operand]} array", words_of(opcode.pops) - 1
        if opcode.name == "getfield":
            return f'read field "{self.entries[operand][2]}"', 0
        if opcode.name == "putfield":
            return f'assign field "{self.entries[operand][2]}"', slot_count(self.entries[operand][3])
        if opcode.family == "invoke" and opcode.implied not in ("static", "dynamic"):
            _, _, name, descriptor = self._member(operand)
            if name != "<init>":
                return f'invoke "{self._method_name(operand)}"', words_of(split_method_descriptor(descriptor)[0])
        return None

    def _expression(self, offset: int, depth: int, detail: int) -> str | None:
        """Source text for the operand that lies `depth` words down when the instruction at `offset` starts."""
        stack, overwritten = self.states.get(offset, ((), 0))
        origin = stack[-1 - depth] if depth < len(stack) else None
        if origin is None or detail <= 0:
            return None
        _, opcode, operand = self.instructions[origin]
        if opcode.family == "load" and opcode.pushes in "IA":
            return self._variable(origin, operand, operand < _TRACKED_SLOTS and not overwritten >> operand & 1)
        if opcode.family == "const" and opcode.pushes in "IA":
            return "null" if operand is None else str(operand)
        if opcode.name in ("iaload", "aaload"):
            array, index = self._expression(origin, 1, detail - 1), self._expression(origin, 0, detail)
            return f"{array or '...'}[{index or '...'}]"
        if opcode.name == "getstatic":
            return self._qualified_name(operand)
        if opcode.name == "getfield":
            return ".".join(filter(None, (self._expression(origin, 0, detail - 1), self.entries[operand][2])))
        if opcode.family == "invoke" and opcode.implied != "dynamic":
            return self._method_name(operand)
        return None

    def _variable(self, offset: int, slot: int, keeps_argument: bool) -> str:
        for start, length, name_index, _, listed_slot in iter_unpack(">5H", self.code.local_variables):
            if listed_slot == slot and start <= offset <= start + length:
                return self.entries[name_index][1]  # type: ignore[no-any-return]
        if keeps_argument:
            end = 0 if self.method.is_static else 1
            if slot < end:
                return "this"
            for number, parameter in enumerate(split_method_descriptor(self.method.descriptor)[0], 1):
                end += slot_count(parameter)
                if slot < end:
                    return f"<parameter{number}>"
        return f"<local{slot}>"

    def _member(self, operand: Any) -> tuple[Any, ...]:
        return self.entries[operand if isinstance(operand, int) else operand[0]]

    def _qualified_name(self, operand: Any) -> str:
        _, class_index, name, _ = self._member(operand)
        owner = self.entries[class_index][1].replace("/", ".")
        return f"{_abbreviated(owner) if owner in ('java.lang.Object', 'java.lang.String') else owner}.{name}"

    def _method_name(self, operand: Any) -> str:
        parameters = split_method_descriptor(self._member(operand)[3])[0]
        return f"{self._qualified_name(operand)}({', '.join(_abbreviated(source_name(each)) for each in parameters)})"


def _abbreviated(name: str) -> str:
    return name.removeprefix("java.lang.") if name.startswith(("java.lang.Object", "java.lang.String")) else name
