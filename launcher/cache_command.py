"""`--cache show` and `--cache clear`."""

from __future__ import annotations

import os
import shutil
from collections import Counter
from contextlib import closing, suppress

from pyjava.launcher.errors import LaunchError
from pyjava.launcher.vm_arguments import cache_size_in
from pyjava.vm.cache.folders import default_directory, own_folder
from pyjava.vm.cache.store import DEFAULT_SIZE, Store

_KINDS = {"library": "Library classes", "baseline": "Baseline code", "machine": "Optimised code"}
_OTHER_KINDS = "Other classes"


def run_cache_command(action: str) -> str:
    folder = own_folder(os.path.abspath(default_directory()))
    try:
        return _show() if action == "show" else _clear(folder)
    except OSError as error:
        raise LaunchError(f"Error: cannot {action} the cache in {folder}: {error.strerror or error}") from None


def _bytes_in(folder: str) -> int:
    with suppress(FileNotFoundError):
        return sum([entry.stat().st_size for entry in os.scandir(folder)])
    return 0


def _megabytes(size: int) -> str:
    return f"{size / (1 << 20):,.1f} MB"


def _clear(folder: str) -> str:
    """Runs that are under way go on with the files that they have open."""
    size = _bytes_in(folder)
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
    return f"Removed {_megabytes(size)} from {os.path.dirname(folder)}\n"


def _show() -> str:
    counts, sizes = Counter[str](), Counter[str]()
    with closing(Store(None, cache_size_in(os.environ) or DEFAULT_SIZE)) as store:
        access = "" if store.is_writable else " (not writable)"
        for start, size in store.sizes():
            counts[kind := _KINDS.get(start, _OTHER_KINDS)] += 1
            sizes[kind] += size
    own = os.path.getsize(store.path) if counts else 0
    rows = [
        ("Directory", store.directory + access),
        ("Size", f"{_megabytes(own)} of {_megabytes(store.size)}"),
        *[(f"  {kind}", f"{_megabytes(size)} in {counts[kind]:,} entries") for kind, size in sizes.most_common()],
        ("Other versions", _megabytes(_bytes_in(os.path.dirname(store.path)) - own)),
    ]
    return "".join([f"{title:18} {text}\n" for title, text in rows])
