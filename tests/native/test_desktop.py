"""What depends on the machine: its fonts, and whether it has a display."""

import pytest
from support.fixtures import classes_of


@pytest.mark.slow
def test_text_is_measured_shaped_and_drawn(hotspot, pyjava, tmp_path):
    # The library keeps a list of the system's fonts below user.home: each VM must make its own.
    program = ("-Djava.awt.headless=true", "-cp", classes_of("native/Fonts"), "Fonts")
    expected = hotspot(f"-Duser.home={tmp_path / 'hotspot'}", *program)
    if "Fontconfig head is null" in expected.stderr:
        pytest.skip("needs fontconfig and a font")
    assert expected.status == 0
    assert str(pyjava(f"-Duser.home={tmp_path / 'pyjava'}", *program)) == str(expected)


def test_a_system_without_fonts_is_told_what_to_install(hotspot, pyjava, tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig></fontconfig>")
    program = (f"-Duser.home={tmp_path}", "-Djava.awt.headless=true", "-cp", classes_of("native/Fonts"), "Fonts")
    expected, actual = (each(*program, env={"FONTCONFIG_FILE": tmp_path / "fonts.conf"}) for each in (hotspot, pyjava))
    assert actual.status == expected.status == 1
    assert "Install them, with `apt install fontconfig" in actual.stderr


def test_a_window_is_refused_even_where_there_is_a_display(pyjava, tmp_path):
    outcome = pyjava("-cp", classes_of("native/Headless"), "Headless", env={"DISPLAY": f"{tmp_path}/absent:0"})
    assert ("java.awt.HeadlessException" in outcome.stdout, outcome.status) == (True, 0)
