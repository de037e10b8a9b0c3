"""Which instruction pushed each word on a method's operand stack."""

from __future__ import annotations

from collections.abc import Iterable

from pyjava.vm.classfile.bytecode import Instruction
from pyjava.vm.classfile.descriptors import slot_count, split_method_descriptor
from pyjava.vm.classfile.model import Code, PoolEntry

# For each word, the offset of the instruction that pushed it, or None where paths disagree.
Stack = tuple[int | None, ...]
# The stack before an instruction, and a bit for each local variable that was stored to on the first path there.
State = tuple[Stack, int]

# The words that each takes, and which of them it puts back.
_SHUFFLES = {
    "pop": (1, ()), "pop2": (2, ()), "dup": (1, (0, 0)), "dup_x1": (2, (1, 0, 1)), "dup_x2": (3, (2, 0, 1, 2)),
    "dup2": (2, (0, 1, 0, 1)), "dup2_x1": (3, (1, 2, 0, 1, 2)), "dup2_x2": (4, (2, 3, 0, 1, 2, 3)), "swap": (2, (1, 0)),
    "checkcast": (1, (0,)),
}  # fmt: skip


def words_of(types: Iterable[str]) -> int:
    return sum(slot_count(each) for each in types if each != "V")


def trace_origins(instructions: dict[int, Instruction], code: Code, pool: tuple[PoolEntry, ...]) -> dict[int, State]:
    """The state at each offset. Like HotSpot, this passes over the code in order until nothing new is reached."""
    states: dict[int, State] = {handler: ((None,), 0) for _, _, handler, _ in code.handlers}
    states[0] = ((), 0)
    following = dict(zip(instructions, list(instructions)[1:], strict=False))
    pending = dict(instructions)
    while any(offset in states for offset in pending):
        for offset, instruction in list(pending.items()):
            if offset in states:
                del pending[offset]
                after = _execute(instruction, states[offset], pool)
                for target in _successors(instruction, following.get(offset)):
                    states[target] = _merge(states[target], after) if target in states else after
    return states


def _merge(known: State, other: State) -> State:
    return tuple(first if first == second else None for first, second in zip(known[0], other[0], strict=False)), known[
        1
    ]


def _successors(instruction: Instruction, following: int | None) -> list[int]:
    _, opcode, operand = instruction
    if opcode.family == "switch":
        return [operand[0], *(target for _, target in operand[1])]
    if opcode.family in ("goto", "jsr"):
        return [operand]
    if following is None or opcode.family in ("return", "athrow", "ret"):
        return []
    return [following, operand] if opcode.family == "branch" else [following]


def _execute(instruction: Instruction, state: State, pool: tuple[PoolEntry, ...]) -> State:
    offset, opcode, operand = instruction
    stack, stored = state
    if opcode.name in _SHUFFLES:
        taken, order = _SHUFFLES[opcode.name]
        return stack[:-taken] + tuple(stack[-taken:][position] for position in order), stored
    taken, pushed = _effect(instruction, pool)
    if opcode.family == "store":
        stored |= (1 << taken) - 1 << operand
    return stack[: len(stack) - taken] + (offset,) * pushed, stored


def _effect(instruction: Instruction, pool: tuple[PoolEntry, ...]) -> tuple[int, int]:
    """The words that an instruction pops, and those that it pushes."""
    _, opcode, operand = instruction
    if opcode.family == "invoke":
        parameters, result = split_method_descriptor(pool[operand if isinstance(operand, int) else operand[0]][3])
        return words_of(parameters) + (opcode.implied not in ("static", "dynamic")), words_of([result])
    if opcode.name in ("getfield", "putfield", "getstatic", "putstatic"):
        receiver, value = int(opcode.name.endswith("field")), slot_count(pool[operand][3])
        return (receiver, value) if opcode.name.startswith("get") else (receiver + value, 0)
    if opcode.name == "multianewarray":
        return operand[1], 1
    return words_of(opcode.pops), 2 if opcode.name == "ldc2_w" else words_of(opcode.pushes)
