"""Tells someone at a terminal why a run is slow: it is meeting many classes for the first time."""

from pyjava.vm.cache.store import HAS_SQLITE, Store
from pyjava.vm.events import Event

MISSES_WORTH_A_NOTICE = 300  # about a second of parsing and translating


class CacheNotice:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._is_shown = False

    def __call__(self, _: Event) -> None:
        store = self._store
        if self._is_shown or not (store.was_empty or store.misses >= MISSES_WORTH_A_NOTICE):
            return
        self._is_shown = True
        from pyjava.diagnostics.terminal import show_notice

        if store.is_writable:
            show_notice(f"pyjava: first run, filling the cache in {store.directory}; later runs start faster")
        elif not HAS_SQLITE:
            show_notice("pyjava: every start is slow, as this Python has no sqlite3 module for the cache")
        else:
            show_notice(f"pyjava: every start is slow, as {store.directory} is not a private, writable directory")
