"""How surely an instruction runs, and whether its method is ready for it not to link.

Code that can do without a class catches the error, or first tests for the class. Both are recognised by their shape.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from pyjava.diagnostics.explain.class_path.classes import MEMBER_TAGS, ClassPath, Member
from pyjava.diagnostics.explain.names import dotted
from pyjava.vm.classfile import model
from pyjava.vm.classfile.bytecode import Instruction, decode
from pyjava.vm.classfile.model import ClassFile, Code, PoolEntry, unpack_attributes

CLASS_NAME = re.compile(r"(?:[a-z_]\w*\.)+[A-Z][\w$]*")
_END = 1 << 16  # beyond any offset
_PROBE_DEPTH = 4  # of calls, from a test to the reflection that it rests on
_FINDS_A_CLASS = ("forName", "loadClass")
_FINDS_A_MEMBER = re.compile(r"get(Declared)?(Method|Field|Constructor)|find(Virtual|Static|Constructor)")
_NOT_FOUND = ("java/lang/ClassNotFoundException", "java/lang/NoSuchMethodException", "java/lang/NoSuchFieldException")


class Doubt(IntEnum):
    NONE = 0
    BRANCH = 1  # a condition decides
    GUESS = 2  # reflection may do it, or whatever fails is caught
    GUARD = 3  # the code expects that it may not link


class Stretch(NamedTuple):
    start: int
    end: int
    doubt: Doubt
    reason: str


class Probe(NamedTuple):
    subject: str
    outcome: bool | None  # on this class path, where that can be told


class MethodCode:
    """A method's code. Bad code is the verifier's to report, so it counts as empty here."""

    def __init__(self, file: ClassFile, member: Member) -> None:
        self.file = file
        packed = next((info[3] for info in file.methods if info[1:3] == member), b"")
        self.code = Code(*unpack_attributes(packed).get("Code", (0, 0, b"", (), b"", b"", None)))
        try:
            self.instructions = decode(self.code.bytecode)
        except Exception:
            self.instructions = []

    def entry(self, instruction: Instruction) -> PoolEntry:
        """The constant that it names, if any."""
        _, opcode, operand = instruction
        if opcode.family == "ldc" or (opcode.operands[:1] == "H"):
            index = operand if isinstance(operand, int) else operand[0]
            if index < len(self.file.pool):
                return self.file.pool[index]
        return (model.UNUSABLE,)

    def member(self, instruction: Instruction) -> tuple[str, Member] | None:
        entry = self.entry(instruction)
        return (self.file.pool[entry[1]][1], (entry[2], entry[3])) if entry[0] in MEMBER_TAGS else None

    def goes_on_after(self, handler: int) -> bool:
        """Whether a handler can do other than throw."""
        positions = {each[0]: position for position, each in enumerate(self.instructions)}
        pending, seen = [handler], set()
        while pending:
            for offset, opcode, operand in self.instructions[positions.get(pending.pop(), _END) :]:
                if opcode.family == "return":
                    return True
                if offset in seen or opcode.name == "athrow":
                    break
                seen.add(offset)
                pending += targets_of((offset, opcode, operand))
                if opcode.family in ("goto", "switch"):
                    break
        return False


def targets_of(instruction: Instruction) -> list[int]:
    _, opcode, operand = instruction
    if opcode.family == "switch":
        return [operand[0], *(target for _, target in operand[1])]
    return [operand] if opcode.family in ("branch", "goto") else []


class Guards:
    def __init__(self, class_path: ClassPath) -> None:
        self.class_path = class_path
        self._evidence = cache(self._evidence_of)

    def doubts(self, body: MethodCode) -> Iterator[tuple[Instruction, Doubt, str]]:
        """Each instruction that names a constant, with the doubt that it runs and fails, and any reason for that."""
        stretches = sorted([*self._catches(body), *self._tests(body)], key=lambda each: -each.doubt)
        skippable_until = 0
        for instruction in body.instructions:
            offset, opcode, _ = instruction
            if opcode.operands[:1] == "H" or opcode.family == "ldc":
                around = next((each for each in stretches if each.start <= offset < each.end), None)
                if around:
                    yield instruction, around.doubt, around.reason
                else:
                    # A cast or a test of null resolves nothing.
                    is_sure = offset >= skippable_until and opcode.name not in ("checkcast", "instanceof")
                    yield instruction, Doubt.NONE if is_sure else Doubt.BRANCH, ""
            elif opcode.family in ("return", "branch", "goto", "switch"):
                skippable_until = max(skippable_until, *(targets_of(instruction) or [_END]))

    def guarded_members(self, file: ClassFile) -> set[tuple[str, Member]]:
        guarded: set[tuple[str, Member]] = set()
        bare: set[tuple[str, Member]] = set()
        for body in (MethodCode(file, info[1:3]) for info in file.methods):
            with suppress(LookupError, TypeError, ValueError):  # bad code is the verifier's to report
                for instruction, doubt, _ in self.doubts(body):
                    if member := body.member(instruction):
                        (guarded if doubt >= Doubt.GUESS else bare).add(member)
        return guarded - bare

    def _catches(self, body: MethodCode) -> Iterator[Stretch]:
        for start, end, handler, index in body.code.handlers:
            caught = body.file.pool[index][1] if 0 < index < len(body.file.pool) else None
            if not isinstance(caught, str) or not caught:
                continue
            reason = f"catches {caught.rpartition('/')[2]}"
            if "java/lang/LinkageError" in self.class_path.ancestry(caught):
                if body.goes_on_after(handler):
                    yield Stretch(start, end, Doubt.GUARD, reason)
            elif any(caught in self.class_path.ancestry(each) for each in _NOT_FOUND):
                looks = (each[0] for each in body.instructions if start <= each[0] < end and _reflects(body, each))
                if (first := next(looks, None)) is not None and body.goes_on_after(handler):
                    before = [each for each in body.instructions if start <= each[0] <= first]
                    if (probe := self._probe(body, before)) and probe.outcome is False:
                        yield Stretch(first, end, Doubt.GUARD, f"tests for {probe.subject}")
            if caught in ("java/lang/Throwable", "java/lang/Error") and body.goes_on_after(handler):
                yield Stretch(start, end, Doubt.GUESS, reason)

    def _tests(self, body: MethodCode) -> Iterator[Stretch]:
        """The sides of a branch on a probe that are not known to be taken."""
        instructions = body.instructions
        for position, (offset, opcode, target) in enumerate(instructions):
            if opcode.name not in ("ifeq", "ifne", "ifnull", "ifnonnull") or target < offset or not position:
                continue
            tested = body.member(instructions[position - 1])
            if not tested or (tested[1][1][0] == "(" and not tested[1][1].endswith(("Z", "/Class;", "/Method;"))):
                continue
            arguments = [each for each in instructions[max(position - 5, 0) : position - 1] if each[1].family == "ldc"]
            arguments = arguments if tested[1][1].startswith("(Ljava/lang/String;") else []
            if probe := self._probe(body, [*arguments, instructions[position - 1]]):
                last = next(each for each in reversed(instructions) if each[0] < target)
                leaves = last[1].family == "return" or last[1].name == "athrow"
                other_end = _END if leaves else last[2] if last[1].family == "goto" else target
                falls_through_if = opcode.implied == "eq"
                if probe.outcome != falls_through_if:
                    yield Stretch(offset, target, Doubt.GUARD, f"tests for {probe.subject}")
                if probe.outcome != (not falls_through_if):
                    yield Stretch(target, other_end, Doubt.GUARD, f"tests for {probe.subject}")

    def _probe(self, body: MethodCode, instructions: list[Instruction]) -> Probe | None:
        kinds, names = self._evidence_in(body, instructions, _PROBE_DEPTH)
        if "class" in kinds and names:
            absent = [each for each in names if self.class_path.lacks_class(each)]
            is_known = absent == list(names) or not (absent or "member" in kinds)
            return Probe(dotted((absent or names)[0]), not absent if is_known else None)
        return Probe("a member, by reflection", None) if "member" in kinds and "caught" in kinds else None

    def _evidence_in(self, body: MethodCode, instructions: list[Instruction], depth: int) -> tuple[set[str], list[str]]:
        """What these instructions look for by reflection, and the names of classes that they mention."""
        kinds, names = set(), []
        for instruction in instructions:
            entry = body.entry(instruction)
            if entry[0] == model.STRING and CLASS_NAME.fullmatch(entry[1]):
                names.append(entry[1].replace(".", "/"))
            elif kind := _reflects(body, instruction):
                kinds.add(kind)
                if any(start <= instruction[0] < end for start, end, _, _ in body.code.handlers):
                    kinds.add("caught")
            elif depth and instruction[1].name in ("getstatic", "invokestatic") and (used := body.member(instruction)):
                further_kinds, further_names = self._evidence(*used, depth - 1)
                kinds |= further_kinds
                names += further_names if further_kinds else []
        return kinds, names

    def _evidence_of(self, owner: str, member: Member, depth: int) -> tuple[set[str], list[str]]:
        """For a method, that of its code. For a field, that of the code before its initialiser sets it."""
        file = None if self.class_path.is_of_the_library(owner) else self.class_path.file(owner)
        is_method = member[1][0] == "("
        if not file or not member[1].endswith(("Z", "/Class;", "/Method;", "/MethodHandle;", "/Constructor;")):
            return set(), []
        body = MethodCode(file, member if is_method else ("<clinit>", "()V"))
        if is_method:
            return self._evidence_in(body, body.instructions, depth)
        start = 0
        for position, instruction in enumerate(body.instructions):
            if instruction[1].name == "putstatic":
                if body.member(instruction) == (owner, member):
                    return self._evidence_in(body, body.instructions[start:position], depth)
                start = position
        return set(), []


def _reflects(body: MethodCode, instruction: Instruction) -> str | None:
    if instruction[1].family != "invoke" or not (called := body.member(instruction)):
        return None
    owner, (name, descriptor) = called
    if name in _FINDS_A_CLASS and descriptor.endswith(")Ljava/lang/Class;"):
        return "class"
    return "member" if owner.startswith("java/lang/") and _FINDS_A_MEMBER.fullmatch(name) else None
