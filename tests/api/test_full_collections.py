"""Python's collector does not search a large Java heap over and over, neither during a call nor at the end."""

from support.fixtures import classes_of
from support.scripts import run_script

GROWTH = """
        import gc
        def full_collections(work):
            before = gc.get_stats()[2]["collections"]
            kept = work()
            return gc.get_stats()[2]["collections"] - before
        vm = pyjava.VM(options=["-Xint"])
        LinkedList, copies = vm.load_class("java.util.LinkedList"), vm.load_class("java.util.Collections").nCopies
        LinkedList(copies(1, "x"))
        gc.set_threshold(700, 10, 10)
        gc.collect()
        def in_java():
            return full_collections(lambda: LinkedList(copies(300_000, "x")))
        def in_python():
            return full_collections(lambda: [[] for _ in range(300_000)])
"""


def test_a_call_postpones_python_s_full_collections_only_while_it_runs(tmp_path):
    assert run_script(tmp_path, GROWTH + "        print(in_java(), in_python() > 0)").split() == ["0", "True"]


def test_what_the_program_has_frozen_stays_frozen(tmp_path):
    script = """
        gc.freeze()
        frozen = gc.get_freeze_count()
        in_java()
        print(0.9 * frozen < gc.get_freeze_count() <= frozen)
    """
    assert run_script(tmp_path, GROWTH + script).split() == ["True"]


def test_a_callback_s_old_cycles_are_still_collected(tmp_path):
    """No Java code allocates meanwhile, so the VM's own collection cannot start."""
    script = """
        def make_garbage():
            for _ in range(500):
                cycle = [[] for _ in range(10_000)]
                cycle.append(cycle)
                if gc.get_stats()[2]["collections"] > before:
                    return True
            return False
        before = gc.get_stats()[2]["collections"]
        print(vm.load_class("java.util.Optional").empty().orElseGet(make_garbage))
    """
    assert run_script(tmp_path, GROWTH.replace('"-Xint"', '"-Xint", "-Xmx32m"') + script).split() == ["True"]


def test_closing_frees_what_static_fields_hold_without_a_collection(tmp_path):
    script = f"""
        import gc, sys
        with pyjava.VM({str(classes_of("tiers/BusyInitialisers"))!r}, options=["-Xint"]) as vm:
            field = vm.load_class("BusyInitialisers").class_.getDeclaredField("rivals")
            field.setAccessible(True)
            field.get(None).addAll([str(number) for number in range(20_000)])
            gc.disable()
            blocks = sys.getallocatedblocks()
        print(blocks - sys.getallocatedblocks() > 40_000)
    """
    assert run_script(tmp_path, script).split() == ["True"]
