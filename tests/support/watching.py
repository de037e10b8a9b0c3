"""The `pyjava` command with a watcher that compares each frame at which it stops with the verifier's."""

import ctypes
import json
import random
import runpy
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from pyjava.vm.classfile.model import ClassFileError
from pyjava.vm.debug.stepper import Stepper
from pyjava.vm.debug.watcher import EVERYWHERE, NOWHERE, Watcher
from pyjava.vm.debug.watches import watch_of
from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.verifier import verification_types as types
from pyjava.vm.verifier.boolean_arrays import _AnyHierarchy
from pyjava.vm.verifier.inference import TypeInferrer
from pyjava.vm.verifier.rules import RULES
from pyjava.vm.verifier.type_checking import TypeChecker
from pyjava.vm.verifier.type_machine import Subject

KINDS = {types.INT: "I", types.LONG: "J", types.FLOAT: "F", types.DOUBLE: "D"}
BITS = {"I": 32, "J": 64}
LOOKS_AT_A_PLACE = 20  # after which a hot loop is left to run


class WatchingLauncher:
    """Run `command` instead of pyjava. `counts` then tells what the watcher met. Its mode is one of these:

    - stepping: it claims the methods of the program's classes, or of those whose names start with a prefix.
    - guarded: all methods are guarded, as under a debugger, and nothing stops.
    - moving: the same, but the program's frames move to the stepping form at checkpoints that the seed picks.
    - attaching: the watcher comes at polls of machine code that the seed picks, and leaves after some steps.
    """

    def __init__(self, folder, mode, seed=0, prefix=""):
        self._report = folder / "watching.json"
        self.command = [sys.executable, "-P", __file__, json.dumps([str(self._report), mode, seed, prefix])]

    @property
    def counts(self):
        report = json.loads(self._report.read_text())
        assert report["disagreements"] == []
        return Counter(report["counts"])


def verifier_frames(body):
    """By offset, the types on the stack and in the local variables, and whether class names can be trusted."""
    file = body.pool.file
    subject = Subject(file, _AnyHierarchy(file), frozenset(field[1:3] for field in file.fields))
    for verifier in (TypeChecker, TypeInferrer):  # old classes have no stack maps, nor do those that the VM writes
        machine = verifier(subject, file.methods[body.index], body.java_code)
        machine.seen, machine.is_assignable = {}, lambda value, target: True
        with suppress(ClassFileError):
            machine.verify()
            return machine.seen, verifier is TypeChecker and not body.method.owner.is_hidden
    raise AssertionError(f"{body.method} does not verify")


def noting(rule):
    def note_and_apply(machine, pc):
        if hasattr(machine, "seen"):
            machine.seen[pc] = [each for each in machine.stack if each not in types.FIRST_HALF], machine.locals[:]
        rule(machine, pc)

    return note_and_apply


def agrees(kind, value, expected, classes):
    """`classes` are those that the method's loader knows, or None if the verifier's references are not exact."""
    if kind != KINDS.get(expected, "I" if types.is_return_address(expected) else "A"):
        return False
    if kind != "A":
        return isinstance(value, float) if kind in "FD" else isinstance(value, int) and fits(value, BITS[kind])
    if value is None:
        return not types.is_new(expected)
    if not isinstance(value, JavaObject) or classes is None:
        return isinstance(value, JavaObject)
    named = classes.get(expected)  # the verifier lets any object pass for an interface
    return expected != types.NULL and (not named or named.element.is_interface or named in value.vm_supertypes)


def fits(value, bits):
    return -(1 << bits - 1) <= value < 1 << bits - 1


class Checker(Watcher):
    def __init__(self, vm, mode, seed, prefix):
        self.mode, self.prefix, self.chance = mode, prefix, random.Random(seed)
        self.counts, self.disagreements = Counter(), []
        self.frames, self.looks = WeakKeyDictionary(), WeakKeyDictionary()  # by Watch, so that classes can be unloaded
        self.stepper = vm.state(Stepper)
        if mode != "stepping":
            self.stepper.guard_all()
        if mode != "attaching":
            self.attach()

    def attach(self):
        self.stepper.add(self, makes_claims=self.mode == "stepping")
        self.stepper.throws.hear(self, True)

    def is_wanted(self, method):
        owner = method.owner
        return owner.name.startswith(self.prefix) if self.prefix else not owner.loader.is_privileged

    def claims(self, method):
        return self.mode == "stepping" and self.is_wanted(method)

    def stops_in(self, body):
        self.counts[f"{body.form} methods"] += 1
        return EVERYWHERE if self.mode != "guarded" and self.is_wanted(body.method) else NOWHERE

    def thrown(self, here, throwable):
        self.counts["throws"] += 1

    def before(self, here):
        watch = watch_of(here.body)
        if self.mode == "attaching" and self.chance.random() < 0.01:
            self.stepper.remove(self)
        looks = self.looks.setdefault(watch, Counter())
        looks[here.offset] += 1
        if looks[here.offset] <= LOOKS_AT_A_PLACE:
            self.compare(here, watch)
        elif looks[here.offset] > 10 * LOOKS_AT_A_PLACE and watch.stops:
            watch.set_stops([])
            watch.set_flag(False)

    def compare(self, here, watch):
        if watch not in self.frames:
            self.frames[watch] = verifier_frames(here.body)
        seen, trusts_names = self.frames[watch]
        (expected, variables), stack, held = seen[here.offset], here.stack(), here.locals()
        pairs = list(zip(stack, expected, strict=False))
        usable = {
            slot: each for slot, each in enumerate(variables) if each != types.TOP and each not in types.FIRST_HALF
        }
        pairs += [(held[slot], each) for slot, each in usable.items() if slot in held]
        classes = here.method.owner.loader.classes if trusts_names else None
        is_complete = len(stack) == len(expected) and (not trusts_names or usable.keys() <= held.keys())
        if not is_complete or not all(agrees(*value, each, classes) for value, each in pairs):
            self.disagreements.append(f"{here.method} at {here.offset}: {stack} {held}, not {expected} {usable}")
        self.counts["steps"] += 1
        self.counts["operands"] += len(stack)


def move_by_chance(checker):
    """Instead of at the first checkpoint, which is the entry."""
    from pyjava.vm.debug.watches import Watch

    usual = Watch.rest_of

    def rest_of(self, frame, offset, stack):
        if checker.chance.random() > 0.2:
            return None
        checker.counts["moves"] += 1
        checker.counts["moves with operands"] += bool(stack)
        return usual(self, frame, offset, stack)

    Watch.rest_of = rest_of


def attach_at_polls(checker):
    from pyjava.vm.tier2.policy.scheduler import Scheduler

    usual = Scheduler.__init__

    def start(self, *arguments):
        def pause(_):
            request.value = 1 << 40  # so that every poll is taken
            if checker.chance.random() < 0.002 and not self.vm.execution.stays_in_tier1:
                checker.counts["attachments"] += 1
                checker.attach()
            return 0

        usual(self, *arguments)
        request = ctypes.c_int64.from_address(self.runtime.addresses["poll_request"])
        self.runtime.links["pause"].lead_to(pause)

    Scheduler.__init__ = start


def main():
    from pyjava.launcher.main import main
    from pyjava.vm.machine import Machine

    report, *settings = json.loads(sys.argv.pop(1))
    create, close, checkers = Machine.__init__, Machine.close, []
    RULES[:] = [rule and noting(rule) for rule in RULES]

    def create_and_watch(vm, *arguments):
        create(vm, *arguments)
        checkers.append(Checker(vm, *settings))
        (attach_at_polls if checkers[0].mode == "attaching" else move_by_chance)(checkers[0])

    def close_and_report(vm):
        close(vm)
        Path(report).write_text(
            json.dumps({"counts": checkers[0].counts, "disagreements": checkers[0].disagreements[:5]})
        )

    Machine.__init__, Machine.close = create_and_watch, close_and_report
    if settings[0] != "attaching":
        main()
    sys.argv.insert(1, str(Path(report).with_name("machine-code.json")))
    runpy.run_path(str(Path(__file__).with_name("machine_code.py")), run_name="__main__")


if __name__ == "__main__":
    main()
