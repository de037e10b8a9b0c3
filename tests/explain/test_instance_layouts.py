"""The layout that `--explain=memory` gives for HotSpot, against HotSpot's own offsets and sizes."""

import random
import sys

import pytest
from support.class_writer import OBJECT, PUBLIC, ClassWriter
from support.fixtures import classes_of

from pyjava import VM
from pyjava.api.gate import Gate
from pyjava.diagnostics.explain.memory.instances import instance_layout
from pyjava.vm.classes.loading import load_class

OFFSETS = classes_of("explain/Offsets")
DESCRIPTORS = [*"ZBCSIFJD", "Ljava/lang/Object;", "[I"]
# With fields that HotSpot adds, and with @Contended.
PARENTS = [OBJECT, OBJECT, "java/lang/Thread", "java/lang/ClassLoader", "java/util/concurrent/ForkJoinPool"]


def assert_as_on_hotspot(hotspot, classes, is_measured, class_path):
    lines, expected = [], {}
    for klass in classes:
        layout = instance_layout(klass)["hotspot"]
        if layout["is_certain"]:
            own = [
                each for each in layout["parts"] if each["kind"] == "field" and each["declared_in"] == klass.java_name
            ]
            lines.append(
                " ".join(["size" if is_measured(klass) else "-", klass.java_name, *(each["name"] for each in own)])
            )
            expected[klass.java_name] = [layout["bytes"], *(each["offset"] for each in own)]
            assert sum(each["bytes"] for each in layout["parts"]) == layout["bytes"], klass
    options = ["-Xint", "-Xmx256m", "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED"]
    outcome = hotspot(*options, "-cp", f"{OFFSETS}:{class_path}", "Offsets", stdin="\n".join(lines).encode())
    rows = dict(zip(expected, ([*map(int, line.split())] for line in outcome.stdout.splitlines()), strict=True))
    wrong = {
        name: (row, expected[name])
        for name, row in rows.items()
        if [row[0] or expected[name][0], *row[1:]] != expected[name]
    }
    assert not wrong
    return sum(row[0] > 0 for row in rows.values())


def test_random_hierarchies(hotspot, tmp_path):
    chance, names = random.Random(1), []
    for number in range(150):
        writer = ClassWriter(f"Shape{number}", chance.choice(names[-3:] if number % 6 else PARENTS))
        for field in range(chance.randint(0, 5)):
            writer.add_field(PUBLIC, f"field{field}", chance.choice(DESCRIPTORS))
        (tmp_path / f"Shape{number}.class").write_bytes(bytes(writer))
        names.append(f"Shape{number}")
    with VM(tmp_path) as vm:
        for name in names:
            vm.load_class(name)
        classes = [each for each in vm.explain._started().classes.loaded() if each.name in names]
        assert assert_as_on_hotspot(hotspot, classes, lambda _: True, tmp_path) == len(names)
        for klass in (each for each in classes if not hasattr(each.python_type, "__del__")):
            assert 0 <= instance_layout(klass)["here"]["bytes"] - sys.getsizeof(klass.python_type()) < 16


@pytest.mark.slow
def test_all_of_the_base_module(hotspot):
    def is_measured(klass):  # which initialises it
        return klass.name.startswith(("java/lang/", "java/util/")) and not klass.is_abstract

    with VM() as vm:
        machine = vm.explain._started()
        names = [each for each in machine.home.image.class_names("java.base") if each != "module-info"]
        classes = machine.state(Gate).run(lambda: [load_class(machine.classes.boot_loader, each) for each in names])
        assert (
            assert_as_on_hotspot(hotspot, [each for each in classes if not each.is_interface], is_measured, ".") > 1000
        )
