import gc
import os
from functools import partial

import pytest
from support.launch import HOTSPOT, PYJAVA, ROOT, launch
from support.machine_code import CountingLauncher

# One cache for all tests and workers, apart from the user's, so that only the first start is a cold one.
os.environ.setdefault("PYJAVA_CACHE", str(ROOT / ".pyjava_cache"))
# A failure of tier 2 would otherwise only make a test slower. A test of such failures sets this to "".
os.environ["PYJAVA_STRICT"] = "1"
# Which tier runs a test must not depend on the tests before it. Those of baseline code have caches of their own.
os.environ["PYJAVA_AUTO_COMPILE"] = "0"


@pytest.fixture
def pyjava(tmp_path):
    """pyjava(*args, env=, stdin=) runs the command in tmp_path and returns its Outcome."""
    return partial(launch, PYJAVA, cwd=tmp_path)


@pytest.fixture
def hotspot(tmp_path):
    """The same for the `java` of the class library under test."""
    return partial(launch, HOTSPOT, cwd=tmp_path)


@pytest.fixture
def counting(tmp_path_factory):
    """A launcher that tells what has run as machine code."""
    return CountingLauncher(tmp_path_factory.mktemp("counts"))


@pytest.fixture
def same_as_java(pyjava, hotspot):
    """Runs both, asserts equal outcomes and returns pyjava's. `view` drops from both what is the VM's own business."""

    def compare(*args, view=str, **how):
        expected, actual = hotspot(*args, **how), pyjava(*args, **how)
        assert view(str(actual)) == view(str(expected))
        return actual

    return compare


@pytest.fixture
def without_collector():
    """Python frees no reference cycle by itself during the test."""
    gc.disable()
    yield
    gc.enable()
