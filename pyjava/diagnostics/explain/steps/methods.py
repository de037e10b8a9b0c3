"""The methods that a recording shows, with the code and the source of those that are watched."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from pyjava.diagnostics.explain.listing import Listing, jump_targets, pool_index, short_constant, short_type
from pyjava.diagnostics.explain.steps.patterns import is_the_programs
from pyjava.diagnostics.explain.steps.values import type_name
from pyjava.vm.classfile.bytecode import line_at
from pyjava.vm.classfile.descriptors import slot_count, split_method_descriptor

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.sources import Sources
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method
    from pyjava.vm.classfile.opcodes import Opcode
    from pyjava.vm.execution.bodies import Body


class Site(NamedTuple):
    """An instruction, with what recording needs to know of it."""

    opcode: Opcode
    operand: Any
    line: int | None
    following: int  # the next one's offset
    takes: int  # how many operands, if it is a call or `multianewarray`
    named_class: str | None

    @property
    def successors(self) -> list[int]:
        goes_on = self.opcode.family not in ("goto", "switch", "return", "athrow", "ret")
        return [self.following] * goes_on + jump_targets(self.opcode, self.operand)

    @property
    def slot(self) -> int | None:
        """The local variable that it uses."""
        family: str = self.opcode.family
        return self.operand[0] if family == "iinc" else self.operand if family in ("load", "store", "ret") else None


class WatchedMethod:
    """It refers to a class file, but not to a class."""

    def __init__(self, number: int, body: Body) -> None:
        code, method = body.java_code, body.method
        assert code
        self.number, self.code, self.listing = number, code, Listing(body.pool.file, code)
        self.name, self.is_static = f"{type_name(method.owner)}.{method.name}", method.is_static
        self.is_initialiser = method.name == "<clinit>"
        descriptors, self.result = split_method_descriptor(method.descriptor)
        self.parameters: dict[int, str] = {}  # by slot, with the receiver
        slot = 0
        for descriptor in [method.owner.descriptor] * (not method.is_static) + [*descriptors]:
            self.parameters[slot] = descriptor
            slot += slot_count(descriptor)
        instructions = self.listing.instructions
        ends = [*(offset for offset, _, _ in instructions[1:]), len(code.bytecode)]
        self.sites = {each[0]: self._site(*each, end) for each, end in zip(instructions, ends, strict=True)}
        # Those that only a throw leads to, which is all that compilers make.
        self.handlers = {handler for _, _, handler, _ in code.handlers}
        self.handlers.difference_update(*[each.successors for each in self.sites.values()])
        self._live: dict[int, set[int]] = {}

    def _site(self, offset: int, opcode: Opcode, operand: Any, following: int) -> Site:
        pool, arguments, named = self.listing.file.pool, 0, None
        if (index := pool_index(opcode, operand)) and opcode.family != "ldc":
            if opcode.family == "invoke":
                has_receiver = opcode.implied not in ("static", "dynamic")
                arguments = len(split_method_descriptor(pool[index][3])[0]) + has_receiver
            elif opcode.family == "multianewarray":
                arguments = operand[1]
            if opcode.implied != "dynamic":
                named = pool[index][1] if isinstance(pool[index][1], str) else pool[pool[index][1]][1]
        line = line_at(self.code, offset)
        return Site(opcode, operand, line if line >= 0 else None, following, arguments, named)

    def will_read(self, slot: int, offset: int) -> bool:
        """Whether the value in that slot may still be loaded, from the instruction at `offset` on."""
        if slot not in self._live:
            uses = {at: site.opcode.family for at, site in self.sites.items() if site.slot == slot}
            pending = [at for at, family in uses.items() if family != "store"]
            live = self._live[slot] = set(pending)
            while pending:
                earlier = [each for each in self._predecessors[pending.pop()] if each not in live and each not in uses]
                live.update(earlier)
                pending += earlier
        return offset in self._live[slot]

    @cached_property
    def _predecessors(self) -> dict[int, set[int]]:
        found: dict[int, set[int]] = defaultdict(set)
        for offset, site in self.sites.items():
            handlers = [handler for start, end, handler, _ in self.code.handlers if start <= offset < end]
            for each in [*site.successors, *handlers]:
                found[each].add(offset)
        return found

    def description(self) -> dict[str, Any]:
        code = []
        for instruction in self.listing.instructions:
            offset, opcode, operand = instruction
            targets = {"targets": found} if (found := jump_targets(opcode, operand)) else {}
            site, text = self.sites[offset], self.listing.text(instruction)
            takes = {"takes": site.takes} if opcode.family in ("invoke", "multianewarray") else {}
            code.append({"offset": offset, "line": site.line, "text": text, **targets, **takes})
        handlers = [
            {"start": start, "end": end, "handler": to, "type": short_constant(self.listing.file, at) if at else None}
            for start, end, to, at in self.code.handlers
        ]
        return {
            "max_stack": self.code.max_stack,
            "max_locals": self.code.max_locals,
            "code": code,
            "handlers": handlers,
        }


class Methods:
    def __init__(self, sources: Sources) -> None:
        self.described: list[dict[str, Any]] = []
        self.sources: list[dict[str, Any]] = []
        self.notes: dict[str, str] = {}  # one for each subject
        self._finder = sources
        self._callers: WeakKeyDictionary[Method, int] = WeakKeyDictionary()
        self._watched: WeakKeyDictionary[Method, dict[str, WatchedMethod]] = WeakKeyDictionary()  # by class file
        self._source_of: WeakKeyDictionary[JavaClass, dict[str, int | None]] = WeakKeyDictionary()
        self._source_numbers: dict[str, int] = {}

    def caller(self, body: Body) -> int:
        if (number := self._callers.get(body.method)) is None:
            number = self._callers[body.method] = len(self.described)
            self.described.append(_heading(body))
        return number

    def watched(self, body: Body) -> WatchedMethod:
        versions, version = self._watched.setdefault(body.method, {}), body.pool.record.key
        if version not in versions:
            watched = WatchedMethod(len(self.described), body)
            source = self._source(body.method.owner, version)
            self.described.append({**_heading(body), "source": source, **watched.description()})
            self._note_what_lacks(body.method.owner, watched, has_source=source is not None)
            versions[version] = watched
        return versions[version]

    def _source(self, klass: JavaClass, version: str) -> int | None:
        numbers = self._source_of.setdefault(klass, {})
        if version not in numbers:
            source = self._finder.of_class(klass)
            if source and source.path not in self._source_numbers:
                self._source_numbers[source.path] = len(self.sources)
                self.sources.append({"name": klass.pool.file.attributes["SourceFile"], "lines": source.lines})
            numbers[version] = self._source_numbers[source.path] if source else None
        return numbers[version]

    def _note_what_lacks(self, klass: JavaClass, method: WatchedMethod, has_source: bool) -> None:
        name, has_lines = klass.java_name, bool(method.code.line_numbers)
        lacks_names = len(method.parameters) > (not method.is_static) or any(
            each.opcode.family == "store" for each in method.sites.values()
        )
        if not is_the_programs(klass):
            if not has_lines:
                self.notes["library"] = "This class library has no line numbers. A full JDK's has: see --java-home."
        elif lacks_names and not _has_variable_tables(klass):
            text = f"{name} has no table of variables, so its locals go by their slots. Compile with javac -g."
            self.notes.setdefault("variables", text)
        if has_lines and not has_source:
            text = f"No source was found that fits {name}. --explain-source names where to look."
            self.notes.setdefault("source", text)


def _has_variable_tables(klass: JavaClass) -> bool:
    return any(code.local_variables for each in klass.methods.values() if (code := each.code))


def _heading(body: Body) -> dict[str, Any]:
    method, owner = body.method, body.method.owner
    parameters = ", ".join(map(short_type, split_method_descriptor(method.descriptor)[0]))
    return {
        "class": owner.java_name,
        "name": method.name,
        "descriptor": method.descriptor,
        "title": f"{type_name(owner)}.{method.name}({parameters})",
        "is_library": not is_the_programs(owner),
        "file": body.pool.file.attributes.get("SourceFile"),
    }
