"""The classes that the application names, directly or through others. Much of a library is not among them."""

from __future__ import annotations

from pyjava.diagnostics.explain.class_path.classes import ClassPath
from pyjava.diagnostics.explain.class_path.declarations import Declarations


def used_by(class_path: ClassPath, declarations: Declarations, roots: list[str]) -> set[str]:
    used, pending = set(roots), list(roots)
    while pending:
        name = pending.pop()
        outline = class_path.outline(name) if name in class_path.suppliers else None
        providers = declarations.providers_of(name) if name in declarations.services else []
        found = {*(outline.mentions if outline else ()), *providers} - used
        used |= found
        pending += found
    return used


def application_classes(class_path: ClassPath) -> list[str]:
    """If no place is known to be the application's, it is taken to be the jars that no other one names."""
    suppliers = class_path.suppliers
    tops = class_path.own_places or set(class_path.places) - {
        suppliers[mentioned]
        for name, place in suppliers.items()
        if (outline := class_path.outline(name))
        for mentioned in outline.mentions
        if suppliers.get(mentioned, place) is not place
    }
    return [name for name, place in suppliers.items() if place in tops or not tops]
