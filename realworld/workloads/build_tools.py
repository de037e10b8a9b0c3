"""The JDK's own tools, and Maven."""

import re
import shutil
import tarfile
from pathlib import Path

from tools import PROGRAMS, REPOSITORY, ROOT, Vm, artifacts, digests, prepare, stored

_SOURCES = sorted([*ROOT.glob("fixtures/core/*.java"), *ROOT.glob("fixtures/library/*.java")])
_CLASSES = ROOT / "fixtures/core/PatternSwitches.built/classes"


def javac(vm: Vm, folder: Path) -> list[str]:
    options = ("-g", "-sourcepath", ROOT / "fixtures", "-d", "out")
    output = vm.run("-m", "jdk.compiler/com.sun.tools.javac.Main", *options, *_SOURCES, cwd=folder)
    return output + digests(folder)


def javap_and_jar(vm: Vm, folder: Path) -> list[str]:
    jar = ("-m", "jdk.jartool/sun.tools.jar.Main")
    output = vm.run(*jar, "--create", "--date=2020-01-01T00:00:00Z", "--file", "a.jar", "-C", _CLASSES, ".", cwd=folder)
    output += vm.run(*jar, "--list", "--file", "a.jar", cwd=folder)
    javap = ("-m", "jdk.jdeps/com.sun.tools.javap.Main", "-v", "-p")
    return output + vm.run(*javap, "-cp", "a.jar", "PatternSwitches", cwd=folder) + digests(folder)


def _maven_home() -> Path:
    """Maven, with all that the project needs in the store's repository."""
    archive = artifacts("org.apache.maven:apache-maven:3.9.11:bin:tar.gz", transitive=False)[0]
    with stored("maven", archive.name, PROGRAMS / "maven") as (folder, is_new):
        if is_new:
            with tarfile.open(archive) as packed:
                packed.extractall(folder, filter="data")
            project = shutil.copytree(PROGRAMS / "maven", folder / "project")
            prepare(folder / "apache-maven-3.9.11/bin/mvn", "--batch-mode", REPOSITORY, "package", cwd=project)
    return folder / "apache-maven-3.9.11"


def maven_build(vm: Vm, folder: Path) -> list[str]:
    """What `bin/mvn` runs. Surefire starts a child JVM from the same home."""
    home = _maven_home()
    shutil.copytree(PROGRAMS / "maven", folder, dirs_exist_ok=True)
    settings = {
        "classworlds.conf": home / "bin/m2.conf",
        "maven.home": home,
        "maven.multiModuleProjectDirectory": folder,
    }
    output = vm.run(
        *("-cp", f"{home}/boot/*", *(f"-D{name}={value}" for name, value in settings.items())),
        *("org.codehaus.plexus.classworlds.launcher.Launcher", "--batch-mode", "--offline", REPOSITORY, "package"),
        cwd=folder,
    )
    timeless = [re.sub(r"(Time elapsed|Total time|Finished at):.*", "", line) for line in output]
    # Maven tries a JNI library for colours, and goes on without it.
    noise = re.compile("WARNING|Failed to load native library|java.lang.UnsatisfiedLinkError")
    return [line for line in timeless if not noise.match(line)] + digests(folder / "target/classes")
