"""The JDK's own tools, Lombok, Maven and Gradle."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from tools import PROGRAMS, REPOSITORY, ROOT, Vm, artifacts, class_path, digests, prepare, stored

_SOURCES = sorted([*ROOT.glob("fixtures/core/*.java"), *ROOT.glob("fixtures/library/*.java")])
_CLASSES = ROOT / "fixtures/core/PatternSwitches.built/classes"


def _run_command(vm: Vm, command: Path, *arguments: object, cwd: Path) -> list[str]:
    """Like `vm.run`, for another command than `java`: one of the home's, or one that reads JAVA_HOME."""
    environment = os.environ | {"JAVA_HOME": str(vm.home), "LC_ALL": "C.UTF-8"}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    vm.seconds -= time.perf_counter()
    with subprocess.Popen([command, *map(str, arguments)], cwd=cwd, env=environment, **streams) as child:
        text = child.stdout.read().decode(errors="backslashreplace").replace(str(cwd), "FOLDER")
        return [*text.splitlines(), f"exit status {vm.wait(child)}"]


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


def lombok(vm: Vm, folder: Path) -> list[str]:
    """It reaches into javac with `sun.misc.Unsafe`, which only the options of the javac command let it see."""
    jar = artifacts("org.projectlombok:lombok:1.18.42")[0]
    options = ("-J--sun-misc-unsafe-memory-access=allow", "-proc:full", "-cp", f"{jar.parent}/*", "-d", "out")
    output = _run_command(vm, vm.home / "bin/javac", *options, PROGRAMS / "lombok/Orders.java", cwd=folder)
    return output + vm.run("-cp", "out", "Orders", cwd=folder) + digests(folder)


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


def _gradle() -> Path:
    """Maven Central does not have it."""
    package = "gradle=9.3.1"
    with stored("gradle", package) as (folder, is_new):
        if is_new:
            if not shutil.which("micromamba"):
                sys.exit("Gradle comes from conda-forge: install micromamba.")
            options = ("--yes", "--no-deps", "--channel", "conda-forge", "--prefix", folder / "prefix")
            prepare("micromamba", "create", *options, package)
    return folder / "prefix/bin/gradle"


def gradle_build(vm: Vm, folder: Path) -> list[str]:
    """Its client, its daemon, a javac and a worker for the tests all come from the home, which is the toolchain."""
    junit = artifacts("org.junit.platform:junit-platform-console-standalone:1.13.4", transitive=False)
    shutil.copytree(PROGRAMS / "gradle", folder, dirs_exist_ok=True)
    shutil.copytree(PROGRAMS / "maven/src", folder / "src")
    output = _run_command(
        vm,
        _gradle(),
        *("--offline", "--no-daemon", "--console=plain", "--gradle-user-home", folder / "user"),
        *("-Dorg.gradle.java.installations.auto-detect=false", f"-Pjunit={class_path(*junit)}", "build"),
        cwd=folder,
    )
    # Where it leaves a blank line, or repeats a task's heading, depends on how long the task takes.
    timeless = dict.fromkeys(re.sub(r"^(BUILD \w+) in .*", r"\1", line) for line in output if line)
    return list(timeless) + digests(folder / "build/classes") + digests(folder / "build/libs")
