"""The one part of a class path that the launcher interprets, and not the class library: `dir/*`."""

import os


def expand_wildcards(class_path: str) -> str:
    return ":".join(path for entry in class_path.split(":") for path in _expand(entry))


def _expand(entry: str) -> list[str]:
    """The jars directly in the directory, in its own order. An entry that matches nothing stays as it is."""
    if os.path.basename(entry) != "*" or os.path.exists(entry):
        return [entry]
    directory = entry.removesuffix("*")
    try:
        names = os.listdir(directory or ".")
    except OSError:
        return [entry]
    return [directory + name for name in names if name.endswith((".jar", ".JAR")) and ":" not in name] or [entry]
