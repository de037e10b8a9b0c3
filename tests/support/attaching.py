"""The fixture `Planted` as a running process, and a client of its attach listener."""

import os
import pwd
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from support.fixtures import classes_of
from support.launch import HANG_SECONDS, PYJAVA, environment

PLANTED = classes_of("tools/Planted")


def listing_of(pid):
    return Path(f"/tmp/hsperfdata_{pwd.getpwuid(os.geteuid()).pw_name}/{pid}")


def socket_of(pid):
    return Path(f"/tmp/.java_pid{pid}")


def wait_until(condition):
    deadline = time.monotonic() + HANG_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def connect(pid):
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(HANG_SECONDS)
    client.connect(str(socket_of(pid)))
    return client


def request(pid, operation, *arguments, version="1"):
    """The status and the reply."""
    with connect(pid) as client, client.makefile("rb") as reply:
        client.sendall(b"".join(os.fsencode(each) + b"\0" for each in [version, operation, *arguments, "", "", ""][:5]))
        return int(reply.readline()), reply.read().decode()


class Planted:
    def __init__(self, folder, *options, launcher=PYJAVA, env=None):
        self.folder, pipe = folder, subprocess.PIPE
        command = [*launcher, *options, "-cp", PLANTED, "Planted", "an argument"]
        self.process = subprocess.Popen(
            command, cwd=folder, env=environment(env), stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
        )
        self.pid = self.process.pid
        self.greeting = self.read_until("ready\n")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(BrokenPipeError), self.process:
            self.process.kill()
        for path in (listing_of(self.pid), socket_of(self.pid)):
            path.unlink(missing_ok=True)

    def read_until(self, start):
        """What it prints before a line that starts so."""
        text = ""
        while not (line := self.process.stdout.readline()).startswith(start):
            assert line, text
            text += line
        return text

    def order(self, line):
        print(line, file=self.process.stdin, flush=True)
        return self.read_until("ready\n")

    def end(self, last_order=""):
        """The rest of its output, and its status."""
        return self.process.communicate(last_order, timeout=HANG_SECONDS)[0], self.process.returncode

    def request(self, *words, **how):
        if not socket_of(self.pid).exists():
            (knock := self.folder / f".attach_pid{self.pid}").touch()
            self.process.send_signal(signal.SIGQUIT)
            wait_until(lambda: socket_of(self.pid).exists() or self.process.poll() is not None)
            knock.unlink()
        return request(self.pid, *words, **how)

    def jcmd(self, line):
        status, reply = self.request("jcmd", line)
        assert status == 0, reply
        return reply
