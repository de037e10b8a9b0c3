"""The `pyjava` command, with counters in its machine code. They show what has run there, not just what was compiled."""

import ctypes
import json
import os
import random
import sys
from array import array
from collections import defaultdict
from pathlib import Path

OPTIMISED = ["-Xcomp", "-XX:-TieredCompilation"]

# For the environment.
IMPATIENT = {"RECOMPILE_AT_FIRST_TRAP": "1"}
ONLY_MADE = {"COMPILE_ONLY": "Made"}  # the classes whose names start so
AT_LOOPS = {"ENTER_AT_LOOPS": "1"}  # -Xcomp compiles a method's loops as they turn, instead of the whole of it
SHORT_STRIPS = {"POLL_EVERY_OTHER_TURN": "1"}
INTERRUPTED = {"THROW_AT_POLLS": "1"}  # every poll is taken, and some throw an Error
NEVER_OPTIMISED = {"NEVER_OPTIMISE": "1"}  # baseline code stays, however hot
COUNTING_PYTHON = {"COUNT_CALLS_TO_PYTHON": "1"}
ALWAYS_BROAD = {"BROAD_AT_ONCE": "1", "PYJAVA_AUTO_COMPILE": "1"}  # the second process starts for any program
BROAD_ONCE_HOT = ALWAYS_BROAD | {"BROAD_AT_ONCE": "hot"}  # or for one with a hot method


def only(*prefixes):
    """The environment in which -Xcomp compiles just the classes whose names start so, which is much quicker."""
    return {"COMPILE_ONLY": " ".join(prefixes)}


class CountingLauncher:
    """Run `command` instead of pyjava. Then `exits` tells how often machine code ran each method to its end."""

    def __init__(self, folder):
        self._report = folder / "machine-code.json"
        self.command = [sys.executable, "-P", __file__, str(self._report)]

    def exits(self, *prefixes):
        """Of the methods whose `Class.method` starts so. A call counts if it was inlined, but not if it trapped."""
        return sum(count for name, count in json.loads(self._report.read_text()).items() if name.startswith(prefixes))


def _compile_only(scheduler, prefixes):
    usual = scheduler.Scheduler.reason_to_refuse

    def reason_to_refuse(method):
        is_wanted = method.owner.name.startswith(prefixes) and method.name != "<clinit>"
        return usual(method) if is_wanted else "it is not under test"

    scheduler.Scheduler.reason_to_refuse = staticmethod(reason_to_refuse)


def _enter_at_loops(scheduler):
    usual = scheduler.Scheduler.loop_entry

    def compile_and_enter(self, frame, offset):
        entry = usual(self, frame, offset)
        while request := self.next_request():
            self.compile(*request)
        return entry

    scheduler._HOT_TURNS, scheduler._LONGEST_WAIT = 7, 0  # there is no other thread to wait for
    scheduler.Scheduler.translated = scheduler.Scheduler.watch_loops
    scheduler.Scheduler.loop_entry = compile_and_enter


def _throw_at_polls(scheduler):
    usual, chance = scheduler.Scheduler.__init__, random.Random(0)

    def start(self, *arguments):
        def pause(_):
            request.value = 1 << 40
            if chance.random() < 0.05:
                raise self.vm.exceptions.new("java/lang/Error")
            return 0

        usual(self, *arguments)
        request = ctypes.c_int64.from_address(self.runtime.addresses["poll_request"])
        self.runtime.links["pause"].lead_to(pause)

    scheduler.Scheduler.__init__ = start


def _count_exceptions(counters):
    """`exits("made java/lang/Error")` counts those that the VM has made."""
    from pyjava.vm.exceptions.throwing import Exceptions

    usual = Exceptions.new

    def new(self, name, *more, **named):
        counters[f"made {name}"][0] += 1
        return usual(self, name, *more, **named)

    Exceptions.new = new


def _count_instructions(counters):
    """`exits("folded sqrt")` counts the calls for which the compiler has written those instructions."""
    from pyjava.vm.tier2.compile.intrinsics import INSTRUCTIONS

    def counted(name, write):
        def count_and_write(*arguments):
            counters[f"folded {name}"][0] += 1
            return write(*arguments)

        return count_and_write

    INSTRUCTIONS.update({name: counted(name, write) for name, write in INSTRUCTIONS.items()})


def _count_naps(counters):
    from pyjava.vm.threads import right_of_way

    def nap(seconds, sleep=right_of_way.sleep):
        counters["gave way"][0] += 1
        sleep(seconds)

    right_of_way.sleep = nap


def _count_baseline(counters):
    """`exits("baseline Made0.f")` counts the names that its baseline code has linked, which only running it does."""
    from pyjava.vm.tier2.baseline.tables import Table

    usual = Table._link_site

    def link_site(self, key):
        method = self.sites.frame_at(key)[0].method
        counters[f"baseline {method.owner.java_name}.{method.name}"][0] += 1
        return usual(self, key)

    Table._link_site = link_site


def _count_calls_to_python(counters):
    """`exits("python Object.clone")` counts how often machine code has left that method, or a service, to Python."""
    from pyjava.vm.tier2.runtime.links import Link

    usual_lead, usual_to = Link.lead_to, Link.to

    def lead_to(self, function):
        def count_and_call(*arguments):
            method = getattr(self.subject, "method", None)
            name = f"{method.owner.name.rpartition('/')[2]}.{method.name}" if method else function.__name__
            counters[f"python {name}"][0] += 1
            return function(*arguments)

        usual_lead(self, function and count_and_call)

    def to(code, kinds, result, function, subject=None):
        link = usual_to(code, kinds, result, function, subject)
        link.lead_to(function)
        return link

    Link.lead_to, Link.to = lead_to, staticmethod(to)


def _broaden_at_once():
    from pyjava.vm.tier2.policy import breadth, sampler, scheduler

    if os.environ["BROAD_AT_ONCE"] == "hot":
        scheduler._MANY_HOT = 1
    else:
        sampler._BROAD_METHODS = sampler._BROAD_SECONDS = 0
    breadth._LEAST_CLASSES, breadth.has_spare_processor = 1, lambda vm: True


def _main():
    from pyjava.launcher.main import main
    from pyjava.vm.machine import Machine
    from pyjava.vm.tier2.compile import counted_loops
    from pyjava.vm.tier2.compile.optimising import OptimisingLowering as Lowering
    from pyjava.vm.tier2.policy import background, crowding, scheduler

    report, lower_exit, close = Path(sys.argv.pop(1)), Lowering._lower_exit, Machine.close
    counters = defaultdict(lambda: array("q", [0]))
    prefixes = tuple(os.environ.get("COMPILE_ONLY", "").split(" "))

    def count_and_lower_exit(self, block, owners):
        if not block.targets and not self.record.method.owner.is_hidden:
            out, method = self.out, self.record.method
            counter = counters[f"{method.owner.java_name}.{method.name}"]
            place = out.symbol(counter, counter.buffer_info()[0])
            more = out.compute(f"add i64 {out.compute(f'load i64, ptr {place}')}, 1")
            out.emit(f"store i64 {more}, ptr {place}")
        lower_exit(self, block, owners)

    def close_and_report(vm):
        close(vm)
        counters["loaded LLVM"][0] = "llvmlite.binding" in sys.modules
        report.write_text(json.dumps({name: count for name, (count,) in counters.copy().items() if count}))

    def compile_if_wanted(self, method, translated=scheduler.Scheduler.translated):
        if method.owner.name.startswith(prefixes):
            translated(self, method)

    scheduler.Scheduler.translated = compile_if_wanted
    crowding._REST_FACTOR = 0  # what is compiled must not depend on timing
    if "-Xcomp" in sys.argv:  # nor on whether the background thread finds something hot, and is in the way meanwhile
        background.CompilerThread._take_turn = lambda self, pause: 0.1
    if IMPATIENT.items() <= os.environ.items():
        scheduler._TRAPS_ALLOWED = 1
    if any(prefixes):
        _compile_only(scheduler, prefixes)
        _count_exceptions(counters)
        _count_instructions(counters)
        _count_naps(counters)
    if AT_LOOPS.items() <= os.environ.items():
        _enter_at_loops(scheduler)
    if SHORT_STRIPS.items() <= os.environ.items():
        counted_loops.TURNS = 2
    if INTERRUPTED.items() <= os.environ.items():
        _throw_at_polls(scheduler)
    if COUNTING_PYTHON.items() <= os.environ.items():
        _count_calls_to_python(counters)
    if NEVER_OPTIMISED.items() <= os.environ.items():
        scheduler.Scheduler.next_request = lambda self: None
    if "BROAD_AT_ONCE" in os.environ:
        _broaden_at_once()
    _count_baseline(counters)
    Lowering._lower_exit, Machine.close = count_and_lower_exit, close_and_report
    main()


if __name__ == "__main__":
    _main()
