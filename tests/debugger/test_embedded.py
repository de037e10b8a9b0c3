"""A debugger never takes away Python's control of a VM that it has suspended."""

from pathlib import Path
from textwrap import dedent

from support.debugging import RUNNING, SUSPENDED, agent
from support.fixtures import classes_of
from support.scripts import run_script

START = f"""
import os, re, signal, sys, threading
from queue import SimpleQueue
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from support import jdwp_client as jdwp

signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts with it ignored

class Ports(SimpleQueue):
    def write(self, text):
        self.put(int(re.search(r"address: (\\d+)", text)[1]))

def create(option):
    ports = Ports()
    return pyjava.VM({str(classes_of("debugger/Till"))!r}, options=[option], stdout=ports), ports

def stopping_in_price():
    vm, ports = create({agent(RUNNING)!r})
    till = vm.load_class("Till")
    till.price("", 0)
    client = jdwp.Client(jdwp.connect(ports.get()))
    client.break_at("Till", "price", 11)
    return vm, till, client

def meanwhile(*steps):
    threading.Thread(target=lambda: [step() for step in steps]).start()

SUSPENDED = {agent(SUSPENDED)!r}
"""


def run(folder, source):
    return run_script(folder, START + dedent(source))


def test_ctrl_c_and_a_time_limit_end_a_call_at_a_breakpoint(tmp_path):
    source = """
        vm, till, client = stopping_in_price()
        meanwhile(lambda: client.await_event(jdwp.BREAKPOINT), lambda: os.kill(os.getpid(), signal.SIGINT))
        try:
            till.price("tea", 2)
        except KeyboardInterrupt:
            print("interrupted")
        try:
            with vm.time_limit(0.05):  # the VM is still suspended
                till.price("tea", 2)
        except pyjava.TimeLimitExceeded:
            print("expired")
        client.ask(jdwp.DISPOSE)
        print(till.price("tea", 2))
    """
    assert run(tmp_path, source) == "interrupted\nexpired\n60\n"


def test_a_vm_that_waits_for_its_debugger_can_be_stopped(tmp_path):
    source = """
        vm, ports = create(SUSPENDED)
        meanwhile(ports.get, lambda: os.kill(os.getpid(), signal.SIGINT))
        try:
            vm.start()
        except KeyboardInterrupt:
            print("interrupted", vm.is_closed)
        vm, ports = create(SUSPENDED)
        meanwhile(ports.get, vm.close)
        print(vm.run_main("Missing"), vm.is_closed)  # it never comes to look for the class
    """
    assert run(tmp_path, source) == "interrupted True\n0 True\n"


def test_a_forked_child_runs_free_and_leaves_the_debugger_to_its_parent(tmp_path):
    source = """
        vm, till, client = stopping_in_price()
        if not os.fork():
            os._exit(till.price("tea", 2))
        print(os.waitstatus_to_exitcode(os.wait()[1]))
        set_count = lambda: client.write_int(client.await_event(jdwp.BREAKPOINT)[0], 1, 7)
        meanwhile(set_count, lambda: client.ask(jdwp.RESUME))
        print(till.price("tea", 2))
    """
    assert run(tmp_path, source) == "60\n210\n"
