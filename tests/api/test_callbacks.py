"""Java calling Python: interfaces, hooks and events."""

import hashlib

import pytest
from support.scripts import run_script

import pyjava


@pyjava.implements("Sample.Greeter")
class Polite:
    def greet(self, name):
        return f"dear {name};"

    def count(self):
        return 2


def test_a_function_is_a_functional_interface(vm):
    words = vm.load_class("java.util.ArrayList")(["ccc", "a", "bb"])
    words.sort(vm.implement(lambda one, other: len(one) - len(other), "java.util.Comparator").reversed())
    assert list(words) == ["ccc", "bb", "a"]


def test_an_object_implements_interfaces_and_comes_back_as_itself(vm, sample):
    polite = Polite()
    assert sample.greetTwice(polite) == "dear x;dear x;2"
    listeners = vm.load_class("java.util.HashSet")([polite])
    assert next(iter(listeners)) is polite
    assert listeners.remove(polite)
    with pytest.raises(TypeError, match="lacks the method greet"):
        vm.implement(object(), sample.Greeter)


def test_java_threads_call_python_which_calls_java(vm, sample):
    pool = vm.load_class("java.util.concurrent.Executors").newFixedThreadPool(2)
    futures = [
        pool.submit(vm.implement(lambda n=n: sample.square(n), "java.util.concurrent.Callable")) for n in range(4)
    ]
    assert [each.get() for each in futures] == [0, 1, 4, 9]
    pool.shutdown()


def test_a_python_exception_passes_through_java_intact(vm, sample):
    error = ValueError("mine")

    def fail():
        raise error

    assert sample.describeFailure(fail) == "java.lang.RuntimeException: ValueError: mine"
    with pytest.raises(ValueError, match="mine") as caught:
        vm.load_class("java.util.Optional").empty().orElseGet(fail)
    assert caught.value is error
    with pytest.raises(pyjava.JException) as wrapped:
        vm.load_class("java.util.concurrent.CompletableFuture").runAsync(fail).get()
    assert wrapped.value.__cause__ is error


def test_python_throws_a_java_exception(vm, sample):
    def fail():
        raise vm.load_class("java.lang.IllegalStateException")("from Python")

    assert sample.describeFailure(fail) == "java.lang.IllegalStateException: from Python"


def test_endless_mutual_recursion_is_an_error(vm):
    nothing = vm.load_class("java.util.Optional").empty()

    def again():
        return nothing.orElseGet(again)

    with pytest.raises((RecursionError, vm.load_class("java.lang.StackOverflowError"))):
        again()
    assert nothing.orElseGet(lambda: 1) == 1


@pytest.mark.parametrize("hook", ["sys.__unraisablehook__", "lambda error: errors.append(error)"])
def test_a_collection_near_the_limit_of_the_stack_reports_nothing(tmp_path, hook):
    source = f"""
        import gc, sys
        def need_a_frame():  # with none left, Python cannot call the VM at all
            pass
        def allocate_at_each_depth(depth):
            need_a_frame()
            kept = [[[depth], [depth]], [[depth], [depth]]]
            for _ in kept:  # from 3.12 on, Python collects at a loop's turn
                pass
            allocate_at_each_depth(depth + 1)
        with pyjava.VM() as vm:
            vm.load_class("java.lang.Math").abs(1)
            errors, sys.unraisablehook, before = [], {hook}, gc.get_stats()[0]["collections"]
            gc.set_threshold(1, 1 << 30)
            try:
                allocate_at_each_depth(0)
            except RecursionError:
                print(errors, gc.get_stats()[0]["collections"] - before > 500)
    """
    assert run_script(tmp_path, source) == "[] True\n"


@pytest.mark.parametrize("options", [["-Xint"], ["-Xcomp", "-XX:-TieredCompilation"]])
def test_hooks_reach_code_that_has_run_and_come_off_in_any_order(new_vm, options):
    vm = new_vm(options=options)
    sample = vm.load_class("Sample")
    assert sample.sumOfSquares(4) == 14
    inner = vm.wrap(sample, "square", lambda original, value: original(value) + 1)
    with vm.wrap(sample, "square", lambda original, value: original(value) * 10):
        assert sample.sumOfSquares(4) == 180
        inner.remove()
        assert sample.sumOfSquares(4) == 140
    assert sample.sumOfSquares(4) == 14


def test_a_hook_reaches_what_an_intrinsic_stands_in_for(vm):
    math, digests = vm.load_class("java.lang.Math"), vm.load_class("java.security.MessageDigest")
    begun, blocks = digests.getInstance("MD5"), []
    begun.update(b"ab")
    assert math.floor(1.5) == 1
    with (
        vm.replace("java.lang.StrictMath", "floor", lambda value: 7.0),
        vm.wrap("sun.security.provider.MD5", "implCompress", lambda original, *rest: blocks.append(original(*rest))),
    ):
        assert math.floor(1.5) == 7
        assert bytes(begun.digest(b"c")) == bytes(begun.digest(b"abc")) == hashlib.md5(b"abc").digest()
    assert (math.floor(1.5), len(blocks)) == (1, 1)


def test_instance_methods_constructors_and_the_library_can_be_hooked(vm, sample):
    with (
        vm.wrap(sample, "<init>", lambda original, this, size: original(this, size * 2), ["long"]),
        vm.replace(sample, "in", lambda this: f"size {this.size}"),
        vm.replace("java.lang.System", "currentTimeMillis", lambda: 5),
    ):
        assert sample(4).in_() == "size 8"
        assert vm.load_class("java.util.Date")().getTime() == 5


def test_a_missing_native_and_its_library_are_supplied(new_vm):
    vm = new_vm()
    vm.provide_library("adder")
    native = vm.load_class("Sample.Native")
    with pytest.raises(vm.load_class("java.lang.UnsatisfiedLinkError")):
        native.add(1, 2)
    vm.replace(native, "add", lambda first, second: first + second)
    assert native.add(1, 2) == 3


def test_events_are_seen_from_the_start_until_the_subscription_ends(new_vm, caplog):
    vm, seen = new_vm(), []
    with vm.subscribe(seen.append, "phase-entered", "class-loaded"):
        vm.start()
        with vm.subscribe(lambda event: 1 / 0, "class-loaded"):
            vm.load_class("Sample")
    vm.load_class("Sample.Colour")
    assert "initPhase2" in [event.name for event in seen]
    assert [(each.kind, each.details["loader"]) for each in seen if "Sample" in each.name] == [("class-loaded", "app")]
    assert "ZeroDivisionError" in caplog.text
    with pytest.raises(ValueError, match="no event 'loaded'"):
        vm.subscribe(print, "loaded")
