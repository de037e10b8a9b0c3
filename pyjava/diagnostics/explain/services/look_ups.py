"""What is remembered of look-ups. It is all text, and so keeps no class or loader alive."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.linkage.searches import Searcher

NOT_REACHED, IGNORED, LOADED, INSTANTIATED, FAILED = _STATES = (
    "not reached", "ignored", "loaded", "instantiated", "failed",
)  # fmt: skip


@dataclass
class Provider:
    name: str
    location: str  # of the jar, folder or module that declares it
    module: str | None = None  # if `provides` declares it
    state: str = NOT_REACHED
    reasons: list[str] = field(default_factory=list)

    def advance(self, state: str, *reasons: str) -> None:
        """Of a look-up that is repeated, the furthest state counts."""
        if _STATES.index(state) > _STATES.index(self.state):
            self.state, self.reasons = state, list(reasons)


class Asker(NamedTuple):
    at: str
    location: str
    package: str
    is_library: bool
    probes: list[str]  # the classes whose files its constants name


@dataclass
class LookUp:
    """All that one place in the code has asked of one loader or layer, about one service."""

    service: str
    service_location: str
    askers: list[Asker]  # the caller, and then the nearest of the program's frames that is from elsewhere
    times: int = 0
    loaders: list[Searcher] = field(default_factory=list)  # from the boot loader down. A layer has none.
    is_by_context: bool = False
    layer: str | None = None
    modules: dict[str, str] = field(default_factory=dict)  # those that it can search, with their locations
    files: dict[str, list[str]] = field(default_factory=dict)  # the locations of those read, with their errors
    providers: dict[tuple[str | None, str], Provider] = field(default_factory=dict)  # by module and name
    errors: list[str] = field(default_factory=list)  # that concern no one file or provider
    was_used: bool = False  # a ServiceLoader searches only when it is iterated
    has_read_all_files: bool = False

    @property
    def is_librarys(self) -> bool:
        return bool(self.askers) and self.askers[0].is_library

    @property
    def found(self) -> set[str]:
        return {each.name for each in self.providers.values() if each.state != IGNORED}

    def provider(self, name: str, location: str, module: str | None = None) -> Provider:
        return self.providers.setdefault((module, name), Provider(name, location, module))
