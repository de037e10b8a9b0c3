"""Which loaders exist, and why is this one not unloaded? Answered at the end, and at each SIGQUIT."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.drawing import Part, Tree, facts, folded, heading
from pyjava.diagnostics.explain.names import Names, loader_name, source_of
from pyjava.diagnostics.explain.occasions import Occasion, OnOccasions, is_main
from pyjava.diagnostics.explain.output import Answer, Output
from pyjava.diagnostics.explain.reachability import Chains, chain_rows
from pyjava.vm import events
from pyjava.vm.heap.strings import text_of
from pyjava.vm.host.collector import instances_of
from pyjava.vm.memory.graph import Graph, heap_graph

if TYPE_CHECKING:
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.machine import Machine

_SHOWN_SOURCES, _SHOWN_CHILDREN, _SHOWN_CHAINS = 5, 50, 20  # the JSON form has all
_STANDS_FOR_BOOTSTRAP = "jdk/internal/loader/ClassLoaders$BootClassLoader"


class Loaders(OnOccasions):
    answers_errors = False

    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        super().__init__(vm)
        self.names = names
        self.output = output
        self._kept_by_main: dict[int, Answer] = {}  # by the loader's serial, if other threads outlived main

    def __call__(self, event: events.Event) -> None:
        super().__call__(event)
        is_outlived = isinstance(event, events.UserThreadEnding) and not event.is_last
        if is_outlived and self.names and is_main(self.vm.threads.current()):
            self._note_what_main_keeps()

    def answer(self, occasion: Occasion) -> None:
        self.report()

    def report(self) -> None:
        self.output.write("loaders", self._answer(), _draw)

    def _loaders(self) -> list[Loader]:
        with self.vm.classes.lock:
            return sorted(self.vm.classes.loaders, key=lambda each: each.serial)

    def _record_idle_loaders(self, graph: Graph) -> None:
        """The VM has no record of a loader that it has never asked for a class, such as one that only delegates."""
        classes = self.vm.classes
        kind = classes.boot_class("java/lang/ClassLoader")
        with classes.lock:
            types = {
                each.python_type for each in kind.instantiated_subtypes or () if each.name != _STANDS_FOR_BOOTSTRAP
            }
        for each in instances_of(types, graph.objects):
            if getattr(each, "nameAndId", None):  # or else it is being constructed
                classes.loader_of(each)

    def _note_what_main_keeps(self) -> None:
        if any(self._is_named(each) for each in self._loaders() if not each.is_builtin):
            with heap_graph(self.vm) as graph:
                chains, main = Chains(graph), self.vm.threads.current().object
                for loader in self._loaders():
                    path = chains.path_to(loader.object)
                    if path and graph.objects[path[0]] is main and self._is_named(loader):
                        self._kept_by_main[loader.serial] = _kept(loader, chains.steps(path))

    def _answer(self) -> Answer:
        with heap_graph(self.vm) as graph:
            self._record_idle_loaders(graph)
            return self._answer_with(Chains(graph))

    def _answer_with(self, chains: Chains) -> Answer:
        vm, loaders = self.vm, self._loaders()
        alive = [each for each in loaders if each.is_builtin or chains.reaches(each.object)]
        children: dict[Loader, list[Loader]] = defaultdict(list)
        for loader in alive:
            if loader.object is not None:
                children[vm.classes.loader_of(loader.object.parent)].append(loader)

        def describe(loader: Loader) -> Answer:
            sources = Counter(source_of(each) for each in list(loader.defined) if not each.is_hidden)
            return {
                "loader": loader_name(loader),
                "classes": len(loader.defined),
                "is_closed": _is_closed(loader),
                "sources": [{"source": source, "classes": count} for source, count in sources.most_common()],
                "children": [describe(each) for each in children[loader]],
            }

        def chain_of(loader: Loader) -> list[str]:
            is_builtin = loader.is_builtin
            return ["the VM, which never unloads it"] if is_builtin else chains.steps(chains.path_to(loader.object))

        named = [each for each in alive if self.names and self._is_named(each)]
        serials = {each.serial for each in alive}
        return {
            "fault": any(_is_closed(each) and chains.reaches_strongly(each.object) for each in named),
            "tree": describe(vm.classes.boot_loader),
            "unreachable": len(loaders) - len(alive),
            "names": self.names.text,
            "kept_alive": [_kept(each, chain_of(each)) for each in named],
            "kept_until_main_ended": [kept for serial, kept in self._kept_by_main.items() if serial not in serials],
        }

    def _is_named(self, loader: Loader) -> bool:
        """By its own name, by its class, or by a class that it defined."""
        names = [each.name for each in list(loader.defined)]
        if java_loader := loader.object:
            names.append(java_loader.vm_class.name)
            given = java_loader.vm_class.vm.classes.boot_class("java/lang/ClassLoader").field("name")
            names += [text_of(name)] if (name := getattr(java_loader, given.slot)) else []
        return any(map(self.names.match, names))


def _is_closed(loader: Loader) -> bool:
    """Only that shows that the program is done with it."""
    java_loader: Any = loader.object
    for klass in java_loader.vm_class.superclasses() if java_loader else ():
        if klass.name == "java/net/URLClassLoader":
            search_path = getattr(java_loader, klass.field("ucp").slot)
            return bool(search_path and search_path.closed)
    return False


def _kept(loader: Loader, chain: list[str]) -> Answer:
    return {"loader": loader_name(loader), "is_closed": _is_closed(loader), "chain": chain}


def _name_of(loader: Answer) -> str:
    return str(loader["loader"] + " (closed)" * loader["is_closed"])


def _add_loader(parent: Tree, loader: Answer) -> None:
    sources = [f"\n  {each['classes']:5} {each['source']}" for each in loader["sources"][:_SHOWN_SOURCES]]
    if len(loader["sources"]) > _SHOWN_SOURCES:
        sources.append(f"\n        and {len(loader['sources']) - _SHOWN_SOURCES} more places")
    node = parent.add(folded((_name_of(loader), "bold"), f"  classes: {loader['classes']}", ("".join(sources), "dim")))
    for child in loader["children"][:_SHOWN_CHILDREN]:
        _add_loader(node, child)
    if len(loader["children"]) > _SHOWN_CHILDREN:
        node.add(folded(f"and {len(loader['children']) - _SHOWN_CHILDREN} more loaders"))


def _draw(answer: Answer) -> Iterator[Part]:
    for key, words in (("kept_alive", "is kept alive by"), ("kept_until_main_ended", "was kept, until main ended, by")):
        for each in answer[key][:_SHOWN_CHAINS]:
            yield heading(f"{_name_of(each)} {words}")
            yield facts(chain_rows(each["chain"]))
        if len(answer[key]) > _SHOWN_CHAINS:
            yield folded(f"and {len(answer[key]) - _SHOWN_CHAINS} more such loaders")
    if answer["names"] and not answer["kept_alive"] and not answer["kept_until_main_ended"]:
        yield heading(f"Nothing keeps a loader that matches {answer['names']} alive")
    root = Tree(heading("Class loaders"))
    _add_loader(root, answer["tree"])
    yield root
    if answer["unreachable"]:
        yield folded(f"Unreachable loaders, which the next collection unloads: {answer['unreachable']}")
