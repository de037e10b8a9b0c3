"""The methods that have run without baseline code, by class, hottest first."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from heapq import nlargest
from itertools import islice
from typing import TYPE_CHECKING, Any
from weakref import WeakSet, ref

from pyjava.vm.classes.resolution import look_up_method
from pyjava.vm.execution.functions import runs_own_bytecode
from pyjava.vm.execution.machine_forms import AS_BYTECODE, AsInstructions, machine_form_of
from pyjava.vm.ir import nodes
from pyjava.vm.ir.builder import build_graph
from pyjava.vm.ir.flow import reverse_postorder

if TYPE_CHECKING:
    from pyjava.vm.cache.classes import ClassRecord
    from pyjava.vm.classes.members import Method
    from pyjava.vm.tier2.baseline.finding import KeptCode

_CLASSES_AT_ONCE = 6  # each exchange with the compiler process waits twice for the interpreter lock
_MOST_CLASSES = 50_000
_CALLS_BELOW_AN_INTRINSIC = 6


class Job:
    """It keeps no class alive."""

    def __init__(self, record: ClassRecord) -> None:
        self.record = record
        self.wanted: dict[int, str | None] = {}  # as `compile_class` takes them
        self.waiting: WeakSet[Method] = WeakSet()


class Backlog:
    def __init__(self, kept: KeptCode) -> None:
        self.kept = kept
        self.vm = kept.vm
        self.jobs: dict[str, Job] = {}  # by the key of the class's record
        self.unsorted: list[ref[Method]] = []  # what a Java thread leaves to `sort`
        self.is_wanted = True
        self._seconds: dict[str, float] = {}
        self._followed: WeakSet[Method] = WeakSet()

    def add_all_that_ran(self) -> None:
        for klass in self.vm.classes.loaded():
            # A lambda's factory is not among its class's methods, and an intrinsic has no body.
            bodies: list[Any] = list(klass.pool.bindings.known.values()) if klass.pool.bindings is not None else []
            methods = {*klass.methods.values(), *[body.method for body in bodies]}
            for method in methods:
                if method.function:
                    self.note(method)

    def credit(self, method: Method, seconds: float) -> None:
        if (key := method.pool.record.key) in self.jobs:
            self._seconds[key] = self._seconds.get(key, 0.0) + seconds

    @property
    def has_hot_class(self) -> bool:
        return bool(self._seconds)

    def note(self, method: Method) -> None:
        if self.is_wanted and not (method.record and method.record.baseline):
            self.unsorted.append(ref(method))

    def give_up(self) -> None:
        self.is_wanted = False
        self.jobs.clear()

    def sort(self) -> None:
        while self.unsorted:
            with suppress(IndexError):  # another thread has taken the last
                weak = self.unsorted.pop()
                if method := weak():
                    self._add(method, _CALLS_BELOW_AN_INTRINSIC)

    def _add(self, method: Method, depth: int) -> None:
        with self.vm.classes.lock:  # which a redefinition takes
            pool, index, form = method.pool, method.index, machine_form_of(method)
            if index in self.kept.code_of(pool).entries or len(self.jobs) >= _MOST_CLASSES:
                return
            instructions = form.name if isinstance(form, AsInstructions) else None
            if not instructions and not self._gains_from_code(method):
                return
            job = self.jobs.get(pool.record.key) or self.jobs.setdefault(pool.record.key, Job(pool.record))
            job.wanted[index] = instructions
            job.waiting.add(method)
        # An intrinsic has done the work of the methods that its bytecode calls, so those have not run.
        is_stood_in_for = form is AS_BYTECODE or not (instructions or runs_own_bytecode(method))
        if is_stood_in_for and depth and method not in self._followed:
            self._followed.add(method)
            for callee in _usual_callees(method):
                self._add(callee, depth - 1)

    def _gains_from_code(self, method: Method) -> bool:
        is_unfit = method.name == "<clinit>" or method in self.vm.execution.collecting_methods
        return not is_unfit and not self.kept.methods.policy.reason_to_refuse(method)

    def take(self) -> list[Job]:
        with self.vm.classes.lock:
            seconds = self._seconds.copy()
            keys = nlargest(_CLASSES_AT_ONCE, seconds, key=seconds.__getitem__) or [
                *islice(self.jobs, _CLASSES_AT_ONCE)
            ]
            for key in keys:
                self._seconds.pop(key, None)
            return [self.jobs.pop(key) for key in keys if key in self.jobs]


def _usual_callees(method: Method) -> Iterator[Method]:
    """Of a method of the boot loader. It loads no class, and leaves out the making of errors."""
    entries, loaded = method.pool.entries, method.owner.loader.classes
    for block in reverse_postorder(build_graph(method.pool.file, method.index).entry):
        for statement in () if isinstance(block.exit, nodes.Throw) else (*block.statements, block.exit):
            for node in statement.walk():
                if isinstance(node, nodes.Call) and node.use in ("static", "special", "virtual"):
                    _, owner, name, descriptor = entries[node.index]
                    if (klass := loaded.get(entries[owner][1])) and (found := look_up_method(klass, name + descriptor)):
                        yield found
