"""From a class file to parts. This is the work of the compiler process, which has no VM."""

from __future__ import annotations

from collections.abc import Iterator

from pyjava.vm.classfile.model import ACC_STATIC, ClassFile, Code, unpack_attributes
from pyjava.vm.tier2.baseline.lowering import BaselineLowering, PartFrame, PartMethod, Words
from pyjava.vm.tier2.baseline.parts import NO_SITE, SITES, Part
from pyjava.vm.tier2.compile.analysis import NotCompilable
from pyjava.vm.tier2.compile.dropped_arguments import nulls_a_parameter
from pyjava.vm.tier2.compile.intrinsics import INSTRUCTIONS
from pyjava.vm.tier2.compile.values import NOTHING, Value
from pyjava.vm.tier2.runtime import efforts
from pyjava.vm.tier2.runtime.convention import MAX_METHOD_SIZE
from pyjava.vm.tier2.runtime.links import kinds_in
from pyjava.vm.tier2.runtime.loading import compile_module
from pyjava.vm.tier2.runtime.routines import Routines

# Bytes of bytecode for each block. Such a method nearly always fills a table, once, and takes long to compile.
_LONGEST_STRAIGHT_RUN = 600


def compile_class(routines: Routines, file: ClassFile, methods: dict[int, str | None]) -> Iterator[Part]:
    """`methods` has their indices, each with the name of the instructions that stand for its bytecode, if any do."""
    part = _PartWriter(routines, file)
    for index, instructions in sorted(methods.items()):
        if part.size + MAX_METHOD_SIZE >= NO_SITE:
            yield part.finish()
            part = _PartWriter(routines, file)
        part.add(index, instructions)
    yield part.finish()


class _PartWriter:
    def __init__(self, routines: Routines, file: ClassFile) -> None:
        self.routines = routines
        self.file = file
        self.words = Words(file)
        self.functions: dict[int, str | None] = {}
        self.starts: dict[int, int] = {}
        self.size = 0

    def add(self, index: int, instructions: str | None) -> None:
        frame, (flags, _, descriptor, packed) = PartFrame(self.routines), self.file.methods[index]
        try:
            if instructions:
                kinds, result_kind = kinds_in(descriptor, not flags & ACC_STATIC)
                result = INSTRUCTIONS[instructions](frame.out, *frame.incoming(kinds))
                frame.give_result(Value(result_kind, result) if result else NOTHING)
            else:
                self._lower(frame, PartMethod(index, flags, Code(*unpack_attributes(packed)["Code"]), self.size))
            self.functions[index] = frame.finish(f"method{index}", f"@{SITES}")
        except NotCompilable:
            self.functions[index] = None

    def _lower(self, frame: PartFrame, method: PartMethod) -> None:
        if len(method.code.bytecode) > MAX_METHOD_SIZE:
            raise NotCompilable
        lowering = BaselineLowering(frame, self.words, method)
        is_straight = len(method.code.bytecode) > _LONGEST_STRAIGHT_RUN * len(lowering.analysis.blocks)
        if is_straight or nulls_a_parameter(lowering.graph):
            raise NotCompilable
        lowering.lower_from_top()
        self.starts[method.index] = self.size
        self.size += len(method.code.bytecode)

    def finish(self) -> Part:
        texts = {f"method{index}": text for index, text in self.functions.items() if text}
        module = self.routines.module(list(texts.values()), texts)
        code, imports, pointers, exports = compile_module(module, efforts.PLAIN, is_portable=True)
        entries = {index: exports.get(f"method{index}") for index in self.functions}
        words = self.words
        names, own_fields = tuple(words.positions), tuple(words.own_fields.items())
        return Part((code, imports, pointers, {}), entries, self.starts, names, bytes(words.calls), own_fields)
