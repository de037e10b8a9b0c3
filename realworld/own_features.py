"""What only pyjava does, tried on real libraries: the README's Python example, and explaining a version conflict."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from tools import PROGRAMS, ROOT, Vm, artifacts, class_path, compiled
from workloads.servers import spring_boot_jar

_LANG = "org.apache.commons:commons-lang3"


def readme_example(vm: Vm, folder: Path) -> bool:
    shutil.copy(*artifacts(f"{_LANG}:3.17.0"), folder)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    printed = subprocess.run([sys.executable, "-c", example], cwd=folder, capture_output=True, text=True).stdout
    return printed.splitlines() == re.findall(r"print.*# (.*)", example) != []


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


CHECKS = {"readme-example": readme_example, "version-conflict": version_conflict}
