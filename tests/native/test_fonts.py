"""Text is measured and drawn as on HotSpot, with whatever fonts the machine has."""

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
