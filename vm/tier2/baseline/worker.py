"""The compiler process. It reads classes from its input and writes their parts, until its VM has gone."""

from __future__ import annotations

import gc
import marshal
import os
import select
import sys
from _thread import start_new_thread
from contextlib import suppress
from typing import Any

_RECURSION_LIMIT = 20_000  # as the translator has in a VM


def _end_with_vm() -> None:
    """However the VM ends, the system closes its end of the input."""
    watch = select.poll()
    watch.register(sys.stdin, select.POLLHUP)
    watch.poll()
    os._exit(0)


def main() -> None:
    start_new_thread(_end_with_vm, ())  # first, since the imports may take long at this priority
    from pyjava.vm.cache.classes import ClassRecord
    from pyjava.vm.tier2.baseline.compilation import compile_class
    from pyjava.vm.tier2.runtime.backend import favour_compile_time
    from pyjava.vm.tier2.runtime.routines import Routines

    def answer(packed: bytes, methods: dict[int, str | None]) -> list[tuple[Any, ...]] | str:
        try:
            return list(map(tuple, compile_class(routines, ClassRecord.unpack("", packed).file, methods)))
        except Exception as error:
            return f"{type(error).__name__}: {error.__cause__ or error}"

    favour_compile_time()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.set_threshold(100_000)
    with suppress(EOFError):
        routines = Routines(marshal.load(sys.stdin.buffer))
        while True:
            marshal.dump([answer(*each) for each in marshal.load(sys.stdin.buffer)], sys.stdout.buffer)
            sys.stdout.flush()
