"""The XML of a repository, as leniently as Maven reads it."""

import re
from html.entities import name2codepoint
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from jgo.maven import POM


class Document(POM):
    """A POM or a list of versions. Raises ValueError for anything else."""

    def __init__(self, file: Path, root_tag: str) -> None:
        # All that matters here is ASCII. Published POMs spell people's names in any encoding, and with HTML's entities.
        text = file.read_text("utf-8-sig", errors="replace").lstrip()
        try:
            super().__init__(re.sub(r"&(\w+);", _as_number, text))
        except (ParseError, RecursionError) as error:
            raise ValueError(f"it is not well-formed XML: {error}") from None
        self.root: Element = next(self.tree.iter())
        if self.root.tag != root_tag:
            raise ValueError(f"it has no <{root_tag}>")


def _as_number(entity: re.Match[str]) -> str:
    return f"&#{name2codepoint[entity[1]]};" if entity[1] in name2codepoint else entity[0]
