"""The limit on file descriptors: raising it, keeping under it, and reaching it."""

import sys

import pytest
from support.fixtures import classes_of
from support.launch import HOTSPOT, PYJAVA, launch

CLASSES = classes_of("limits/Descriptors")


def limited(limit, command):
    return ["sh", "-c", f'ulimit {limit} && exec "$@"', "sh", *command]


def same_under(limit, folder, *args, env=None):
    expected, actual = (
        launch(limited(limit, launcher), "-cp", CLASSES, *args, cwd=folder, env=env) for launcher in (HOTSPOT, PYJAVA)
    )
    assert str(actual) == str(expected)
    assert (actual.stderr, actual.status) == ("", 0)
    return actual.stdout


@pytest.mark.parametrize(("flag", "is_raised"), [([], "true"), (["-XX:-MaxFDLimit"], "false")])
def test_the_launcher_raises_the_soft_limit(tmp_path, flag, is_raised):
    assert same_under("-Sn 100", tmp_path, *flag, "Descriptors", "count") == f"more than 200: {is_raised}\n"


def test_a_blocked_thread_costs_no_descriptor(tmp_path):
    assert "waiting is free: true" in same_under("-n 1024", tmp_path, "Descriptors", "blocked")


@pytest.mark.parametrize("cache", [None, pytest.param("cold", marks=pytest.mark.slow)])
def test_with_none_left_other_work_goes_on(tmp_path, cache):
    steady = "-XX:-UseContainerSupport"  # or HotSpot's own threads open and close files now and then
    variables = cache and {"PYJAVA_CACHE": tmp_path / cache}
    output = same_under("-n 100", tmp_path, steady, "Descriptors", "out", env=variables)
    assert output.count("Too many open files") == 4


def test_the_api_keeps_the_limit_and_outlives_a_host_that_takes_every_descriptor(tmp_path):
    script = f"""if True:
        import contextlib, os, resource, sys, pyjava
        with pyjava.VM({str(CLASSES)!r}) as vm:
            print(vm.load_class("Descriptors").useAll() < 100, resource.getrlimit(resource.RLIMIT_NOFILE)[0])
            system, error, taken = vm.load_class("java.lang.System"), vm.load_class("java.lang.InternalError"), []
            print(vm.load_class("java.lang.StrictMath").cbrt(27.0))
            with contextlib.suppress(OSError):
                while sys.argv[1:]:
                    taken.append(os.dup(0))
            try:
                system.gc()  # imports the collector
            except error as thrown:
                print(thrown)
            for descriptor in taken:
                os.close(descriptor)
            print(system.gc())
    """
    # The first run leaves all in the cache but the error's own code, so the second has not imported the translator.
    command, env = limited("-Sn 100", [sys.executable, "-c", script]), {"PYJAVA_CACHE": str(tmp_path / "cache")}
    assert launch(command, cwd=tmp_path, env=env).status == 0
    outcome = launch(command, "take them", cwd=tmp_path, env=env)
    assert (outcome.stderr, outcome.status) == ("", 0)
    assert outcome.stdout == "True 100\n3.0\nToo many open files\nNone\n"
