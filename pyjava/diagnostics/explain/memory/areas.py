"""The run-time data areas (JVMS 2.5) as they are now, against their limits. Reading them collects nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.memory.instances import instance_layout
from pyjava.diagnostics.explain.memory.stacks import thread_areas
from pyjava.diagnostics.explain.memory.text import draw
from pyjava.diagnostics.explain.occasions import REQUEST, Occasion, OnOccasions
from pyjava.vm.host.collector import include_start_up
from pyjava.vm.host.memory_use import PAGE_SIZE, process_pages
from pyjava.vm.memory.census import heap_size, size_of

if TYPE_CHECKING:
    from pyjava.diagnostics.explain.names import Names
    from pyjava.diagnostics.explain.output import Answer, Output
    from pyjava.vm.machine import Machine


class Areas(OnOccasions):
    def __init__(self, vm: Machine, names: Names, output: Output) -> None:
        super().__init__(vm)
        self.names = names
        self.output = output

    def report(self) -> None:
        self.answer(REQUEST)

    def answer(self, occasion: Occasion) -> None:
        vm = self.vm
        with vm.stack.extended():
            named = [each for each in vm.classes.loaded() if self.names and self.names.match(each.java_name)]
            named.sort(key=lambda each: (each.name, each.loader.serial))
            answer = occasion.as_json() | {
                "process": {"resident_bytes": process_pages()[1] * PAGE_SIZE, "limit_bytes": vm.memory.ceiling},
                "areas": [area(vm) for area in _AREAS],
                "threads": thread_areas(vm),
                "names": self.names.text,
                "layouts": [instance_layout(each) for each in named if not each.is_interface],
            }
        self.output.write("memory", answer, draw)


def _area(
    name: str, section: str | None, used: int | None, limit: int | None, option: str | None, **more: Any
) -> Answer:
    return {"area": name, "section": section, "used_bytes": used, "limit_bytes": limit, "option": option, **more}


def _heap(vm: Machine) -> Answer:
    include_start_up()
    try:
        with vm.memory.lock:  # so that no collection finds its garbage in the census's hands
            used = heap_size(vm)
    except MemoryError:
        used = None
    basis = "counted now, with uncollected garbage, at the sizes that HotSpot gives objects"
    if used is None:
        basis = "no memory was left to count it"
    elif used > vm.memory.limit:
        basis += "; here it can pass its limit until the next check"
    return _area("heap", "2.5.3", used, vm.memory.limit, "-Xmx", basis=basis, collections=vm.memory.collections)


def _method_area(vm: Machine) -> Answer:
    space, classes = vm.memory.metaspace, vm.classes.loaded()
    return _area(
        "method area",
        "2.5.4",
        space.used,
        space.limit,
        "-XX:MaxMetaspaceSize",
        basis="modelled on HotSpot's metaspace, from each class's methods and run-time constant pool (2.5.5)",
        classes=len(classes),
        loaders=len({each.loader for each in classes}),
        unloaded_classes=space.unloaded_count,
    )


def _interned_strings(vm: Machine) -> Answer:
    strings = list(vm.strings.interned.values())
    used = sum(map(size_of, strings)) + sum(map(size_of, {each.value for each in strings}))
    basis = "counted now; they are in the heap, and have no limit of their own"
    return _area("interned strings", "5.1", used, None, None, basis=basis, strings=len(strings))


def _direct_memory(vm: Machine) -> Answer:
    def static(class_name: str, name: str) -> Any:
        klass = vm.classes.boot_loader.classes.get(class_name)
        return klass and klass.field(name).value

    capacity, count = static("java/nio/Bits", "TOTAL_CAPACITY"), static("java/nio/Bits", "COUNT")
    return _area(
        "direct memory",
        None,
        capacity.value if capacity else 0,
        static("jdk/internal/misc/VM", "directMemory"),
        "-XX:MaxDirectMemorySize",
        basis="the class library's own count for that limit, without mapped files or Unsafe's memory",
        buffers=count.value if count else 0,
    )


def _native_memory(vm: Machine) -> Answer:
    sizes = list(vm.heap.native.blocks.values())
    basis = "all from Unsafe.allocateMemory, which supplies direct buffers, arenas and the pools of some libraries"
    return _area("native memory", None, sum(sizes), None, None, basis=basis, blocks=len(sizes))


_AREAS = (_heap, _method_area, _interned_strings, _direct_memory, _native_memory)
