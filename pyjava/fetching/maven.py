"""Jars by their Maven coordinates."""

from collections.abc import Iterable
from pathlib import Path

from pyjava.fetching.errors import FetchError


def fetch_jars(coordinates: Iterable[str]) -> list[Path]:
    """The class path of these `group:artifact:version` coordinates, with all that they need at run time."""
    from jgo.maven import MavenContext

    named = list(coordinates)
    if not named:
        return []
    context = MavenContext()
    try:
        dependencies = [context.create_dependency(each) for each in named]
        for each in dependencies:
            each.raw = True
        direct, transitive = context.resolver.resolve(dependencies)
        return [each.artifact.resolve() for each in (*direct, *transitive) if each.type == "jar"]
    except (OSError, RuntimeError, ValueError) as error:
        raise FetchError(f"cannot fetch {', '.join(named)}: {error}") from None
