"""Arguments that do not come from the command line: @files and option variables. Each has its own quoting."""

import os
import re

from pyjava.launcher.errors import LaunchError

MAX_FILE_BYTES = 64 << 20

# A quotation ends at its closing mark, at the end of its line or at the end of the file.
_FILE_PIECE = re.compile(
    r"""(?P<space>[ \t\f\r\n]+)
      | (?P<plain>[^ \t\f\r\n\#"']++)(?!\#)
      | [^ \t\f\r\n\#"']*\#[^\r\n]*[ \t\f\r\n]*  # a comment, and the unquoted text that touches it
      | (?P<mark>["'])(?P<quoted>(?:(?!(?P=mark))[^\\\r\n]|\\[\r\n][ \t\f\r\n]*|\\.)*+)(?:(?P=mark)|(?P<cut>\\\Z))?
    """,
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:[\r\n][ \t\f\r\n]*|(.))")
_CONTROL_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t", "f": "\f"}

_VARIABLE_WORD = re.compile(r"""(?:[^\s"']|"[^"]*"|'[^']*')++""", re.ASCII)
_VARIABLE_QUOTATION = re.compile(r"""(["'])(.*?)\1""", re.DOTALL)


def read_text(path: str) -> str:
    """A file of arguments, decoded as the command line is. It may be a pipe."""
    with open(path, "rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise LaunchError(f"Error: Argument file size should not be larger than {MAX_FILE_BYTES}")
    return os.fsdecode(data)


def read_argument_file(path: str) -> list[str]:
    try:
        return split_argument_file(read_text(path))
    except IsADirectoryError:
        raise LaunchError(f"Error: Failed to read {path}") from None
    except OSError:
        raise LaunchError(f"Error: could not open `{path}'") from None


def split_argument_file(text: str) -> list[str]:
    words: list[str] = []
    parts: list[str] = []
    for piece in _FILE_PIECE.finditer(text):
        if piece["cut"]:  # the file ends inside an escape
            parts.clear()
        elif piece["plain"]:
            parts.append(piece["plain"])
        elif piece["mark"]:
            parts.append(_ESCAPE.sub(_unescape, piece["quoted"]))
        elif piece["space"] and parts:
            words.append("".join(parts))
            parts.clear()
    if last := "".join(parts):
        words.append(last)
    return [word.partition("\0")[0] for word in words]  # to `java` they are C strings


def _unescape(escape: re.Match[str]) -> str:
    character = escape[1] or ""
    return _CONTROL_CHARACTERS.get(character, character)


def split_variable(text: str) -> list[str] | None:
    """The words of an option variable, which has quotes but no escapes. None if a quote is unmatched."""
    if _VARIABLE_WORD.sub("", text).strip():
        return None
    return [_VARIABLE_QUOTATION.sub(r"\2", word) for word in _VARIABLE_WORD.findall(text)]
