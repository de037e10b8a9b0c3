"""Putting the heap's answer together, with less in it if there is no memory for the search."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from pyjava.diagnostics.explain.heap.histogram import histogram, sizes_of
from pyjava.diagnostics.explain.heap.keepers import keepers_of
from pyjava.diagnostics.explain.heap.retention import Retention
from pyjava.diagnostics.explain.heap.text import draw
from pyjava.diagnostics.explain.occasions import REQUEST, Occasion, OnOccasions
from pyjava.diagnostics.explain.reachability import Chains
from pyjava.vm.host.collector import instances_of
from pyjava.vm.memory.census import instantiated_classes
from pyjava.vm.memory.graph import BYTES_TO_SEARCH, heap_graph, spare_bytes_per_object

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.names import Names
    from pyjava.diagnostics.explain.output import Answer, Output
    from pyjava.vm.machine import Machine

_BYTES_TO_COUNT = 30  # of the process, for each object


class Heap(OnOccasions):
    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        super().__init__(vm)
        self.names = names
        self.output = output

    def report(self) -> None:
        self.answer(REQUEST)

    def answer(self, occasion: Occasion) -> None:
        vm = self.vm
        answer = occasion.as_json() | {
            "limit_bytes": vm.memory.limit,
            "is_complete": False,
            "objects": 0,
            "bytes": 0,
            "softly_reachable_bytes": 0,
            "retainers": [],
            "classes": [],
            "names": self.names.text,
            "named": [],
        }
        room = spare_bytes_per_object(vm)
        with suppress(MemoryError):
            answer |= self._searched() if room > BYTES_TO_SEARCH else {}
        with suppress(MemoryError):
            answer |= self._counted() if room > _BYTES_TO_COUNT and not answer["is_complete"] else {}
        self.output.write("heap", answer, draw)

    def _searched(self) -> Answer:
        with heap_graph(self.vm) as graph:
            live = graph.objects[: graph.soft_count]
            sizes, chains = sizes_of(live), Chains(graph)
            return {
                "is_complete": True,
                "objects": len(live),
                "bytes": sum(sizes),
                "softly_reachable_bytes": sum(sizes[graph.strong_count :]),
                "retainers": Retention(chains, sizes).largest(),
                "classes": histogram(live, sizes),
                "named": keepers_of(self.names, chains, sizes) if self.names else [],
            }

    def _counted(self) -> Answer:
        """Garbage that no collection has freed yet is included."""
        with self.vm.memory.lock:
            objects = instances_of({klass.python_type for klass in instantiated_classes(self.vm)})
            sizes = sizes_of(objects)
            return {"objects": len(objects), "bytes": sum(sizes), "classes": histogram(objects, sizes)}
