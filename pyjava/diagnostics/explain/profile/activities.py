"""What a thread is doing: running Java code of some tier, or the VM's own work, which its Python frames tell."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

TIER1, BASELINE, OPTIMISED, NATIVE = TIERS = ("tier1", "baseline", "optimised", "native")
COLLECTING, COMPILING, PYTHON, OTHER = "collecting", "compiling", "python", "other"

TITLES = {
    TIER1: "tier 1", BASELINE: "baseline code", OPTIMISED: "optimised code", NATIVE: "natives and intrinsics",
    "loading": "loading classes", "verifying": "verifying", "linking": "linking", "translating": "translating",
    COMPILING: "finding and compiling hot code",
    COLLECTING: "collecting", "throwing": "making exceptions",
    "importing": "importing its own modules", "diagnosing": "other diagnostics", PYTHON: "Python callers and callbacks",
    OTHER: "other work",
}  # fmt: skip

_POLLING = ("pyjava.vm.tier2.runtime.polling", "pyjava.vm.tier2.policy.profiling")

# The first that a module's name starts with counts. Modules that serve several kinds of work tell nothing.
_WORK = {
    "importlib.": "importing",
    "_frozen_importlib": "importing",
    "pyjava.api.": PYTHON,
    "pyjava.diagnostics.": "diagnosing",
    **{
        f"pyjava.vm.{module}": work
        for work, modules in [
            (None, "classes.java_class classes.members classes.method_area tier2.policy.profiling"),
            (COLLECTING, "memory.accounting memory.collector memory.census host.collector"),
            ("translating", "tier1.translate"),
            ("verifying", "verifier. classes.verification"),
            ("loading", "classes.loading classes.boot_loading classes.derivation classes.array_classes"),
            ("linking", "classes.linking classes.resolution classes.constant_pool classes.initialisation"),
            ("linking", "execution.binding execution.dispatch execution.functions execution.allocators"),
            ("linking", "invoke.call_sites invoke.member_names tier2.baseline.tables tier2.runtime.selectors"),
            (COMPILING, "tier2.policy. tier2.compile. tier2.baseline."),
            ("throwing", "exceptions."),
        ]
        for module in modules.split()
    },
}


@cache
def _work_of(module: str) -> str | None:
    return next((work for prefix, work in _WORK.items() if module.startswith(prefix)), None)


def work_in(modules: Iterable[str]) -> str | None:
    """From the modules of some Python frames, innermost first."""
    return next(filter(None, map(_work_of, modules)), None)


def is_polling(modules: Iterable[str]) -> bool:
    return any(module in _POLLING for module in modules)
