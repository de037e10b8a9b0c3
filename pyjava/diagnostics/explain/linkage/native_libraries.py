"""What can be told of a library that `System.loadLibrary` did not find."""

from __future__ import annotations

import os
import re
from contextlib import suppress

from pyjava.diagnostics.explain.output import Answer

_NOT_FOUND = re.compile(r"no (\S+) in java\.library\.path: (.*)")
_SHOWN = 4


def for_library(error: str) -> Answer:
    named = _NOT_FOUND.search(error)
    if named is None:
        return {}
    bare = named[1].removeprefix("lib").removesuffix(".so").lower()
    alike = re.compile(rf"(lib)?{re.escape(bare)}([-_.].*)?\.(so(\..*)?|dll|dylib)", re.IGNORECASE)
    near_misses = []
    for folder in dict.fromkeys([*filter(None, named[2].split(":")), "."]):
        with suppress(OSError):
            near_misses += [os.path.join(folder, each) for each in sorted(os.listdir(folder)) if alike.fullmatch(each)]
    return {"library_file": f"lib{named[1]}.so", "near_misses": near_misses[:_SHOWN]}
