"""H2, and JUnit with Mockito, Jackson and Logback."""

import re
from pathlib import Path

from tools import PROGRAMS, Vm, artifacts, class_path, compiled, jdk


def h2(vm: Vm, folder: Path) -> list[str]:
    """Each VM reads the database that the other wrote."""
    libraries = artifacts("com.h2database:h2:2.3.232")
    program = ("-cp", class_path(compiled(PROGRAMS / "h2/Ledger.java", libraries), *libraries), "Ledger")
    output = []
    for name, writer, reader in (("ours", vm, Vm(jdk())), ("theirs", Vm(jdk()), vm)):
        output += writer.run(*program, "write", name, cwd=folder) + reader.run(*program, "read", name, cwd=folder)
    return output


def junit(vm: Vm, folder: Path) -> list[str]:
    libraries = artifacts(
        "org.junit.platform:junit-platform-console-standalone:1.13.4",
        "org.mockito:mockito-core:5.20.0",
        "com.fasterxml.jackson.core:jackson-databind:2.19.2",
        "ch.qos.logback:logback-classic:1.5.18",
    )
    output = vm.run(
        *("-Xshare:off", "-cp", class_path(compiled(PROGRAMS / "junit", libraries), *libraries)),
        *("org.junit.platform.console.ConsoleLauncher", "execute", "--disable-banner", "--disable-ansi-colors"),
        *("--select-class", "CheckoutTest"),
        cwd=folder,
    )
    return [re.sub(r" \d+ ms", "", line) for line in output if not line.startswith("WARNING")]
