"""What other compilers produce. Kotlin and Scala are compiled beforehand; Groovy compiles its script as it runs."""

from pathlib import Path

from tools import PROGRAMS, Vm, artifacts, class_path, jdk, prepare, stored

_SOURCES = PROGRAMS / "languages"


def _compiled_by(compiler: str, main_class: str, source: Path, libraries: list[Path], *options: str) -> Path:
    with stored(source.name, compiler, source) as (folder, is_new):
        if is_new:
            tool = (jdk() / "bin/java", "-cp", class_path(*artifacts(compiler)), main_class)
            prepare(*tool, *options, "-classpath", class_path(*libraries), "-d", folder, source)
    return folder


def kotlin(vm: Vm, folder: Path) -> list[str]:
    libraries = artifacts(
        "org.jetbrains.kotlin:kotlin-stdlib:2.2.20", "org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.10.2"
    )
    classes = _compiled_by(
        "org.jetbrains.kotlin:kotlin-compiler-embeddable:2.2.20",
        "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler",
        *(_SOURCES / "Pipeline.kt", libraries, "-no-stdlib", "-no-reflect"),
    )
    return vm.run("-cp", class_path(classes, *libraries), "PipelineKt", cwd=folder)


def scala(vm: Vm, folder: Path) -> list[str]:
    libraries = artifacts("org.scala-lang:scala3-library_3:3.7.3")
    compiler = "org.scala-lang:scala3-compiler_3:3.7.3"
    classes = _compiled_by(compiler, "dotty.tools.dotc.Main", _SOURCES / "Algebra.scala", libraries)
    output = vm.run("-cp", class_path(classes, *libraries), "algebra", cwd=folder)
    return [line for line in output if not line.startswith("WARNING")]


def groovy(vm: Vm, folder: Path) -> list[str]:
    libraries = artifacts("org.apache.groovy:groovy-json:4.0.28")
    return vm.run("-cp", class_path(*libraries), "groovy.ui.GroovyMain", _SOURCES / "inventory.groovy", cwd=folder)
