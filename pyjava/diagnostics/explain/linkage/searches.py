"""Which loaders were asked for each class that has not been found, and where they look. It keeps none of them alive."""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from weakref import ref

from pyjava.diagnostics.explain.names import Names, dotted, loader_name
from pyjava.diagnostics.explain.places import Place, Places, locations_of, with_ancestors
from pyjava.vm import events

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.machine import Machine

_REMEMBERED = 5000
_REASONS = {"supertype": "as a supertype of {}", "verification": "by the verifier, for {}"}


class Searcher:
    """What an answer needs of a loader, which may have been unloaded by then."""

    def __init__(self, loader: Loader) -> None:
        self.name, self.is_privileged, self.loader = loader_name(loader), loader.is_privileged, ref(loader)
        self._locations = [] if loader.is_builtin else locations_of(loader)

    def places(self, places: Places) -> list[Place]:
        loader = self.loader()
        return places.along(locations_of(loader) if loader else self._locations)


@dataclass
class Search:
    purpose: str | None = None
    loaders: dict[int, ref[Loader]] = field(default_factory=dict)  # by serial
    has_failed: bool = False


class Searches:
    def __init__(self, vm: Machine) -> None:
        self._vm = vm
        self._searches: dict[tuple[int, str], Search] = {}  # by thread and class
        self._searchers: dict[int, Searcher] = {}

    def note(self, event: events.LoadStarted | events.LoaderAsked) -> None:
        key = get_ident(), event.name
        if event.name in event.loader.classes or event.name in self._vm.classes.boot_loader.classes:
            self._searches.pop(key, None)
            return
        search = self._searches.get(key)
        if search is None or search.has_failed:
            search = self._searches[key] = Search()
        search.loaders[event.loader.serial] = ref(event.loader)
        if isinstance(event, events.LoadStarted) and event.reason in _REASONS:
            search.purpose = _REASONS[event.reason].format(dotted(event.subject or ""))
        if len(self._searches) > _REMEMBERED:
            self._searches = dict(list(self._searches.items())[_REMEMBERED // 2 :])
            self._searchers = {serial: each for serial, each in list(self._searchers.items()) if each.loader()}

    def has_missed(self, klass: JavaClass) -> bool:
        """Whether this thread has looked for it in vain in the loader that has now defined it."""
        search = self._searches.get((get_ident(), klass.name))
        return search is not None and search.has_failed and klass.loader.serial in search.loaders

    def has_asked(self, name: str) -> bool:
        """Whether this thread is looking for it now."""
        search = self._searches.get((get_ident(), name))
        return search is not None and not search.has_failed

    def found(self, name: str) -> None:
        self._searches.pop((get_ident(), name), None)

    def without_exception(self, names: Names) -> dict[str, list[Searcher]]:
        """Those that have only given null, as `Class.forName(module, name)` does."""
        open_ones = [(name, each) for (_, name), each in list(self._searches.items()) if not each.has_failed]
        return {name: self._asked(each, ()) for name, each in open_ones if names.match(name) and not self.loaded(name)}

    def failed(self, name: str, is_final: bool, otherwise: Iterable[Loader]) -> tuple[list[Searcher], str | None]:
        """The loaders that this thread has asked, each after its parent, and why it asked."""
        search = self._searches.get((get_ident(), name), Search())
        search.has_failed = is_final
        return self._asked(search, otherwise), search.purpose

    def _asked(self, search: Search, otherwise: Iterable[Loader]) -> list[Searcher]:
        asked = [loader for each in list(search.loaders.values()) if (loader := each())]
        chain = dict.fromkeys(each for loader in asked or otherwise for each in with_ancestors(loader))
        return [self._searcher(each) for each in chain if each in asked or not asked]

    def _searcher(self, loader: Loader) -> Searcher:
        if loader.serial not in self._searchers:
            self._searchers[loader.serial] = Searcher(loader)
        return self._searchers[loader.serial]

    def loaded(self, name: str) -> list[JavaClass]:
        """The classes of this name that any loader has."""
        with self._vm.classes.lock:
            return list(dict.fromkeys(filter(None, (each.classes.get(name) for each in self._vm.classes.loaders))))
