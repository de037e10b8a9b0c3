"""The `pyjava` command, with counters in its machine code. They show what has run there, not just what was compiled."""

import json
import os
import sys
from array import array
from collections import defaultdict
from pathlib import Path

OPTIMISED = ["-Xcomp", "-XX:-TieredCompilation"]
IMPATIENT = {"RECOMPILE_AT_FIRST_TRAP": "1"}  # for the environment


class CountingLauncher:
    """Run `command` instead of pyjava. Then `exits` tells how often machine code ran each method to its end."""

    def __init__(self, folder):
        self._report = folder / "machine-code.json"
        self.command = [sys.executable, "-P", __file__, str(self._report)]

    def exits(self, *prefixes):
        """Of the methods whose `Class.method` starts so. A call counts if it was inlined, but not if it trapped."""
        return sum(count for name, count in json.loads(self._report.read_text()).items() if name.startswith(prefixes))


def _main():
    from pyjava.launcher.main import main
    from pyjava.vm.tier2.compile.lowering import Lowering
    from pyjava.vm.tier2.policy import scheduler

    report, lower_exit, exit_process = Path(sys.argv.pop(1)), Lowering._lower_exit, os._exit
    counters = defaultdict(lambda: array("q", [0]))

    def count_and_lower_exit(self, block, owners):
        if not block.targets and not self.record.method.owner.is_hidden:
            out, method = self.out, self.record.method
            counter = counters[f"{method.owner.java_name}.{method.name}"]
            place = out.symbol(counter, counter.buffer_info()[0])
            more = out.compute(f"add i64 {out.compute(f'load i64, ptr {place}')}, 1")
            out.emit(f"store i64 {more}, ptr {place}")
        lower_exit(self, block, owners)

    def report_and_exit(status):
        report.write_text(json.dumps({name: count for name, (count,) in counters.copy().items() if count}))
        exit_process(status)

    if IMPATIENT.items() <= os.environ.items():
        scheduler._TRAPS_ALLOWED = 1
    Lowering._lower_exit, os._exit = count_and_lower_exit, report_and_exit
    main()


if __name__ == "__main__":
    _main()
