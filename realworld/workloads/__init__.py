"""A workload takes a VM and an empty folder, and gives the lines that must be the same on both VMs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools import Vm

from workloads import build_tools, command_lines, languages, libraries, native_code, python_packages, servers, suites

NATIVE = {name: partial(native_code.run_program, program) for name, program in native_code.NATIVE_PROGRAMS.items()}
PYTHON = {name: partial(python_packages.run_script, script) for name, script in python_packages.SCRIPTS.items()}
WORKLOADS: dict[str, Callable[[Vm, Path], list[str]]] = {
    "spring-boot-3.5": partial(servers.spring_boot, "3.5.6"),
    "spring-boot-3.1": partial(servers.spring_boot, "3.1.12"),
    "spring-boot-debugged": partial(servers.spring_boot_debugged, "3.5.6"),
    "tomcat": servers.tomcat,
    "javac": build_tools.javac,
    "javap-and-jar": build_tools.javap_and_jar,
    "maven": build_tools.maven_build,
    "gradle": build_tools.gradle_build,
    "lombok": build_tools.lombok,
    "h2": libraries.h2,
    "junit-mockito": libraries.junit,
    "kotlin": languages.kotlin,
    "scala": languages.scala,
    "groovy": languages.groovy,
    **{name: partial(suites.run_suite, suite) for name, suite in suites.SUITES.items()},
    **{name: partial(command_lines.run_tool, tool) for name, tool in command_lines.TOOLS.items()},
    **NATIVE,
    **PYTHON,
}
QUICK = ("spring-boot-3.5", "spring-boot-debugged", "javac", "h2", "junit-mockito", "kotlin", "sqlite-jdbc", "pdfbox")
