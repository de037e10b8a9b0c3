"""`--explain-format=html`: a recording of steps as one page, which needs no server and no network.

The page is `page.html`, with the style sheets and scripts beside it inlined, and the recording as compressed JSON.
"""

from __future__ import annotations

import gzip
import html
import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any

from pyjava.vm.classfile.opcodes import OPCODES

_STYLES = ["page", "code", "memory"]
# They share one scope, and each uses only those before it.
_SCRIPTS = [
    *["dom", "recording", "values", "sentences", "narration", "listing", "code", "frames", "classes", "objects"],
    *["shapes", "layout", "routes", "arrows", "memory", "output", "controls", "main"],
]


def page_of(recording: dict[str, Any]) -> str:
    """The page is ASCII. No text of the program's is markup in it: the scripts put that into text nodes."""
    style = "\n".join(_read(f"styles/{name}.css") for name in _STYLES)
    script = "\n".join(['"use strict";', *(_read(f"scripts/{name}.js") for name in _SCRIPTS)])
    data = {"recording": recording, "opcodes": [each._asdict() for each in OPCODES]}
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), compresslevel=6, mtime=0)
    return Template(_read("page.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        data=b64encode(packed).decode(),
    )


def framed(page: str) -> str:
    """The page for a notebook. Its frame has an origin of its own, so it can touch neither the notebook nor another."""
    return (
        '<iframe title="Steps of a Java program" sandbox="allow-scripts"'
        f' style="width:100%;height:720px;border:1px solid #c9d1dc" srcdoc="{html.escape(page)}"></iframe>'
    )


def _read(name: str) -> str:
    return files(__name__).joinpath(name).read_text("ascii")


def _hash(inlined: str) -> str:
    """By which the page's Content-Security-Policy allows this text, and nothing else."""
    return "sha256-" + b64encode(sha256(inlined.encode()).digest()).decode()
