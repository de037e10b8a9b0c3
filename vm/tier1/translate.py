"""Translating one method. The result depends on nothing but its class file, so it can be cached by content."""

from __future__ import annotations

import marshal
from collections.abc import Iterable
from typing import Any

from pyjava.vm.classfile.model import ACC_STATIC, ACC_SYNCHRONIZED, ClassFile, ClassFileError
from pyjava.vm.host.code import CodeObject, compile_function, names_of
from pyjava.vm.ir.builder import build_graph, graph_for_both_tiers
from pyjava.vm.ir.entries import entered_at
from pyjava.vm.ir.flow import find_loops
from pyjava.vm.ir.names import ATTRIBUTE_USES, OWN_CLASS, Form, hot_flag, watch_flag
from pyjava.vm.ir.variables import LOCK
from pyjava.vm.tier1.checkpoints import CheckpointWriter, reporting_exits
from pyjava.vm.tier1.simplify import flatten, simplify
from pyjava.vm.tier1.statements import StatementWriter
from pyjava.vm.tier1.structure import Structurer
from pyjava.vm.tier1.text import Item, lay_out, with_sites_on_own_lines, without_sites


class Translation:
    def __init__(
        self,
        file: ClassFile,
        method_index: int,
        first_block: int | None = None,
        form: Form = "plain",
        kept: Iterable[str] = (),
    ) -> None:
        """From `first_block`, it goes on where other code left off, which still holds the method's lock.

        It then takes the values of `state_names`: the variables that it needs, and those to be `kept`.
        """
        flags = file.methods[method_index][0]
        self.form = form
        self.writer = StatementWriter() if form == "plain" else CheckpointWriter(form, watch_flag(method_index))
        self.is_flattened = False
        if first_block is None:
            graph = build_graph(file, method_index, form)
        else:
            graph, self.state_names = entered_at(graph_for_both_tiers(file, method_index, form), first_block, kept)
            flags &= ~ACC_SYNCHRONIZED
        blocks, flag = simplify(graph), hot_flag(method_index)
        if find_loops(blocks):
            try:
                self._compile(flags, graph.parameters, Structurer(blocks, self.writer, flag).write_method())
                return
            except (SyntaxError, RecursionError, MemoryError):  # nested more deeply than CPython allows
                pass
        self.is_flattened = True
        former_tops = flatten(graph)
        blocks = simplify(graph)
        find_loops(blocks)
        self._compile(flags, graph.parameters, Structurer(blocks, self.writer, flag, former_tops).write_method())

    def _compile(self, flags: int, parameters: list[str], body: list[Item]) -> None:
        if self.form != "plain":
            body = reporting_exits(body)
        if flags & ACC_SYNCHRONIZED:
            lock = OWN_CLASS if flags & ACC_STATIC else parameters[0]
            body = [f"monitorenter({LOCK} := {lock})", ("try:", body), ("finally:", [f"monitorexit({LOCK})"])]
        self.items: list[Item] = [(f"def method({', '.join(parameters)}):", body)]
        source, self.offsets = with_sites_on_own_lines(self._lines(" "))
        self.code: CodeObject = compile_function(source)

    def _lines(self, indentation: str) -> list[str]:
        lines: list[str] = []
        lay_out(self.items, "", indentation, lines)
        return lines

    @property
    def source(self) -> str:
        """For people to read."""
        return without_sites(self._lines("    "))

    @property
    def parts(self) -> tuple[Any, ...]:
        """The arguments of `Bindings.link_function`."""
        names = names_of(self.code)
        attributes = tuple([position for position, name in enumerate(names) if name.startswith(ATTRIBUTE_USES)])
        return self.code, attributes, self.offsets, self.writer.array_operands, self.form


def translate_method(file: ClassFile, method_index: int, first_block: int | None = None, form: Form = "plain") -> bytes:
    """Its `parts`, marshalled."""
    try:
        return marshal.dumps(Translation(file, method_index, first_block, form).parts)
    except (IndexError, KeyError) as error:  # only with verification off
        _, name, descriptor, _ = file.methods[method_index]
        raise ClassFileError(f"Malformed code in {file.name}.{name}{descriptor}", "java/lang/VerifyError") from error
