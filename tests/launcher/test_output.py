"""What the launcher itself prints: class logs, terminal views and the report of a fault."""

import re
import sys

import pytest
from support.fixtures import classes_of
from support.launch import launch
from support.terminal import on_a_terminal

from pyjava.diagnostics.terminal import plain
from pyjava.launcher.log_options import configure_log

MAINS = classes_of("launcher/Mains")
COLOUR = re.compile(r"\x1b\[(\d+;)?3\dm")


def test_verbose_class_prints_hotspots_lines(same_as_java):
    def known_classes(text):
        return re.findall(r"^\[\d+\.\d{3}s\](.* (?:\w*Classic|java\.lang\.Object) .*)", text, re.M)

    outcome = same_as_java("-Xshare:off", "-verbose:class", "-cp", MAINS, "InheritsClassic", view=known_classes)
    assert len(known_classes(outcome.stdout)) == 3


def test_initialisations_logged_to_a_file(pyjava, hotspot, tmp_path):
    logs = []
    for launcher in (hotspot, pyjava):
        launcher("-Xlog:class+init=info:file=init.log:tags", "-cp", MAINS, "InheritsClassic")
        logs.append(re.findall(r"^(\S+) \d+ (Initializing '\w*Classic')", (tmp_path / "init.log").read_text(), re.M))
    assert logs[0] == logs[1] != []


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (["gc*:file=gc.log:time,uptime:filecount=5"], {"file=gc.log": ""}),
        (["class*=debug:stderr", "class+unload=off:stderr"], {"stderr": "class,init class,load class,resolve"}),
        (["class*,verification"], {"stdout": "class,init class,load class,unload verification"}),
        (["class+resolve"], {"stdout": ""}),
        (["all=trace", "class*=info"], {"stdout": "class,init class,load class,unload verification"}),
        (['load+class:"a:b"'], {"file=a:b": "class,load"}),
        (["all=warning"], {"stdout": ""}),
        (["class+load", "disable"], {}),
    ],
)
def test_log_selections(settings, expected):
    outputs = {}
    for setting in settings:
        configure_log(outputs, setting)
    assert {name: " ".join(sorted(output.tag_sets)) for name, output in outputs.items()} == expected


def test_a_terminal_shows_phases_and_loaders():
    shown = on_a_terminal("-verbose:class", "-cp", MAINS, "Classic")
    assert "initPhase2" in shown
    assert COLOUR.search(shown)
    uncoloured = on_a_terminal("-verbose:class", "-cp", MAINS, "Classic", NO_COLOR="1")
    assert re.search(r"app .*Classic", uncoloured)
    assert not COLOUR.search(uncoloured)


def test_names_cannot_steer_the_terminal():
    assert plain("größe\x1b[2J\n\x9b") == r"größe\x1b[2J\n\x9b"


@pytest.mark.slow
def test_only_a_first_run_announces_the_cache(tmp_path):
    first, second = (on_a_terminal("-cp", MAINS, "Classic", PYJAVA_CACHE=tmp_path) for _ in range(2))
    assert first.count("filling the cache") == 1
    assert second.split() == ["initialised", "classic"]


@pytest.mark.slow
def test_an_unusable_cache_costs_only_time(same_as_java):
    assert same_as_java("-cp", MAINS, "Classic", env={"PYJAVA_CACHE": "/dev/null/cache"}).status == 0


@pytest.mark.parametrize("details", ["", "1"])
def test_a_fault_in_pyjava_is_a_short_report(tmp_path, details):
    break_output = """if True:
        import os
        from pyjava.launcher.main import main
        os.writev = lambda *_: {}["planted"]
        main()"""
    command = [sys.executable, "-c", break_output]
    _, report, status = launch(command, "-cp", MAINS, "Classic", cwd=tmp_path, env={"PYJAVA_TRACEBACK": details})
    assert status == 70
    assert report.startswith("pyjava: internal error: KeyError")
    assert "\tat Classic.<clinit>(Mains.java:" in report
    assert ("Traceback" in report) == bool(details)
