"""What the VM assumes of CPython holds on this build, and another build is refused."""

import builtins
import dis
import re
import sys
import tomllib

import pytest
from boundaries import imports_at_run_time, internals_used, source_files, undeclared_atomics
from support.launch import ROOT, launch
from support.scripts import run_script

import pyjava
from pyjava.vm.host import atomics, build

OTHER_BUILDS = {
    "free-threaded": ("abiflags", "t"),
    "cpython 3.16": ("version_info", (3, 16, 0, "final", 0)),
}


@pytest.mark.parametrize("cause", OTHER_BUILDS)
def test_the_launcher_refuses_an_unknown_build_in_one_line(tmp_path, cause):
    name, value = OTHER_BUILDS[cause]
    script = f"import sys; from pyjava.launcher.main import main; sys.{name} = {value!r}; main()"
    stdout, stderr, status = launch([sys.executable, "-c", script], "-version", cwd=tmp_path)
    assert (stdout, status) == ("", 1)
    assert re.fullmatch(f"Error: pyjava .*{cause}.*\n", stderr)


@pytest.mark.parametrize("cause", OTHER_BUILDS)
def test_the_api_refuses_an_unknown_build(monkeypatch, cause):
    create = pyjava.VM
    with pytest.raises(pyjava.StartError, match=cause), monkeypatch.context() as patch:
        patch.setattr(sys, *OTHER_BUILDS[cause])
        create()


def test_importing_the_api_does_not_look_for_a_lock_that_the_build_may_lack(tmp_path):
    script = """
        from pyjava.vm.host.interpreter_lock import lock_address
        create = pyjava.VM
        print(lock_address.cache_info().currsize)
        with create() as vm:
            vm.load_class("java.lang.Object")
            print(lock_address.cache_info().currsize)
    """
    assert run_script(tmp_path, script).split() == ["0", "1"]


def test_pip_accepts_just_the_known_versions():
    required = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    assert required == f">=3.{build.OLDEST[1]},<3.{build.NEWEST[1] + 1}"


class OwnBuiltins(dict):
    """As sandboxes and notebooks give to the code that they run."""


def test_a_caller_with_builtins_of_its_own_is_no_java_frame():
    with pyjava.VM() as vm:
        caller = {"__builtins__": OwnBuiltins(vars(builtins)), "Integer": vm.load_class("java.lang.Integer")}
        with pytest.raises(pyjava.JException, match='For input string: "x"') as thrown:
            exec("Integer.parseInt('x')", caller)
    assert thrown.value.java_stack[-1].startswith("java.lang.Integer.parseInt(")


@pytest.mark.parametrize(
    "exchange", [atomics.exchange_reference["next"], atomics.exchange_number["count"], atomics.exchange_element]
)
def test_no_thread_can_run_in_the_middle_of_an_exchange(exchange):
    first, *names = [each.opname for each in dis.get_instructions(exchange)]
    assert first == "RESUME"
    assert [name for name in names if re.search("CALL|BACKWARD|RESUME", name)] == []


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("sys._getframe().f_back", ["_getframe", "f_back"]),
        ("from ctypes import pythonapi", ["pythonapi"]),
        ("code.replace(co_names=())", ["co_names"]),
        ("getattr(frame, 'f_locals')", ["f_locals"]),
        ("'A comment on f_back.'; ctypes.CDLL(None); status.f_blocks", []),
    ],
)
def test_the_lint_check_finds_internals(source, names):
    assert sorted(name for _, name in internals_used(source)) == names


def test_the_lint_check_finds_an_atomic_step_in_a_plain_function():
    function = "def swap(cell):\n    cell.a, cell.b = cell.b, cell.a  # Atomic\n"
    assert list(undeclared_atomics(function)) == [(1, "swap")]
    assert list(undeclared_atomics("@atomic\n" + function)) == []


def test_the_lint_check_reads_the_linked_folders_too():
    expected = {"pyjava/api/vm.py", "pyjava/launcher/main.py", "pyjava/vm/classes/derivation.py"}
    assert expected <= set(map(str, source_files()))


def test_the_lint_check_tells_imports_for_types_from_others():
    found = imports_at_run_time(["pyjava.vm.heap.* -> pyjava.vm.machine", "pyjava.vm.machine -> pyjava.vm.heap.*"])
    assert list(found) == ["pyjava.vm.machine may import pyjava.vm.heap.heap only under TYPE_CHECKING"]


@pytest.mark.parametrize(("makes_cycles", "is_skipping"), [(True, False), (False, True)])
def test_young_collections_are_rare_only_while_they_find_nothing(tmp_path, makes_cycles, is_skipping):
    script = f"""
        import gc, weakref
        from pyjava.vm.host.collector import instances_of, run_collector, take_over_collector
        class Node:
            pass
        take_over_collector()
        frozen, kept = gc.get_freeze_count(), []
        for number in range(500_000):
            node = Node()
            node.next = node
            if not {makes_cycles}:
                kept.append(node)
        print(gc.get_freeze_count() > frozen, gc.get_threshold()[0] >= 100_000)
        print(len(instances_of({{Node}})) >= len(kept))
        witness = weakref.ref(kept[250_000] if kept else node)
        del kept, node
        run_collector()
        print(witness() is None)
    """
    assert run_script(tmp_path, script).split() == [str(is_skipping), str(is_skipping), "True", "True"]


def test_a_look_at_the_caller_leaves_no_cycle_of_frames(tmp_path):
    script = """
        import gc, types, pyjava
        with pyjava.VM() as vm:
            walker = vm.load_class("java.lang.StackWalker").getInstance()  # whose buffer is made by reflection
            walker.forEach(id)
            gc.collect()
            gc.disable()
            for _ in range(100):
                walker.forEach(id)
            print(sum(isinstance(each, types.FrameType) for each in gc.get_objects()) < 100)
    """
    assert run_script(tmp_path, script).split() == ["True"]


@pytest.mark.skipif(sys.version_info < (3, 14), reason="older frames keep no overwritten values")
def test_overwritten_values_are_released_once_whatever_a_frame_holds_in_its_unused_part(tmp_path):
    script = """
        import gc, sys, types
        from pyjava.vm.host.raw_memory import POINTERS
        from pyjava.vm.host.variables import clear_variables

        def run(held):
            frame = sys._getframe()
            frame.f_locals["held"] = None
            [kept] = [each for each in gc.get_referents(frame) if type(each) is tuple]
            POINTERS[(id(frame) + types.FrameType.__basicsize__) // 8 - 1] = id(kept)  # as an earlier object may leave
            spare, before = [kept] * 5, sys.getrefcount(kept)
            clear_variables(frame, [])
            print(before - sys.getrefcount(kept), len(spare))

        run(object())
    """
    assert run_script(tmp_path, script).split() == ["1", "5"]


def test_a_callee_keeps_its_argument_when_the_callers_variable_is_replaced_and_then_cleared(tmp_path):
    script = """
        import sys, weakref
        from pyjava.vm.host.variables import clear_variables, replace_variable, variables_of

        def callee(argument):
            alive, frame = weakref.ref(argument), sys._getframe(1)
            replace_variable(frame, "held", 7)
            print(variables_of(frame))
            clear_variables(frame, ["held"])
            print(alive() is not None)
            return alive

        def caller():
            held = set()
            return callee(held)

        print(caller()())
    """
    assert run_script(tmp_path, script) == "{'held': 7}\nTrue\nNone\n"
