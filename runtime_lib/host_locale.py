"""The locale and the encoding that the environment asks for, found without changing those of the process."""

from __future__ import annotations

import codecs
import ctypes
import os
import sys
from functools import cache

# Those of the C library, each with its bit for `newlocale`.
_CATEGORIES = {
    **{"LC_CTYPE": 0, "LC_NUMERIC": 1, "LC_TIME": 2, "LC_COLLATE": 3, "LC_MONETARY": 4, "LC_MESSAGES": 5},
    **{"LC_PAPER": 7, "LC_NAME": 8, "LC_ADDRESS": 9, "LC_TELEPHONE": 10, "LC_MEASUREMENT": 11, "LC_IDENTIFICATION": 12},
}
_CODESET = 14
_LANGUAGES = {"C": "en", "POSIX": "en", "he": "iw", "id": "in"}
_SCRIPTS = {"arabic": "Arab", "cyrillic": "Cyrl", "devanagari": "Deva", "iqtelif": "Latn", "latin": "Latn"}
_VARIANTS = {"nynorsk": "NY", "valencia": "valencia"}

_POINTER = ctypes.c_void_p
_libc = ctypes.CDLL(None)
_new_locale = ctypes.CFUNCTYPE(_POINTER, ctypes.c_int, ctypes.c_char_p, _POINTER)(("newlocale", _libc))
_locale_item = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_int, _POINTER)(("nl_langinfo_l", _libc))
_free_locale = ctypes.CFUNCTYPE(None, _POINTER)(("freelocale", _libc))


class HostLocale:
    def __init__(self, environment: dict[bytes, bytes]) -> None:
        names = {category: _requested(category, environment) for category in _CATEGORIES}
        codesets = {category: _codeset_of(name, category) for category, name in names.items()}
        if None in codesets.values():  # `setlocale` takes all of the request or none
            names, codesets = dict.fromkeys(_CATEGORIES, b"C"), {"LC_CTYPE": _codeset_of(b"C", "LC_CTYPE")}
        codeset = str(codesets["LC_CTYPE"])
        self.encoding = "EUC-JP-LINUX" if codeset == "EUC-JP" else codeset
        self._codec = _codec_for(codeset)
        self.display = _parts_of(os.fsdecode(names["LC_MESSAGES"]))
        self.format = _parts_of(os.fsdecode(names["LC_CTYPE"]))
        # sun.jnu.encoding, that of file names and arguments. A Python program and its VMs must agree on it.
        self.names_encoding, self.names_codec = "UTF-8", "utf-8"
        if sys.getfilesystemencoding() != "utf-8":
            self.use_for_names()

    def use_for_names(self) -> None:
        """As `java` does, whatever Python's own choice. This is for the owner of the process to call."""
        self.names_encoding, self.names_codec = self.encoding, self._codec


@cache
def host_locale() -> HostLocale:
    """As in C, a process has one."""
    return HostLocale(inherited_environment())


def inherited_environment() -> dict[bytes, bytes]:
    """In the C locale, Python sets LC_CTYPE to a UTF-8 one for itself (PEP 538). This is without that change."""
    variables = dict(os.environb)
    if variables.get(b"LC_CTYPE") == b"C.UTF-8" and os.path.exists("/proc/self/environ"):
        del variables[b"LC_CTYPE"]
        with open("/proc/self/environ", "rb") as original:
            entries = original.read().split(b"\0")
        variables.update(entry.partition(b"=")[::2] for entry in entries if entry.startswith(b"LC_CTYPE="))
    return variables


def _requested(category: str, environment: dict[bytes, bytes]) -> bytes:
    return environment.get(b"LC_ALL") or environment.get(category.encode()) or environment.get(b"LANG") or b"C"


def _codeset_of(name: bytes, category: str) -> str | None:
    """None if the locale is not installed."""
    locale = _new_locale(1 << _CATEGORIES[category], name, None)
    if not locale:
        return None
    codeset: str = _locale_item(_CODESET, locale).decode()
    _free_locale(locale)
    return codeset


def _codec_for(codeset: str) -> str:
    try:
        return codecs.lookup(codeset).name
    except LookupError:
        return "utf-8"  # as the library does with a charset that it lacks


def _parts_of(name: str) -> dict[str, str | None]:
    """A name is `language_COUNTRY.encoding@modifier`, or an alias such as `de` or `german`."""
    name, _, modifier = ("en_US" if name in ("C", "POSIX") else name).partition("@")
    name = name.partition(".")[0]
    if "_" not in name and name not in ("C", "POSIX", "eo"):  # Esperanto has no country
        from locale import normalize

        name = normalize(name).partition(".")[0]
    language, _, country = name.partition("_")
    return {
        "language": _LANGUAGES.get(language, language),
        "country": country or None,
        "script": _SCRIPTS.get(modifier),
        "variant": _VARIANTS.get(modifier),
    }
