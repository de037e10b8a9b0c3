"""The locale and the encoding that the environment asks for, found without changing those of the process."""

from __future__ import annotations

import ctypes
import os

_CATEGORIES = ("LC_CTYPE", "LC_MESSAGES", "LC_NUMERIC", "LC_TIME", "LC_COLLATE", "LC_MONETARY")
_LC_CTYPE_MASK = 1
_CODESET = 14
_SCRIPTS = {"arabic": "Arab", "cyrillic": "Cyrl", "devanagari": "Deva", "iqtelif": "Latn", "latin": "Latn"}
_VARIANTS = {"nynorsk": "NY", "valencia": "valencia"}

_POINTER = ctypes.c_void_p
_libc = ctypes.CDLL(None)
_new_locale = ctypes.CFUNCTYPE(_POINTER, ctypes.c_int, ctypes.c_char_p, _POINTER)(("newlocale", _libc))
_locale_item = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_int, _POINTER)(("nl_langinfo_l", _libc))
_free_locale = ctypes.CFUNCTYPE(None, _POINTER)(("freelocale", _libc))


class HostLocale:
    def __init__(self) -> None:
        names = {category: _requested(category) for category in _CATEGORIES}
        encodings = {name: _encoding_of(name) for name in set(names.values())}
        if not all(encodings.values()):  # `setlocale` takes all of the request or none
            names, encodings = dict.fromkeys(_CATEGORIES, "C"), {"C": _encoding_of("C")}
        self.encoding = encodings[names["LC_CTYPE"]]
        self.display = _parts_of(names["LC_MESSAGES"])
        self.format = _parts_of(names["LC_CTYPE"])


def _requested(category: str) -> str:
    own = None if category == "LC_CTYPE" and python_set_ctype() else os.environ.get(category)
    return os.environ.get("LC_ALL") or own or os.environ.get("LANG") or "C"


def python_set_ctype() -> bool:
    """In the C locale, Python puts a UTF-8 one in its own environment (PEP 538)."""
    if os.environ.get("LC_CTYPE") != "C.UTF-8" or not os.path.exists("/proc/self/environ"):
        return False
    with open("/proc/self/environ", "rb") as original:
        return b"LC_CTYPE=C.UTF-8" not in original.read().split(b"\0")


def _encoding_of(name: str) -> str | None:
    """None if the locale is not installed."""
    locale = _new_locale(_LC_CTYPE_MASK, os.fsencode(name), None)
    if not locale:
        return None
    encoding: str = _locale_item(_CODESET, locale).decode()
    _free_locale(locale)
    return "EUC-JP-LINUX" if encoding == "EUC-JP" else encoding


def _parts_of(name: str) -> dict[str, str | None]:
    """A name is `language_COUNTRY.encoding@modifier`."""
    name, _, modifier = name.partition("@")
    language, _, country = name.partition(".")[0].partition("_")
    return {
        "language": "en" if language in ("C", "POSIX") else language,
        "country": country or None,
        "script": _SCRIPTS.get(modifier),
        "variant": _VARIANTS.get(modifier),
    }
