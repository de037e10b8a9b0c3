"""The links for string concatenation. A routine joins the usual pieces, and the call site's function all others."""

from __future__ import annotations

import re
from array import array
from typing import TYPE_CHECKING

from pyjava.vm.host.layout import slot_offset
from pyjava.vm.tier2.runtime.allocation import allocation_link
from pyjava.vm.tier2.runtime.links import CODE, Link
from pyjava.vm.tier2.runtime.offsets import PIECE_KINDS

if TYPE_CHECKING:
    from pyjava.vm.tier2.runtime.environment import Runtime

_END, _CONSTANT, _STRING, _INTEGER, _CHAR = range(len(PIECE_KINDS))
_BY_LETTER = {"L": _STRING, "C": _CHAR, **dict.fromkeys("BSIJ", _INTEGER)}
_SPECIFIER = re.compile("(%.)")


def join_in_machine_code(runtime: Runtime, link: Link, template: str, types: list[str]) -> None:
    """After the `CONCATENATION_WORDS`, each piece has its kind, and an argument's position or a constant's bytes."""
    if max(template, default="") > "\xff" or any(each[0] not in _BY_LETTER for each in types):
        return
    link.subject = constants = list[array]()  # type: ignore[type-arg]
    pieces: list[int] = []
    arguments = enumerate(types)
    for text in filter(None, _SPECIFIER.split(template)):
        if text[0] == "%" and text != "%%":
            position, descriptor = next(arguments)
            pieces += _BY_LETTER[descriptor[0]], position
        else:
            constants.append(array("b", (text % ()).encode("latin-1")))
            pieces += _CONSTANT, id(constants[-1])
    classes = [runtime.vm.classes.boot_class(name) for name in ("java/lang/String", "[B")]
    string_type = classes[0].instance_type()
    link.extend([allocation_link(runtime, each).address for each in classes])
    link.extend([id(string_type), slot_offset(string_type, "value"), slot_offset(string_type, "coder"), *pieces, _END])
    link[CODE] = runtime.addresses["concatenate"]
