"""Following the few methods of `java.util.ServiceLoader` that tell what a look-up does."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.following import Observer, follow
from pyjava.diagnostics.explain.linkage.searches import Searcher
from pyjava.diagnostics.explain.names import (
    is_of_the_library,
    location_of,
    location_of_source,
    message_of,
    visible_frames,
)
from pyjava.diagnostics.explain.places import SERVICES, url_text, with_ancestors
from pyjava.diagnostics.explain.services import modules
from pyjava.diagnostics.explain.services.look_ups import (
    FAILED,
    IGNORED,
    INSTANTIATED,
    LOADED,
    Asker,
    LookUp,
    Provider,
)
from pyjava.diagnostics.remedies import with_causes
from pyjava.vm.classfile.model import STRING
from pyjava.vm.heap.strings import text_of
from pyjava.vm.threads.frames import describe_frame

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.machine import Machine

_SERVICE_LOADER = "java/util/ServiceLoader"
_MOST_CAUSES = 6


class LookUpRecorder:
    def __init__(self, vm: Machine) -> None:
        self._vm = vm
        self.look_ups: dict[tuple[object, ...], LookUp] = {}
        # By `id`, which keeps nothing alive. An object's entry is written as it is made, so a stale one is never read.
        self._of_loaders: dict[int, LookUp] = {}
        self._of_factories: dict[int, Provider] = {}
        self._in_hand: dict[int, Provider] = {}  # whose class an iterator is examining

    def observe(self, klass: JavaClass) -> None:
        """For a class that was just loaded."""
        if klass.name.startswith(_SERVICE_LOADER) and klass.loader.object is None:
            observers = self._observers(klass.name)
            for method in klass.methods.values():
                if method.name in observers:
                    follow(method, partial(self._guarded, observers[method.name]))

    def _guarded(self, observer: Observer, *facts: Any) -> None:
        """The program must get no error of ours. If one observer lacks room, the later ones miss its entry."""
        with suppress(RecursionError, MemoryError, KeyError), self._vm.stack.extended():
            observer(*facts)

    def _observers(self, class_name: str) -> dict[str, Observer]:
        if class_name == _SERVICE_LOADER:
            return {"<init>": self._made, "newLookupIterator": self._used, "loadProvider": self._from_module}
        if class_name == "java/util/ServiceLoader$LazyClassPathLookupIterator":
            return {"parse": self._parsed, "nextProviderClass": self._from_file, "hasNextService": self._examined}
        return {"get": self._instantiated} if class_name == "java/util/ServiceLoader$ProviderImpl" else {}

    def _made(self, _: None, thrown: Any, this: Any, *arguments: Any) -> None:
        is_of_layer = arguments[1] is not None and arguments[1].vm_class.name == "java/lang/ModuleLayer"
        mirror = arguments[2 if is_of_layer else 1]
        if mirror is None:
            return
        service, frames = mirror.vm_peer, visible_frames()
        entry = frame = None
        for frame in frames:
            if frame[0].method.owner.name != _SERVICE_LOADER:
                break
            entry = frame[0].method
        else:
            frame = None  # native code, or Python
        loader = self._vm.classes.loader_of(this.loader)
        key = service.name, service.loader.serial, frame and describe_frame(frame), loader.serial, this.layer and (
            id(this.layer), modules.layer_name(self._vm, this.layer)
        )  # fmt: skip
        if not (look_up := self.look_ups.get(key)):
            look_up = LookUp(service.java_name, location_of_source(service.source), _askers(frame, frames))
            if thrown:
                look_up.errors = _messages(thrown)
            else:
                look_up.is_by_context = bool(entry and entry.signature.startswith("load(Ljava/lang/Class;)"))
                self._note_scope(look_up, this)
            look_up = self.look_ups.setdefault(key, look_up)
        look_up.times += 1
        self._of_loaders[id(this)] = look_up

    def _note_scope(self, look_up: LookUp, this: Any) -> None:
        if this.layer:
            look_up.layer, searched = (
                modules.layer_name(self._vm, this.layer),
                modules.seen_by_layer(self._vm, this.layer),
            )
        else:
            loaders = with_ancestors(self._vm.classes.loader_of(this.loader))
            look_up.loaders, searched = list(map(Searcher, loaders)), modules.seen_by_loaders(loaders)
        for module in searched:
            look_up.modules[str(module.name)] = location = modules.place_of(module)
            for name in modules.provided_by(module).get(look_up.service, ()):
                look_up.provider(name, location, module.name)

    def _used(self, _: Any, __: Any, this: Any) -> None:
        self._of_loaders[id(this)].was_used = True

    def _from_module(self, factory: Any, thrown: Any, this: Any, declared: Any) -> None:
        module, look_up = declared.module.vm_peer, self._of_loaders[id(this)]
        provider = look_up.provider(text_of(declared.providerName), modules.place_of(module), module.name)
        if factory or thrown:
            self._settle(provider, factory, thrown)
        else:
            provider.advance(IGNORED, f"the module {module.name} does not read the module of this service")

    def _parsed(self, names: Any, thrown: Any, this: Any, url: Any) -> None:
        look_up = self._look_up_of(this)
        location = location_of(url_text(url)).removesuffix(SERVICES + look_up.service).rstrip("!/")
        look_up.files[location] = _messages(thrown)
        entry = names and names.next  # of a LinkedHashSet
        while entry:
            look_up.provider(text_of(entry.key), location)
            entry = entry.after

    def _from_file(self, mirror: Any, thrown: Any, this: Any) -> None:
        look_up = self._look_up_of(this)
        if not (mirror or thrown):
            look_up.has_read_all_files = True
            return
        if thrown and _messages(thrown) in look_up.files.values():
            return
        if not (entry := this.pending and this.pending.current) or (thrown and this.configs is None):
            look_up.errors = _messages(thrown)
            return
        provider = look_up.providers[None, text_of(entry.key)]
        if thrown:
            provider.advance(FAILED, *_messages(thrown))
        elif module := mirror.vm_peer.module.name:
            provider.advance(IGNORED, f"its class is in the module {module}, where only `provides` counts")
        else:
            self._in_hand[id(this)] = provider
            self._note_twin(provider, mirror.vm_peer, _outer(this).service.vm_peer)

    def _note_twin(self, provider: Provider, klass: JavaClass, service: JavaClass) -> None:
        """The library will say no more than "not a subtype"."""
        twins = [each for each in klass.supertypes if each.name == service.name]
        if twins and service not in twins:
            ours, theirs = (f"that of the loader {each.loader.description}" for each in (service, twins[0]))
            provider.advance(
                FAILED,
                f"not a subtype: there are two {service.java_name}",
                f"it implements {theirs}, and the look-up is for {ours}",
            )

    def _examined(self, _: Any, thrown: Any, this: Any) -> None:
        if provider := self._in_hand.pop(id(this), None):
            self._settle(provider, this.nextProvider, thrown or this.nextError)

    def _settle(self, provider: Provider, factory: Any, thrown: Any) -> None:
        if thrown:
            provider.advance(FAILED, *_messages(thrown))
        elif factory:
            provider.advance(LOADED)
            self._of_factories[id(factory)] = provider

    def _instantiated(self, instance: Any, thrown: Any, this: Any) -> None:
        self._of_factories[id(this)].advance(FAILED if thrown else INSTANTIATED, *_messages(thrown))

    def _look_up_of(self, iterator: Any) -> LookUp:
        return self._of_loaders[id(_outer(iterator))]


def _outer(inner: Any) -> Any:
    return getattr(inner, inner.vm_class.field("this$0").slot)


def _askers(caller: JavaFrame | None, outer: Iterator[JavaFrame]) -> list[Asker]:
    if caller is None:
        return []
    source = caller[0].method.owner.source
    others = (each for each in outer if not is_of_the_library(owner := each[0].method.owner) and owner.source != source)
    return [_asker(each) for each in (caller, *islice(others, 1))]


def _asker(frame: JavaFrame) -> Asker:
    klass = frame[0].method.owner
    texts = (each[1] for each in klass.pool.file.pool if each[0] == STRING)
    probes = [each.removesuffix(".class").lstrip("/") for each in texts if each.endswith(".class")]
    return Asker(
        describe_frame(frame), location_of_source(klass.source), klass.package, is_of_the_library(klass), probes
    )


def _messages(throwable: Any) -> list[str]:
    causes = with_causes(throwable)[:_MOST_CAUSES] if throwable else []
    return ["caused by " * bool(depth) + message_of(each) for depth, each in enumerate(causes)]
