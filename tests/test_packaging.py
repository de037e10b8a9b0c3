"""Installed outside the checkout, pyjava runs, and brings no import name but its own."""

import os
import shutil
import subprocess
import sys
import tarfile
import venv
from importlib.metadata import distribution

import pytest
from support.fixtures import classes_of
from support.jars import entries_of, write_jar
from support.launch import ROOT, launch

pytestmark = pytest.mark.slow
MAINS = classes_of("launcher/Mains")


def run(*command, cwd):
    subprocess.run(command, cwd=cwd, check=True)


@pytest.fixture
def checkout(tmp_path):
    copy = tmp_path / "checkout"
    shutil.copytree(ROOT, copy, symlinks=True, ignore=shutil.ignore_patterns(".*", "__pycache__", "fixtures"))
    return copy


def wheel_from_sdist(checkout):
    run(sys.executable, "-m", "hatchling", "build", "--target", "sdist", cwd=checkout)
    with tarfile.open(*checkout.glob("dist/*.tar.gz")) as sdist:
        sdist.extractall(checkout / "unpacked", filter="data")
    (unpacked,) = checkout.glob("unpacked/*")
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=unpacked)
    return next(unpacked.glob("dist/*.whl"))


def git_url(checkout):
    if not shutil.which("git"):
        pytest.skip("needs git")
    for step in ("init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm test"):
        run("git", *step.split(), cwd=checkout)
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("make_requirement", [wheel_from_sdist, git_url])
def test_an_installed_copy_runs_a_class_and_a_jar(checkout, tmp_path, make_requirement):
    venv.create(tmp_path / "venv", with_pip=True)
    (packages,) = (tmp_path / "venv").glob("lib/*/site-packages")
    # Dependencies are borrowed, so that no network is needed. Python ignores the .pth files of a borrowed folder.
    (packages / "borrowed.pth").write_text(os.fspath(distribution("click").locate_file("")))
    before = set(packages.iterdir())
    install = [tmp_path / "venv/bin/pip", "install", "--quiet", "--no-index", "--no-deps", "--no-build-isolation"]
    run(*install, "--ignore-installed", make_requirement(checkout), cwd=tmp_path)
    assert [path.name for path in set(packages.iterdir()) - before if path.suffix != ".dist-info"] == ["pyjava"]

    shutil.rmtree(checkout)
    write_jar(tmp_path / "app.jar", entries_of(MAINS), "Main-Class: Classic\n")
    for arguments in (["-XX:+UseG1GC", "-cp", MAINS, "Classic"], ["-jar", "app.jar"]):
        outcome = launch([tmp_path / "venv/bin/pyjava"], *arguments, cwd=tmp_path)
        assert outcome == ("initialised\nclassic\n", "", 0)
