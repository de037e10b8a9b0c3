"""What depends on the machine: its fonts, and whether it has a display."""

import pytest
from support.fixtures import classes_of
from support.scripts import run_script

FONTS = classes_of("native/Fonts")


def properties(home):
    """The library keeps a list of the system's fonts below user.home, under a host name that it looks up."""
    return {"user.home": str(home), "java.awt.headless": "true", "jdk.net.hosts.file": "/etc/hosts"}


def program(home):
    return *(f"-D{name}={value}" for name, value in properties(home).items()), "-cp", FONTS, "Fonts"


@pytest.fixture
def expected(hotspot, tmp_path):
    outcome = hotspot(*program(tmp_path / "hotspot"))
    if "Fontconfig head is null" in outcome.stderr:
        pytest.skip("needs fontconfig and a font")
    assert outcome.status == 0
    return outcome


@pytest.mark.slow
def test_text_is_measured_shaped_and_drawn(expected, pyjava, tmp_path):
    assert str(pyjava(*program(tmp_path))) == str(expected)


@pytest.mark.slow
def test_restrictions_leave_the_fonts_readable(expected, tmp_path):
    settings = properties(tmp_path) | {"java.io.tmpdir": str(tmp_path)}  # for a font that is read from a stream
    vm = f"pyjava.VM({str(FONTS)!r}, properties={settings}, restrictions=pyjava.Restrictions(write=['{tmp_path}']))"
    assert run_script(tmp_path, f"{vm}.run_main('Fonts')") == expected.stdout


@pytest.mark.slow
def test_a_system_without_fonts_is_told_what_to_install(hotspot, pyjava, tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig></fontconfig>")
    no_fonts = {"FONTCONFIG_FILE": tmp_path / "fonts.conf"}
    theirs, ours = (each(*program(tmp_path), env=no_fonts) for each in (hotspot, pyjava))
    assert ours.status == theirs.status == 1
    assert "Install them, with `apt install fontconfig" in ours.stderr


def test_a_window_is_refused_even_where_there_is_a_display(pyjava, tmp_path):
    outcome = pyjava("-cp", classes_of("native/Headless"), "Headless", env={"DISPLAY": f"{tmp_path}/absent:0"})
    assert ("java.awt.HeadlessException" in outcome.stdout, outcome.status) == (True, 0)
