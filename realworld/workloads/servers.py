"""Spring Boot and Tomcat."""

import re
import shutil
import socket
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

from tools import PROGRAMS, ROOT, Vm, artifacts, class_path, compiled, jdk, maven, stored

_LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_PATIENCE = 900  # seconds


def spring_boot_jar(version: str) -> Path:
    example = ROOT / "examples/spring-boot"
    with stored("spring-boot", version, example / "pom.xml", example / "src") as (folder, is_new):
        if is_new:
            shutil.copytree(example / "src", folder / "src")
            pom = re.sub(r"(?<=<version>)3\.[\d.]+", version, (example / "pom.xml").read_text(), count=1)
            (folder / "pom.xml").write_text(pom)
            maven("package", cwd=folder)
    return folder / "target/greeter.jar"


def _request(port: int, path: str, body: bytes | None = None) -> str:
    request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", body, {"Content-Type": "application/json"})
    try:
        with _LOOPBACK.open(request, timeout=_PATIENCE) as response:
            return f"{response.status} {response.headers['Content-Type']} {response.read().decode()}"
    except urllib.error.HTTPError as error:
        return str(error.code)


def _start_spring_boot(jar: Path, vm: Vm, log: Path, *options: str) -> tuple[subprocess.Popen[bytes], int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = (f"--server.port={port}", "--server.address=127.0.0.1")
    with log.open("wb") as output:
        return vm.start(*options, "-jar", jar, *settings, cwd=log.parent, output=output), port


def _first_answer(port: int, log: Path) -> list[str]:
    """Empty if the server does not start."""
    deadline = time.perf_counter() + _PATIENCE
    while time.perf_counter() < deadline and b"run failed" not in log.read_bytes():
        try:
            return [_request(port, "/greeting?name=Zo%C3%AB")]
        except urllib.error.URLError:
            time.sleep(0.05)
    return []


def spring_boot(version: str, vm: Vm, folder: Path) -> list[str]:
    """Its time is that to the first response."""
    jar, log = spring_boot_jar(version), folder / "log"
    started = time.perf_counter()
    server, port = _start_spring_boot(jar, vm, log)
    try:
        answers = _first_answer(port, log)
        vm.headline_seconds = time.perf_counter() - started
        if answers:
            answers += [_request(port, "/sum", b'{"terms": [1, 2, 39]}'), _request(port, "/sum", b"{")]
            answers.append(_request(port, "/absent"))
    finally:
        server.terminate()
        status = vm.wait(server)
    notable = re.findall(r"Started GreeterApplication|Graceful shutdown complete|ERROR.*|Caused by.*", log.read_text())
    return [*answers, *notable, f"exit status {status}"]


def spring_boot_debugged(version: str, vm: Vm, folder: Path) -> list[str]:
    """A debugger attaches to the running server, and changes a request's argument at a breakpoint."""
    log, classes = folder / "log", compiled(PROGRAMS / "debugger/StopInController.java", [])
    agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"
    server, port = _start_spring_boot(spring_boot_jar(version), vm, log, agent)
    try:
        if lines := _first_answer(port, log):
            agent_port = re.findall(r"dt_socket at address: (\d+)", log.read_text())[0]
            command = [jdk() / "bin/java", "-cp", classes, "StopInController", agent_port, str(port)]
            lines += subprocess.check_output(command, text=True, timeout=_PATIENCE).splitlines()
            lines.append(_request(port, "/greeting"))
    finally:
        server.terminate()
        status = vm.wait(server)
    return [*lines, f"exit status {status}"]


def tomcat(vm: Vm, folder: Path) -> list[str]:
    libraries = artifacts("org.apache.tomcat.embed:tomcat-embed-jasper:11.0.13")
    # The container has a third version, which a parent-first loader would pick.
    shared, *own = (artifacts(f"org.apache.commons:commons-lang3:{each}") for each in ("3.14.0", "3.12.0", "3.17.0"))
    for name, jars in zip(("older", "newer"), own, strict=True):
        classes = compiled(PROGRAMS / "tomcat/application", [*libraries, *jars])
        shutil.copytree(classes, folder / name / "WEB-INF/classes")
        shutil.copytree(jars[0].parent, folder / name / "WEB-INF/lib")
        shutil.copy(PROGRAMS / "tomcat/table.jsp", folder / name)
    host = compiled(PROGRAMS / "tomcat/Container.java", libraries)
    opened = [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in ("lang", "io", "util")]
    return vm.run(*opened, "-cp", class_path(host, *libraries, *shared), "Container", cwd=folder)
