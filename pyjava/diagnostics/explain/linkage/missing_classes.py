"""What can be told of a class that was not found: where it was looked for, and where it, or its like, is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.linkage import module_options
from pyjava.diagnostics.explain.linkage.mismatches import all_places, home_of, likeness
from pyjava.diagnostics.explain.linkage.searches import Searcher, Searches
from pyjava.diagnostics.explain.names import dotted
from pyjava.diagnostics.explain.output import Answer
from pyjava.diagnostics.explain.places import Place, Places

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

_SHOWN = 4
_VERY_SIMILAR = 0.85


class _Index:
    def __init__(self, place: Place) -> None:
        self.by_package: dict[str, list[str]] = defaultdict(list)
        self.by_simple_name: dict[str, list[str]] = defaultdict(list)  # in lower case
        for name in place.readers:
            package, _, simple = name.rpartition("/")
            self.by_package[package].append(name)
            self.by_simple_name[simple.lower()].append(name)


class MissingClasses:
    def __init__(self, vm: Machine, places: Places, searches: Searches) -> None:
        self._vm, self._places, self._searches = vm, places, searches
        self._indices: dict[Place, _Index] = {}

    def explain(self, name: str, searchers: list[Searcher], purpose: str | None) -> Answer:
        looked = {each: each.places(self._places) for each in searchers}
        searched = list(dict.fromkeys(place for places in looked.values() for place in places))
        with self._vm.classes.lock:
            others = [each for each in self._vm.classes.loaders if all(one.loader() is not each for one in searchers)]
        unseen = [each for each in all_places(self._places, others) if name in each.readers and each not in searched]
        return {
            "missing": dotted(name),
            "needed": purpose,
            **module_options.for_missing_class(self._vm, self._places, name),
            **({"remedy": "The name begins or ends with white space"} if name != name.strip() else {}),
            "rest_of_package": list(self._rest_of_package(name, searched))[:_SHOWN],
            "loaded": [home_of(each) for each in self._searches.loaded(name)],
            "looked_in": [{"loader": each.name, "places": list(_describe(each, looked[each]))} for each in looked],
            "near_misses": [
                *(f"it is in {each.name}, which none of these loaders searches" for each in unseen),
                *self._near_misses(name, searched),
            ][:_SHOWN],
        }

    def _index(self, place: Place) -> _Index:
        if place not in self._indices:
            self._indices[place] = _Index(place)
        return self._indices[place]

    def _rest_of_package(self, name: str, searched: list[Place]) -> Iterator[Answer]:
        """Such a jar is usually the right library in another version."""
        package = name.rpartition("/")[0]
        for place in searched if package else ():
            if (classes := self._index(place).by_package.get(package)) and name not in place.readers:
                yield {"source": place.name, "version": place.version, "classes": len(classes)}

    def _near_misses(self, name: str, searched: list[Place]) -> list[str]:
        """Classes of the same simple name elsewhere, and of a similar one in the same package."""
        package, _, simple = name.rpartition("/")
        scored = {}
        for place in searched:
            index = self._index(place)
            for other in index.by_package.get(package, ()):
                if (score := likeness(simple, other.rpartition("/")[2], _VERY_SIMILAR)) >= _VERY_SIMILAR:
                    scored[other, place.name] = score
            for other in index.by_simple_name.get(simple.lower(), ()):
                scored[other, place.name] = 1 + likeness(name, other)
        best_first = sorted(scored, key=lambda each: (scored[each], each), reverse=True)
        return [f"{dotted(other)} in {place}" for other, place in best_first if other != name]


def _describe(searcher: Searcher, places: list[Place]) -> Iterator[str]:
    if searcher.is_privileged:
        yield "modules of the class library"
    elif not places:
        yield "places of its own choosing"
    yield from (f"{each.name} ({each.problem})" if each.problem else each.name for each in places)
