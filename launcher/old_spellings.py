"""Options from before `-X`, which the launcher translates for the VM. JAVA_TOOL_OPTIONS does not take them."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from pyjava.launcher.errors import bad_vm_option

if TYPE_CHECKING:
    from pyjava.vm.well_known import Release

_WITH_SIZE = ("-ms", "-mx", "-ss")
_MODERN = {
    **{old: f"-X{old[1:]}" for old in (*_WITH_SIZE, "-debug", "-noclassgc")},
    **{"-verbosegc": "-verbose:gc", "-verify": "-Xverify:all", "-verifyremote": "-Xverify:remote"},
    "-Xfuture": "-Xverify:all",
}
_WITHOUT_EFFECT = ("-cs", "-checksource", "-noasyncgc")
_OLDEST = ("-Xfuture", *_WITHOUT_EFFECT)


def old_spelling_of(word: str) -> str | None:
    """The option without its value, if it is one of these."""
    name = word[:3] if word.startswith(_WITH_SIZE) else word
    return name if name in _MODERN or name in _WITHOUT_EFFECT else None


def modern_spelling(word: str, old: str) -> list[str]:
    return [] if old in _WITHOUT_EFFECT else [_MODERN[old] + word.removeprefix(old)]


def warn_of_old_spellings(names: list[str], release: Release) -> None:
    """Release 25 refuses those that earlier ones warn of, and warns of the others."""
    for name in names:
        if name in _OLDEST and release.launcher_retires_old_spellings:
            raise bad_vm_option(f"Unrecognized option: {name}")
        if name in _WITHOUT_EFFECT:
            print(f"Warning: {name} option is no longer supported.", file=sys.stderr)
        elif name in _OLDEST or release.launcher_retires_old_spellings:
            print(f"Warning: {name} option is deprecated and may be removed in a future release.", file=sys.stderr)
