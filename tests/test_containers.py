"""A container's limits, read from folders laid out as the kernel's are, and the heap's sizes that follow from them."""

import re

import pytest
from support.launch import RELEASE

from pyjava import VM
from pyjava.launcher.vm_arguments import parse_vm_arguments
from pyjava.vm.host import cgroups
from pyjava.vm.host.memory_use import physical_memory
from pyjava.vm.memory.sizing import heap_sizes

MB = 1 << 20
V2 = "30 1 0:26 {root} @/{point} {mode},nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate"
V1 = "31 1 0:27 {root} @/{point} {mode} - cgroup cgroup rw,{point}"
V1_UNLIMITED = 9223372036854771712


def mount(form, point="unified", root="/", mode="rw"):
    return form.format(point=point, root=root, mode=mode)


# /proc/self/cgroup, mounts, files, and then the memory limit and the quota.
LAYOUTS = {
    "version 2, in its own namespace": (
        ["0::/"],
        [mount(V2)],
        {"unified/memory.max": 300 * MB, "unified/cpu.max": "150000 100000"},
        (300 * MB, 2),
    ),
    "version 2, no limits": (
        ["0::/a"],
        [mount(V2)],
        {"unified/a/memory.max": "max", "unified/a/cpu.max": "max 100000"},
        (None, None),
    ),
    "version 2, the least of nested groups": (
        ["0::/a.slice/b:c/d"],
        [mount(V2)],
        {
            "unified/a.slice/memory.max": 200 * MB,
            "unified/a.slice/cpu.max": "800000 100000",
            "unified/a.slice/b:c/memory.max": "max",
            "unified/a.slice/b:c/d/memory.max": 400 * MB,
            "unified/a.slice/b:c/d/cpu.max": "30000 10000",
            "unified/other/memory.max": MB,
        },
        (200 * MB, 3),
    ),
    "version 2, a space in the mount's name": (
        ["0::/"],
        [mount(V2, r"my\040groups")],
        {"my groups/memory.max": MB},
        (MB, None),
    ),
    "version 2, moved out of its namespace": (["0::/../a"], [mount(V2)], {"a/memory.max": MB}, (None, None)),
    "version 1 beside version 2": (
        ["5:cpuset:/x", "4:memory:/a/b", "3:cpu,cpuacct:/c", "1:name=systemd:/x", "0::/x"],
        [mount(V1, "cpuset"), mount(V1, "memory"), mount(V1, "cpu,cpuacct"), mount(V2)],
        {
            "memory/memory.limit_in_bytes": V1_UNLIMITED,
            "memory/a/b/memory.limit_in_bytes": 500 * MB,
            "cpu,cpuacct/cpu.cfs_quota_us": -1,
            "cpu,cpuacct/cpu.cfs_period_us": 100000,
            "cpu,cpuacct/c/cpu.cfs_quota_us": 1000,
            "cpu,cpuacct/c/cpu.cfs_period_us": 100000,
            "unified/x/memory.max": MB,
        },
        (500 * MB, 1),
    ),
    "version 1, with a container's group mounted as the root": (
        ["4:memory:/docker/1f/inner"],
        [mount(V1, "memory", "/docker/1f")],
        {"memory/memory.limit_in_bytes": 9 * MB, "memory/inner/memory.limit_in_bytes": 7 * MB},
        (7 * MB, None),
    ),
    "version 1, limited by a group that is not mounted": (
        ["4:memory:/task/1f"],
        [mount(V1, "memory", "/task/1f")],
        {
            "memory/memory.limit_in_bytes": V1_UNLIMITED,
            "memory/memory.stat": f"cache 0\nhierarchical_memory_limit {8 * MB}\ntotal_cache 0",
        },
        (8 * MB, None),
    ),
    "nothing mounted": (["0::/a"], [], {}, (None, None)),
}


@pytest.fixture
def lay_out(tmp_path, monkeypatch):
    def write(groups, mounts, files):
        table = "\n".join(["22 1 8:1 / / rw - ext4 /dev/sda1 rw", *mounts]).replace("@", str(tmp_path))
        for name, content in {"cgroup": "\n".join(groups), "mountinfo": table, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")

    monkeypatch.setattr(cgroups, "OWN_PROCESS", bytes(tmp_path))
    return write


@pytest.mark.parametrize("name", LAYOUTS)
def test_limits(lay_out, name):
    *layout, expected = LAYOUTS[name]
    lay_out(*layout)
    container = cgroups.Container(is_supported=True)
    assert (container.memory_limit(), container.processor_quota()) == expected


@pytest.mark.parametrize(("outer", "expected"), [(2048, 2048), ("max", None)])
def test_the_limit_on_tasks(lay_out, outer, expected):
    lay_out(["0::/a/b"], [mount(V2)], {"unified/a/pids.max": outer, "unified/a/b/pids.max": "max"})
    assert cgroups.Container(is_supported=True).task_limit() == expected


@pytest.mark.parametrize(
    ("options", "processors", "heap"),
    [
        ([], 3, 200 * MB),
        (["-XX:ActiveProcessorCount=5", "-XX:MaxRAM=2g"], 5, 512 * MB),
        (["-XX:-UseContainerSupport"], 8, 0),
    ],
)
def test_a_vm_keeps_to_its_container(lay_out, monkeypatch, options, processors, heap):
    lay_out(["0::/a"], [mount(V2)], {"unified/a/memory.max": 800 * MB, "unified/a/cpu.max": "250000 100000"})
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(8)))
    with VM(options=options) as vm:
        runtime = vm.load_class("java.lang.Runtime").getRuntime()
        assert runtime.availableProcessors() == processors
        assert runtime.maxMemory() == pytest.approx(heap or physical_memory() / 4, abs=0 if heap else 2 * MB)


@pytest.mark.parametrize(
    "flags",
    [
        "MaxRAM=1g",
        "MaxRAM=300m",
        "MaxRAM=100m",
        "MaxRAM=100m MinRAMPercentage=20",
        "MaxRAM=1g MaxRAMPercentage=5",
        "MaxRAM=3g MaxRAMPercentage=62.5 InitialRAMPercentage=10",
        "MaxRAM=1g InitialRAMPercentage=50",
        "MaxRAM=1g MaxHeapSize=64m",
        pytest.param("MaxRAM=1g MaxRAMFraction=2", marks=pytest.mark.skipif(RELEASE > 21, reason="HotSpot dropped it")),
    ],
)
def test_the_heap_is_sized_as_in_hotspot(hotspot, flags):
    arguments = [f"-XX:{flag}" for flag in flags.split()]
    report = hotspot(*arguments, "-XX:+UseSerialGC", "-XX:+PrintFlagsFinal", "-version").stdout
    expected = [int(re.search(rf" {name} += (\d+)", report)[1]) for name in ("InitialHeapSize", "MaxHeapSize")]
    assert list(heap_sizes(parse_vm_arguments(arguments, {}).options, available=16 << 30)) == expected


@pytest.mark.parametrize("flag", ["MaxRAM=-1", "MaxRAM=lots", "MaxRAMFraction=0"])
def test_a_bad_size_is_refused(pyjava, flag):
    assert pyjava(f"-XX:{flag}", "-version").stderr.startswith(f"Improperly specified VM option '{flag}'")
