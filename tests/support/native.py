"""Build the C halves of test programs. No binary is committed, since it would hold for one system alone."""

import shutil
import subprocess
from pathlib import Path

import pytest

from support.launch import DEFAULT_HOME, ROOT

JNI_HEADERS = DEFAULT_HOME / "include"
SHARED_HEADER = ROOT / "fixtures/native/fixture.h"
# With these, `System.loadLibrary` looks in the working directory and gives no warning.
NATIVE_OPTIONS = ("-Djava.library.path=.", "--enable-native-access=ALL-UNNAMED")


def library_of(c_source, folder, *cc_options):
    """Compiles `Name.c` to `folder/libName.so`, or skips the test if there is no compiler."""
    compiler = shutil.which("cc") or pytest.skip("needs a C compiler: there is no `cc` on PATH")
    library = Path(folder) / f"lib{Path(c_source).stem}.so"
    includes = [f"-I{each}" for each in (JNI_HEADERS, JNI_HEADERS / "linux", SHARED_HEADER.parent)]
    command = [compiler, "-shared", "-fPIC", "-pthread", *includes, "-o", library, c_source, *cc_options]
    subprocess.run(command, check=True)
    return library
