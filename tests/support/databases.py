"""JDBC drivers, and a PostgreSQL server on loopback."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

H2 = "com.h2database:h2:2.3.232"
HSQLDB = "org.hsqldb:hsqldb:2.7.4"
POSTGRESQL = "org.postgresql:postgresql:42.7.7"
SQLITE = "org.xerial:sqlite-jdbc:3.54.1.0"
USER, PASSWORD = "tester", "pass word"

_PATIENCE = 120  # seconds


def _programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        pytest.skip("PostgreSQL's initdb is neither on PATH nor in /usr/lib/postgresql")
    return Path(found).resolve().parent


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


@contextmanager
def postgresql_server():
    """Gives its URL. It refuses to run as root, and pytest's folders are closed to other users."""
    programs, port = _programs(), _free_port()
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        how = {"cwd": folder, "stdout": log, "stderr": log, "env": os.environ | {"LC_ALL": "C"}}
        Path(folder, "password").write_text(PASSWORD)
        if os.getuid() == 0:
            nobody = pwd.getpwnam("nobody")
            how |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (folder, Path(folder, "password")):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)

        def written():
            log.seek(0)
            return log.read()

        access = ["--username", USER, "--pwfile", "password", "--auth", "password"]
        done = subprocess.run([programs / "initdb", "-D", "data", "-E", "UTF8", "--no-sync", *access], **how)
        assert done.returncode == 0, written()
        server = subprocess.Popen(
            [programs / "postgres", "-D", "data", "-h127.0.0.1", "-p", port, "-k", "", "-F"], **how
        )
        try:
            deadline = time.monotonic() + _PATIENCE
            while subprocess.run([programs / "pg_isready", "-q", "-h127.0.0.1", "-p", port, "-U", USER]).returncode:
                assert server.poll() is None and time.monotonic() < deadline, written()
                time.sleep(0.1)
            yield f"jdbc:postgresql://127.0.0.1:{port}/postgres"
        finally:
            server.send_signal(signal.SIGINT)
            server.wait()
