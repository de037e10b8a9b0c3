"""Which loaders exist, and why is this one not unloaded? Answered at the end, and at each SIGQUIT."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.tree import Tree

from pyjava.diagnostics.explain.names import Names, loader_name, source_of
from pyjava.diagnostics.explain.output import Answer, Output, facts, folded, heading, tree
from pyjava.diagnostics.explain.reachability import Edge, chains_to
from pyjava.vm import events
from pyjava.vm.heap.strings import text_of

if TYPE_CHECKING:
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.machine import Machine

_SHOWN_SOURCES, _SHOWN_CHILDREN = 5, 50  # the JSON form has all


class Loaders:
    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        self.vm = vm
        self.names = names
        self.output = output

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.VmHalting | events.ThreadDumpRequested):
            self.report()

    def report(self, further_roots: Iterable[Edge] = ()) -> None:
        self.output.write("loaders", self._answer(further_roots), _draw)

    def _answer(self, further_roots: Iterable[Edge]) -> Answer:
        vm = self.vm
        with vm.classes.lock:
            loaders = sorted(vm.classes.loaders, key=lambda each: each.serial)
        chains = chains_to(vm, [each.object for each in loaders if not each.is_builtin], further_roots)
        alive = [each for each in loaders if each.is_builtin or each.object in chains]
        children: dict[Loader, list[Loader]] = defaultdict(list)
        for loader in alive:
            if loader.object is not None:
                children[vm.classes.loader_of(loader.object.parent)].append(loader)

        def describe(loader: Loader) -> Answer:
            sources = Counter(source_of(each) for each in list(loader.defined) if not each.is_hidden)
            return {
                "loader": loader_name(loader),
                "classes": len(loader.defined),
                "sources": [{"source": source, "classes": count} for source, count in sources.most_common()],
                "children": [describe(each) for each in children[loader]],
            }

        return {
            "tree": describe(vm.classes.boot_loader),
            "unreachable": len(loaders) - len(alive),
            "names": self.names.text,
            "kept_alive": [
                {"loader": loader_name(each), "chain": chains.get(each.object, ["the VM, which never unloads it"])}
                for each in alive
                if self.names and self._is_named(each)
            ],
        }

    def _is_named(self, loader: Loader) -> bool:
        """By its own name, by its class, or by a class that it defined."""
        names = [each.name for each in list(loader.defined)]
        if java_loader := loader.object:
            names.append(java_loader.vm_class.name)
            given = java_loader.vm_class.vm.classes.boot_class("java/lang/ClassLoader").field("name")
            names += [text_of(name)] if (name := getattr(java_loader, given.slot)) else []
        return any(map(self.names.match, names))


def _add_loader(parent: Tree, loader: Answer) -> None:
    sources = [f"\n  {each['classes']:5} {each['source']}" for each in loader["sources"][:_SHOWN_SOURCES]]
    if len(loader["sources"]) > _SHOWN_SOURCES:
        sources.append(f"\n        and {len(loader['sources']) - _SHOWN_SOURCES} more places")
    node = parent.add(folded((loader["loader"], "bold"), f"  classes: {loader['classes']}", ("".join(sources), "dim")))
    for child in loader["children"][:_SHOWN_CHILDREN]:
        _add_loader(node, child)
    if len(loader["children"]) > _SHOWN_CHILDREN:
        node.add(folded(f"and {len(loader['children']) - _SHOWN_CHILDREN} more loaders"))


def _draw(answer: Answer) -> Iterator[RenderableType]:
    root = tree(heading("Class loaders"))
    _add_loader(root, answer["tree"])
    yield root
    if answer["unreachable"]:
        yield folded(f"Unreachable loaders, which the next collection unloads: {answer['unreachable']}")
    if answer["names"] and not answer["kept_alive"]:
        yield heading(f"Nothing keeps a loader that matches {answer['names']} alive")
    for each in answer["kept_alive"]:
        yield heading(f"{each['loader']} is kept alive by")
        yield facts(("->" if position else "root", step) for position, step in enumerate(each["chain"]))
