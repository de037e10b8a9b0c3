"""Python packages that were written for JPype or for a `java` process, each used by a small script."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tools import DEFAULT_LIBRARY, PROGRAMS, ROOT, Vm, artifacts, jdk, prepare, stored

from workloads.native_code import document

_JPYPE = "JPype1==1.8.1"
_JPYPE_USERS = ("tabula-py==2.11.0", "JayDeBeApi==1.2.3", "pandas==3.1.2", "mpxj==16.10.0", "konlpy==0.6.0")
_PYSPARK = "pyspark==4.3.0"


class Script(NamedTuple):
    command: str  # a file of ours, and its arguments
    needs_full_jdk: bool = False
    uses_jpype: bool = True


SCRIPTS = {
    "tabula-py": Script("pdf_tables.py stock.pdf"),
    "jaydebeapi": Script("jdbc_frames.py h2.jar"),
    "mpxj": Script("project_files.py", needs_full_jdk=True),
    **{f"konlpy-{name.lower()}": Script(f"korean_text.py {name}") for name in ("Okt", "Hannanum", "Komoran", "Kkma")},
    "pyspark": Script("spark_parquet.py", needs_full_jdk=True, uses_jpype=False),
}
_INPUTS = {
    "stock.pdf": lambda: document("stock.pdf"),
    "h2.jar": lambda: artifacts("com.h2database:h2:2.3.232")[0],
}


def _environment(*requirements: str, has_pyjava: bool = False) -> Path:
    """The Python of a virtual environment. With this checkout, it lacks the JPype that the packages ask for."""
    checkout = (str(ROOT), ROOT / "pyproject.toml") if has_pyjava else ()
    with stored("python", sys.version, *requirements, *checkout) as (folder, is_new):
        python = folder / "bin/python"
        if is_new:
            prepare(sys.executable, "-m", "venv", folder)
            prepare(python, "-m", "pip", "install", *requirements, *(("--editable", ROOT) if has_pyjava else ()))
            if has_pyjava:
                prepare(python, "-m", "pip", "uninstall", "--yes", "JPype1")
    return python


def _interpreter(script: Script, vm: Vm) -> list[object]:
    if not script.uses_jpype:
        return [_environment(_PYSPARK)]
    if vm.home in (DEFAULT_LIBRARY, jdk()):
        return [_environment(*_JPYPE_USERS, _JPYPE)]
    return [_environment(*_JPYPE_USERS, has_pyjava=True), "-m", "pyjava.jpype"]


def run_script(script: Script, vm: Vm, folder: Path) -> list[str]:
    """The result is what it prints. Its logs have the time in them, so they are shown only if it fails."""
    name, *arguments = script.command.split()
    for each in _INPUTS.keys() & arguments:
        shutil.copy(_INPUTS[each](), folder / each)
    interpreter = _interpreter(script, vm)
    if script.uses_jpype:
        settings = {"PATH": str(folder)}  # tabula falls back to any `java` that it finds
    else:
        settings = {
            "PYSPARK_PYTHON": str(interpreter[0]),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "localhost",
        }
    command = [*interpreter, PROGRAMS / "python" / name, *arguments]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as logs:
        status = vm.wait(vm.start_command(command, settings, cwd=folder, output=output, errors=logs))
        output.seek(0)
        logs.seek(0)
        text = output.read() + (logs.read()[-3000:] if status else b"")
    return [*text.decode(errors="backslashreplace").splitlines(), f"exit status {status}"]
