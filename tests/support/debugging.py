"""A program that waits for a debugger, and the JDK's `jdb`. Both are driven by their output, never by the clock."""

import os
import re
import select
import subprocess
from contextlib import contextmanager, suppress

from support.launch import HANG_SECONDS, environment

SUSPENDED = "server=y,suspend=y,address=127.0.0.1:0"
RUNNING = "server=y,suspend=n,address=127.0.0.1:0"

_LISTENING = r"Listening for transport dt_socket at address: (\d+)\n"
_STOPPED = r"[\w-]+\[\d+\] "
_RESUMING = ("cont", "step", "stepi", "next")
# What each VM numbers as it likes: objects, threads, identity hashes and hidden classes.
_NUMBERING = "|".join(
    (
        r"(?<=id=)\d+",
        r"(?<=\))\d+ +",
        r"(?<=\$ )(thread|interrupt) \d+",
        r"(?<=\w@)[0-9a-f]+",
        r"(?<=\$\$Lambda)(\$\d+)?[/.]\w+",
    )
)
# Whether a class of the library is loaded yet.
_DEFERRING = r"(Set|Set deferred|Deferring) (caught|uncaught) java\..*\n(It will be set.*\n)?"


def agent(options):
    return f"-agentlib:jdwp=transport=dt_socket,{options}"


class Conversation:
    """A child process, with both its output streams as one text."""

    def __init__(self, command, cwd, env=None):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            list(map(str, command)), 0, cwd=cwd, env=environment(env), stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT
        )
        self._unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(BrokenPipeError), self.process:
            self.process.kill()

    def say(self, line=""):
        self.process.stdin.write(f"{line}\n".encode())

    def read_through(self, pattern):
        """The output up to the end of the pattern's next match."""
        while not (found := re.search(pattern.encode(), self._unread)):
            assert self._read_more(), f"ended before {pattern!r}:\n{self._unread.decode()}"
        text, self._unread = self._unread[: found.end()], self._unread[found.end() :]
        return text.decode(errors="backslashreplace")

    def end(self):
        """The rest of the output, and the exit status."""
        self.process.stdin.close()
        while self._read_more():
            pass
        return self._unread.decode(), self.process.wait(HANG_SECONDS)

    def _read_more(self):
        is_ready = select.select([self.process.stdout], [], [], HANG_SECONDS)[0]
        assert is_ready, f"{self.process.args[0]} hangs after:\n{self._unread.decode()}"
        self._unread += (more := os.read(self.process.stdout.fileno(), 1 << 16))
        return more


class Debuggee(Conversation):
    def next_port(self, along_with=None):
        """The agent announces it at the start, and after each debugger has left.

        `along_with` starts a line that the program prints meanwhile, so either may come first.
        """
        text = self.read_through(_LISTENING)
        if along_with and not re.search(f"(?m)^{along_with}", text):
            text += self.read_through(f"{along_with}.*\n")
        assert "Traceback" not in text
        return int(re.search(_LISTENING, text)[1])

    def end(self):
        output, status = super().end()
        return re.sub(_LISTENING, "", output), status


class Jdb(Conversation):
    def __init__(self, jdk, source, *arguments, cwd):
        options = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", f"-J-Duser.home={cwd}"]
        super().__init__([jdk / "bin/jdb", *options, "-sourcepath", source.parent, *arguments], cwd)
        self._lines = source.read_text().splitlines()
        self.transcript = ""

    def await_start(self, is_suspended):
        """A suspended VM's first event brings a second prompt, from another thread, so their order is not fixed."""
        for _ in range(1 + is_suspended):
            self.read_through(rf"> |{_STOPPED}")
        self.say("version")
        self.read_through(rf"(?s)Java Debug Interface.*\n(> |{_STOPPED})$")

    def ask(self, command, *expected):
        """The reply, which must hold the expected texts. `Class:@name` is the line that ends with `// @name`."""
        self.say(re.sub(r"(?<=:)@\w+", self._line_number, command))
        if command.split()[0] in _RESUMING:
            return self.await_stop(*expected, command=command)
        return self._record(command, self.read_through(rf"(^|\n)(> |{_STOPPED})$"), expected)

    def await_stop(self, *expected, command="(waits)"):
        stop = rf"\n{_STOPPED}$|The application (exited|has been disconnected)\n"
        return self._record(command, self.read_through(stop), expected)

    def follow(self, script):
        """Each line is a command, and then each text that its reply must hold, after a `|`."""
        for line in script.strip().splitlines():
            self.ask(*map(str.strip, line.split(" | ")))

    @contextmanager
    def off_the_record(self):
        kept = self.transcript
        yield
        self.transcript = kept

    def _line_number(self, marker):
        (number,) = (at for at, line in enumerate(self._lines, 1) if line.endswith(f"// {marker[0]}"))
        return str(number)

    def _record(self, command, reply, expected):
        self.transcript += re.sub(_NUMBERING, "#", re.sub(_DEFERRING, "", f"$ {command}\n{reply}\n"))
        for text in expected:
            assert text in reply, self.transcript
        return reply
