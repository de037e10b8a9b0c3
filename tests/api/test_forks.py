"""A child can use the VM, whatever the parent's other threads were doing at the fork."""

import pytest
from test_lives import run_script

PRELUDE = """
import faulthandler, gc, os, sys, threading, time
vm = pyjava.VM(SAMPLE)
has_begun = threading.Event()

def linger(*_):
    has_begun.set()
    time.sleep(0.5)

def fork_during(work, in_child=lambda: None):
    threading.Thread(target=work, daemon=True).start()
    has_begun.wait()
    if not (child := os.fork()):
        faulthandler.dump_traceback_later(300, exit=True)
        in_child()
        vm.load_class("java.lang.System").gc()
        print(vm.load_class("Sample").sumOfSquares(4), flush=True)
        vm.close()
        os._exit(0)
    print(os.waitpid(child, 0)[1], flush=True)
    os._exit(0)
"""
SITUATIONS = {
    "starting": """
from pyjava.api import life
start_vm = life.start_vm
life.start_vm = lambda machine: (linger(), start_vm(machine))
fork_during(vm.start)
""",
    "importing": """
vm.start()
class Lingering:
    def find_spec(self, name, *_):
        if name == "pyjava.vm.memory.census":  # which a collection needs
            from importlib.machinery import PathFinder
            spec = PathFinder.find_spec(name, *_)
            execute = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (has_begun.is_set() or linger(), execute(module))
            return spec
assert "pyjava.vm.memory.census" not in sys.modules
sys.meta_path.insert(0, Lingering())
fork_during(lambda: __import__("pyjava.vm.memory.census"))
""",
    "collecting": """
vm.start()
gc.callbacks.append(lambda *_: threading.current_thread().name == "collector" and linger())
def collect():
    threading.current_thread().name = "collector"
    gc.collect()
fork_during(collect)
""",
    "sampling": """
from pyjava.vm.tier2.policy.sampler import Sampler
def credit_slowly(self, *_):
    if is_spinning.is_set() and not has_begun.is_set():
        linger()
    with self.vm.classes.lock:  # as looking for baseline code does
        return []
is_spinning, Sampler._credit_method = threading.Event(), credit_slowly
fork_during(lambda: vm.load_class("Sample").spin(is_spinning.set))
""",
    "compiling": """
from pyjava.vm.tier2.runtime import backend, loading
emit = backend._emit
backend._emit = lambda *arguments: (has_begun.is_set() or linger(), emit(*arguments))[1]
loading.for_this_processor = lambda _, text, effort: loading.compile_module(text, effort, False)  # never from the cache
fork_during(lambda: vm.load_class("Sample").spin(lambda: None))
""",
    # A new thread of the child gets the lost one's stack, where the runtime had a record.
    "in machine code": """
vm = pyjava.VM(SAMPLE, options=["-Xcomp"])
sample, runtime = vm.load_class("Sample"), vm._machine.execution.compiler.runtime
def wait_under_machine_code():
    lost.append(threading.get_ident())
    assert runtime.innermost_sites(lost[0])
    has_begun.set()
    threading.Event().wait()
def has_no_record():
    assert not runtime.innermost_sites(lost[0])
lost, empty = [], vm.load_class("java.util.Optional").empty()
empty.orElseGet(lambda: None)
fork_during(lambda: empty.orElseGet(wait_under_machine_code), has_no_record)
""",
}
SLOW = ("compiling", "in machine code")


@pytest.mark.parametrize("name", [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in SITUATIONS])
def test_a_fork_while_another_thread_is(tmp_path, name):
    assert run_script(tmp_path, PRELUDE + SITUATIONS[name]) == "14\n0\n"
