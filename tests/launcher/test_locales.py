"""The locale and the encoding of names are those that `java` takes from the environment, whatever Python takes."""

import shutil
import subprocess

import pytest
from support.fixtures import classes_of

UNSET = {"LC_ALL": "", "LANG": ""}


@pytest.fixture
def compare(same_as_java, tmp_path):
    def run(settings, **more):
        folder = tmp_path / "dossier é"
        folder.mkdir()
        (folder / "größe").touch()
        env = UNSET | dict(each.split("=") for each in settings.split()) | {"WORD": "ü", **more}
        outcome = same_as_java("-Dword=ñ", "-cp", classes_of("launcher/HostText"), "HostText", "å", cwd=folder, env=env)
        assert outcome.status == 0
        return outcome.stdout.split()

    return run


@pytest.mark.parametrize("settings", ["", "LC_ALL=C", "LC_CTYPE=POSIX", "LANG=C.UTF-8 LC_PAPER=absent"])
def test_the_c_locale(compare, settings):
    assert compare(settings)[:2] == ["en_US", "en_US"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["de_DE.ISO-8859-1", "de"])
def test_latin_1_while_python_uses_utf_8(compare, tmp_path, name):
    define = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / name]
    if not shutil.which("localedef") or subprocess.run(define, capture_output=True, check=False).returncode:
        pytest.skip("needs the C library's locale sources")
    assert compare(f"LANG={name} PYTHONUTF8=1", LOCPATH=tmp_path)[:3] == ["de_DE", "de_DE", "ISO-8859-1"]
