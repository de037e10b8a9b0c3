"""The frame of one compiled function, which the methods inlined in it share: its slots, sites, calls and exits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.vm.host.layout import WORD
from pyjava.vm.tier2.compile.values import FRAGILE, NOTHING, OWNED, STABLE, Value
from pyjava.vm.tier2.compile.writer import TYPES, Writer
from pyjava.vm.tier2.runtime.convention import (
    FRAME_ARGUMENTS,
    FRAME_CALLER,
    FRAME_SITE,
    FRAME_SITES,
    LOCK_NOTES,
    OUTCOME,
    PARAMETERS,
    REGISTERS,
)
from pyjava.vm.tier2.runtime.routines import TAGS, UNLIKELY

if TYPE_CHECKING:
    from pyjava.vm.tier2.runtime.routines import Routines

EXIT = "exit"
_WORDS_PER_ROOM = 64  # a Java thread has about a kilobyte of C stack for each frame that it may push
_FEW_SLOTS = 4

# The Java frames at a place in the code, innermost first: each method's `Body` or the like, and an offset.
Place = tuple[tuple[Any, int], ...]


class CompiledFrame:
    """Slots own the objects that the code is using. They are a stack, and those above `top` are empty."""

    def __init__(self, routines: Routines) -> None:
        self.out = Writer(routines)
        self.non_null: set[str] = set()  # values that have been checked on the way here
        self.has_loops = self.has_calls = self.has_locks = False
        self.top = self._height = self._field_slots = 0
        self._outgoing = len(REGISTERS)
        self._failures: dict[tuple[str, str], tuple[str, list[tuple[str, list[str]]]]] = {}

    def site_key(self, site: Place) -> int:
        """What a walk of the stack looks up in the frame's sites."""
        raise NotImplementedError

    # Slots

    def new_slot(self) -> str:
        self.top += 1
        self._height = max(self._height, self.top)
        return f"%slot{self.top - 1}"

    def new_field_slot(self) -> str:
        """For a field of a scalarised object, which may outlive the method that made it."""
        self._field_slots += 1
        return f"%field_slot{self._field_slots - 1}"

    def hold(self, value: Value, slot: str | None = None) -> Value:
        """Make a reference last to the end of the statement."""
        if value.kind != "A" or value.life >= STABLE:
            return value
        if value.life == FRAGILE:
            self.out.call("retain", value.text)
        self.out.emit(f"store ptr {value.text}, ptr {slot or self.new_slot()}, !tbaa {TAGS['frame']}")
        return value.living(STABLE)

    def put_in_slot(self, slot: str, value: Value) -> None:
        self.out.call("give_to_slot" if value.life == OWNED else "keep_in_slot", slot, value.text)

    def drop_from(self, first: int) -> None:
        for number in range(first, self.top):
            self.out.call("drop", f"%slot{number}")
        self.top = first

    # Calls

    def set_site(self, site: Place) -> None:
        self.set_site_key(self.site_key(site))

    def set_site_key(self, key: int | str) -> None:
        self.out.emit(f"store i64 {key}, ptr %site, !tbaa {TAGS['frame']}")

    def note_lock(self, site: Place, address: str) -> None:
        """For thread dumps: the object whose monitor is entered there, after those that are held already."""
        self.has_locks = True
        held = sum([len(body.lock_variables(offset)) for body, offset in site])
        if held < LOCK_NOTES:
            place = self.out.compute(f"getelementptr ptr, ptr %own, i64 {-1 - held}")
            self.out.emit(f"store ptr {address}, ptr {place}, !tbaa {TAGS['frame']}")

    def pass_in_memory(self, arguments: list[Value], first: int) -> None:
        self._outgoing = max(self._outgoing, len(arguments))
        for position, each in enumerate(arguments[first:], first):
            word = self.out.to_word(each.kind, each.text)
            self.out.emit(f"store i64 {word}, ptr {self.out.offset('%own', WORD * (FRAME_ARGUMENTS + position))}")

    def call(self, link: str, arguments: list[Value], kind: str, handler: str, code: str = "") -> Value:
        """`code` is the link's, where that is known."""
        out = self.out
        self.has_calls = True
        self.pass_in_memory(arguments, len(REGISTERS))
        words = [out.to_word(each.kind, each.text) for each in arguments[: len(REGISTERS)]]
        listed = ", ".join([f"i64 {each}" for each in (*words, "undef", "undef", "undef")[: len(REGISTERS)]])
        code = code or out.compute(f"load ptr, ptr {link}")
        return self.result_of(
            out.compute(f"call {OUTCOME} {code}(ptr {link}, ptr %own, i64 %left, {listed})"), kind, handler
        )

    def result_of(self, outcome: str, kind: str, handler: str) -> Value:
        out = self.out
        self.check(out.compute(f"extractvalue {OUTCOME} {outcome}, 1"), handler)
        if kind == "V":
            return NOTHING
        return Value(kind, out.from_word(kind, out.compute(f"extractvalue {OUTCOME} {outcome}, 0")), OWNED)

    def check(self, thrown: str, handler: str) -> None:
        self.out.emit(f"store i64 {thrown}, ptr %thrown")
        self.out.leave_if(self.out.compute(f"icmp ne i64 {thrown}, 0"), handler, UNLIKELY)

    def fail_if(self, condition: str, service: str, site: Place, handler: str, *operands: str) -> None:
        """Have one of the runtime's services throw. The failures of one kind share a block."""
        label, sources = self._failures.setdefault((service, handler), (self.out.name("fail"), []))
        sources.append((self.out.label, [str(self.site_key(site)), *operands]))
        self.out.leave_if(condition, label, UNLIKELY)

    def throw_if(self, condition: str, throwable: object, handler: str) -> None:
        out = self.out
        failed, following = out.name("fail"), out.name("b")
        out.emit(f"br i1 {condition}, label %{failed}, label %{following}, !prof {UNLIKELY}")
        out.start(failed)
        self.throw(out.symbol(throwable), handler)
        out.start(following)

    def throw(self, throwable: str, handler: str) -> None:
        self.out.call("retain", throwable)
        self.out.emit(f"store i64 {self.out.to_word('A', throwable)}, ptr %thrown")
        self.out.jump(handler)

    # The function

    def incoming(self, kinds: str) -> list[Value]:
        out, values = self.out, []
        for position, kind in enumerate(kinds):
            if position < len(REGISTERS):
                word = REGISTERS[position]
            else:
                word = out.compute(f"load i64, ptr {out.offset('%frame', WORD * (FRAME_ARGUMENTS + position))}")
            values.append(Value(kind, out.from_word(kind, word)))
        return values

    def give_result(self, result: Value) -> None:
        if result.kind != "V":
            self.out.emit(f"store i64 {self.out.to_word(result.kind, result.text)}, ptr %result")
        self.out.emit("store i64 0, ptr %thrown")
        self.out.jump(EXIT)

    def finish(self, name: str, sites: str) -> str:
        """The function's text. `sites` is the symbol of the object that its site keys are for."""
        out = self.out
        self._write_failures()
        out.start(EXIT)
        slots = [f"%field_slot{each}" for each in range(self._field_slots)]
        slots += [f"%slot{each}" for each in range(self._height)]
        if len(slots) > _FEW_SLOTS:
            out.call("drop_all", "%slots", "%slots_end")
        else:
            for slot in slots:
                out.call("drop", slot)
        result, thrown = (out.compute(f"load i64, ptr %{each}") for each in ("result", "thrown"))
        half = out.compute(f"insertvalue {OUTCOME} undef, i64 {result}, 0")
        out.emit(f"ret {OUTCOME} {out.compute(f'insertvalue {OUTCOME} {half}, i64 {thrown}, 1')}")
        heading = f"define {OUTCOME} @{name}({PARAMETERS}) nounwind {{"
        return "\n".join([heading, *self._prologue(slots, sites), *out.lines, "}"])

    def _prologue(self, slots: list[str], sites: str) -> list[str]:
        words, notes = FRAME_ARGUMENTS + self._outgoing, LOCK_NOTES * self.has_locks
        room = 1 + (words + len(slots) + len(self.out.variables)) // _WORDS_PER_ROOM
        return [
            *self.out.variables,
            "%result = alloca i64",
            "%thrown = alloca i64",
            f"%notes = alloca [{notes + words} x i64]",
            f"call void @llvm.memset.p0.i64(ptr %notes, i8 0, i64 {WORD * notes}, i1 false)",
            f"%own = getelementptr i64, ptr %notes, i64 {notes}",
            f"%slots = alloca [{len(slots)} x ptr]",
            f"call void @llvm.memset.p0.i64(ptr %slots, i8 0, i64 {WORD * len(slots)}, i1 false)",
            *(f"{slot} = getelementptr ptr, ptr %slots, i64 {at}" for at, slot in enumerate(slots)),
            f"%slot{self._height} = getelementptr ptr, ptr %slots, i64 {len(slots)}",
            f"%slots_end = getelementptr ptr, ptr %slots, i64 {len(slots)}",
            f"%caller = getelementptr ptr, ptr %own, i64 {FRAME_CALLER}",
            "store ptr %frame, ptr %caller",
            f"%sites = getelementptr ptr, ptr %own, i64 {FRAME_SITES}",
            f"store ptr {sites}, ptr %sites",
            f"%site = getelementptr ptr, ptr %own, i64 {FRAME_SITE}",
            f"%left = sub i64 %room, {room}",
            "br label %body",
            "body:",
        ]

    def _write_failures(self) -> None:
        out = self.out
        out.is_hot = False
        for (service, handler), (label, sources) in self._failures.items():
            out.start(label)
            kinds = "J" + {"index": "II", "cast": "AA", "store": "A"}.get(service, "")
            merged = [
                out.compute(f"phi {TYPES[kind]} " + ", ".join([f"[{each[at]}, %{block}]" for block, each in sources]))
                for at, kind in enumerate(kinds)
            ]
            out.emit(f"store i64 {merged[0]}, ptr %site")
            words = [out.to_word(kind, each) for kind, each in zip(kinds[1:], merged[1:], strict=True)]
            thrown = out.call("call_vm", f"@{service}_link", "%own", "%left", *(*words, 0, 0)[:2])
            out.emit(f"store i64 {thrown}, ptr %thrown")
            out.jump(handler)


class Join:
    """Where several paths meet, each with a value that is not owned."""

    def __init__(self, frame: CompiledFrame, kind: str) -> None:
        self.frame = frame
        self.kind = kind
        self.label = frame.out.name("join")
        self.arrivals: list[tuple[str, Value, set[str]]] = []

    def arrive(self, value: Value) -> None:
        self.arrivals.append((self.frame.out.label, value, set(self.frame.non_null)))
        self.frame.out.jump(self.label)

    def merge(self) -> Value:
        out = self.frame.out
        out.start(self.label)
        if not self.arrivals:
            return Value(self.kind, "undef")
        values = [value for _, value, _ in self.arrivals]
        self.frame.non_null = set.intersection(*[checked for _, _, checked in self.arrivals])
        life = min([each.life for each in values])
        if self.kind == "V" or len({each.name for each in values}) == 1:
            return values[0].living(life)
        sources = ", ".join([f"[{value.text}, %{label}]" for label, value, _ in self.arrivals])
        is_non_null = all(each.is_non_null for each in values)
        klass = values[0].klass if len({each.klass for each in values}) == 1 else None
        return Value(self.kind, out.compute(f"phi {TYPES[self.kind]} {sources}"), min(life, STABLE), klass, is_non_null)
