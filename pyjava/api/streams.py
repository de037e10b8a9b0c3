"""Python's streams behind System.in, System.out and System.err."""

from __future__ import annotations

import codecs
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, Any

Input = str | bytes | int | IO[Any] | None
Output = int | IO[Any] | None

# Release 17 reads the `sun.` ones.
_ENCODING_PROPERTIES = ("stdout.encoding", "stderr.encoding", "sun.stdout.encoding", "sun.stderr.encoding")


class StandardStreams:
    """A Java stream's writes go straight to the Python stream, so they are there when the Java call returns.

    Child processes and the VM's own reports need a descriptor. What they write to it is passed on at the next write.
    """

    def __init__(self, stdin: Input, stdout: Output, stderr: Output) -> None:
        self._own: list[IO[bytes]] = []
        self._passed_on: dict[int, int] = {}  # how much of each of the descriptors that stand in for a stream
        self.sinks: dict[int, Callable[[memoryview], None]] = {}
        self.properties = dict.fromkeys(_ENCODING_PROPERTIES, "UTF-8")
        self.descriptors = (self._input(stdin), self._output(stdout, "stdout", 1), self._output(stderr, "stderr", 2))

    def _new_file(self) -> int:
        self._own.append(TemporaryFile(buffering=0))  # noqa: SIM115
        return self._own[-1].fileno()

    def _input(self, source: Input) -> int:
        if source is None or isinstance(source, int):
            return source or 0
        if not isinstance(source, str | bytes | io.StringIO | io.BytesIO):
            self._source = source  # which closes its descriptor when it is freed
            return source.fileno()
        content = source if isinstance(source, str | bytes) else source.read()
        descriptor = self._new_file()
        with open(descriptor, "wb", closefd=False) as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.seek(0)
        return descriptor

    def _output(self, stream: Output, name: str, number: int) -> int:
        if isinstance(stream, int):
            return stream
        if stream is not None and not hasattr(stream, "write"):
            raise TypeError(f"{name} must be a stream, a file descriptor or None, not {type(stream).__name__}")
        descriptor = number if stream is None else self._new_file()
        if stream is not None:
            self._passed_on[descriptor] = 0
        decoder = codecs.getincrementaldecoder("utf-8")("replace")

        def write(data: memoryview) -> None:
            target: Any = getattr(sys, name) if stream is None else stream  # notebooks and tests replace sys.stdout
            content = self._take_written(descriptor) + bytes(data)
            try:
                if content and target is not None:
                    _write(target, content, decoder)
            except ValueError as error:  # it is closed
                raise BrokenPipeError from error

        self.sinks[descriptor] = write
        return descriptor

    def _take_written(self, descriptor: int) -> bytes:
        if (start := self._passed_on.get(descriptor)) is None:
            return b""
        written = os.pread(descriptor, os.fstat(descriptor).st_size - start, start)
        self._passed_on[descriptor] += len(written)
        return written

    def flush(self) -> None:
        for descriptor in self._passed_on:
            with suppress(OSError):
                self.sinks[descriptor](memoryview(b""))

    def close(self) -> None:
        self.flush()
        self._passed_on.clear()
        while self._own:
            self._own.pop().close()


def _write(target: Any, content: bytes, decoder: codecs.IncrementalDecoder) -> None:
    if hasattr(target, "buffer"):
        target.flush()
        target = target.buffer
    is_binary = isinstance(target, io.RawIOBase | io.BufferedIOBase) or "b" in str(getattr(target, "mode", ""))
    target.write(content if is_binary else decoder.decode(content))
    if hasattr(target, "flush"):
        target.flush()
