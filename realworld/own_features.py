"""What only pyjava does, tried on real libraries: the README's example, resolving coordinates, a version conflict."""

import json
import os
import re
import subprocess
import sys
import venv
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from tools import PROGRAMS, ROOT, STORE, Vm, artifacts, class_path, compiled, maven, prepare
from workloads.servers import spring_boot_jar

_LANG = "org.apache.commons:commons-lang3"
_SENTENCE = "Java without a JVM"
_GRAPHS = (
    "org.apache.tika:tika-core:3.3.3 org.apache.tika:tika-parsers-standard-package:3.3.3",
    "org.springframework.boot:spring-boot-starter-web:3.5.6 org.hibernate.orm:hibernate-core:7.4.17.Final",
    "org.apache.hadoop:hadoop-client:3.4.1",
    # A relocation, ranges, and a classifier that depends on the system:
    "mysql:mysql-connector-java:8.0.33 com.nimbusds:oauth2-oidc-sdk:9.35 org.openjfx:javafx-controls:21",
)


def readme_example(vm: Vm, folder: Path) -> bool:
    """From a wheel in a new environment, with an empty local repository, and with nothing else on PATH."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    (example,) = (each for each in blocks if "tika" in each)
    for name in re.findall(r'"([^"]+\.pdf)"', example):
        (folder / name).write_text(_pdf_of(_SENTENCE))
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv/bin"
    prepare(programs / "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    prepare(programs / "pip", "install", *folder.glob("*.whl"))
    environment = {name: value for name, value in os.environ.items() if not re.search("JAVA|JDK|^PYTHONPATH", name)}
    environment |= {"PATH": str(programs), "HOME": str(_home_with_repository(folder, folder / "repository"))}
    done = subprocess.run(["python", "-c", example], cwd=folder, env=environment, capture_output=True, text=True)
    if not (holds := done.returncode == 0 and _SENTENCE in done.stdout.splitlines()):
        print(done.stdout, done.stderr, file=sys.stderr)
    return holds


def _pdf_of(line: str) -> str:
    content = f"BT /F1 24 Tf 72 720 Td ({line}) Tj ET"
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    objects = (
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1{font}>>>>>>",
        f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
    )
    body, offsets = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{body}{offsets}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"


def _home_with_repository(folder: Path, repository: Path, is_offline: bool = False) -> Path:
    """A home with the user's mirrors and proxies, and another local repository."""
    users = Path.home() / ".m2/settings.xml"
    settings = ElementTree.parse(users).getroot() if users.exists() else ElementTree.Element("settings")
    for tag, text in (("localRepository", repository), ("offline", is_offline)):
        settings.insert(0, element := ElementTree.Element(tag))  # the first of a name counts
        element.text = str(text)
    (folder / "home/.m2").mkdir(parents=True)
    ElementTree.ElementTree(settings).write(folder / "home/.m2/settings.xml")
    return folder / "home"


def maven_class_paths(vm: Vm, folder: Path) -> bool:
    """Offline, from what Maven has fetched, pyjava finds the same files in the same order."""
    environment = os.environ | {"HOME": str(_home_with_repository(folder, STORE / "repository", is_offline=True))}
    code = "import sys, pyjava.fetching.maven as maven; print(*maven.fetch_jars(sys.argv[1:]), sep=':', end='')"

    def agrees(graph: str) -> bool:
        command = [sys.executable, "-c", code, *graph.split()]
        expected = _class_path_by_maven(graph.split())
        actual = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True).stdout
        if actual != expected:
            print(f"{graph}\nMaven: {expected}\npyjava: {actual}", file=sys.stderr)
        return actual == expected

    return all(map(agrees, _GRAPHS))


def _class_path_by_maven(coordinates: list[str]) -> str:
    project = artifacts(*coordinates)[0].parents[1]  # the folder of the POM that names them
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
    maven(goal, "-DincludeScope=runtime", "-Dmdep.outputFile=path", cwd=project)
    return ":".join(each for each in (project / "path").read_text().split(":") if each.endswith(".jar"))


def version_conflict(vm: Vm, folder: Path) -> bool:
    old, new = (artifacts(f"{_LANG}:{version}")[0] for version in ("3.4", "3.17.0"))
    classes = compiled(PROGRAMS / "conflict/Shorten.java", [new])
    with zipfile.ZipFile(spring_boot_jar("3.5.6")) as model, zipfile.ZipFile(folder / "boot.jar", "w") as jar:
        manifest = model.read("META-INF/MANIFEST.MF").decode()
        jar.writestr("META-INF/MANIFEST.MF", re.sub(r"Start-Class: \S+", "Start-Class: Shorten", manifest))
        for name in model.namelist():
            if name.startswith(("org/springframework/boot/loader/", "META-INF/services/")):
                jar.writestr(name, model.read(name))
        jar.mkdir("BOOT-INF/classes")
        jar.write(classes / "Shorten.class", "BOOT-INF/classes/Shorten.class")
        for library in (old, new):
            jar.write(library, f"BOOT-INF/lib/{library.name}")

    def blames_the_old_release(*program: str) -> bool:
        vm.run("--explain=linkage", "--explain-format=json", "--explain-file=answer", *program, cwd=folder)
        answer = json.loads((folder / "answer").read_text().splitlines()[-1])
        copies = [(new.name in each["source"], each["verdict"]) for each in answer["shadowed_copies"]]
        return old.name in answer["supplier_source"] and copies == [(True, "would have fitted")]

    plain = ("-cp", class_path(classes, old, new), "Shorten")
    return blames_the_old_release(*plain) and blames_the_old_release("-jar", "boot.jar")


CHECKS = {
    "readme-example": readme_example,
    "maven-class-paths": maven_class_paths,
    "version-conflict": version_conflict,
}
