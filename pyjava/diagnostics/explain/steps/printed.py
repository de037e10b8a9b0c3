"""What the program writes to stdout and stderr between steps."""

from __future__ import annotations

import codecs

_MOST_AT_ONCE, _MOST_IN_ALL = 20_000, 200_000  # bytes
_STREAMS = {1: "stdout", 2: "stderr"}


class Printed:
    def __init__(self) -> None:
        self._decoders = {number: codecs.getincrementaldecoder("utf-8")("replace") for number in _STREAMS}
        self._pieces: list[list[str]] = []
        self._room, self._room_in_all = _MOST_AT_ONCE, _MOST_IN_ALL
        self.left_out = 0  # bytes

    def add(self, number: int, data: memoryview) -> None:
        kept = bytes(data[: min(self._room, self._room_in_all)])
        self._room -= len(kept)
        self._room_in_all -= len(kept)
        self.left_out += len(data) - len(kept)
        if text := self._decoders[number].decode(kept):
            if not self._pieces or self._pieces[-1][0] != _STREAMS[number]:
                self._pieces.append([_STREAMS[number], ""])
            self._pieces[-1][1] += text

    def take(self) -> list[list[str]]:
        """Each piece is a stream's name and a text."""
        pieces, self._pieces, self._room = self._pieces, [], _MOST_AT_ONCE
        return pieces
