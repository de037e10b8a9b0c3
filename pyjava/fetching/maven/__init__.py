"""Jars by their Maven coordinates. docs/dependencies.md has the rules."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from pyjava.fetching.errors import FetchError


def fetch_jars(coordinates: Iterable[str]) -> list[Path]:
    """The class path of these `group:artifact:version` coordinates, with all that they need at run time.

    Whatever Maven's local repository lacks is downloaded into it. Raises FetchError.
    """
    texts = [coordinates] if isinstance(coordinates, str) else list(coordinates)
    if not texts:
        return []
    # jgo and Requests take longer to import than a VM takes to start.
    from pyjava.fetching.maven.artifacts import Artifact
    from pyjava.fetching.maven.downloads import Downloader
    from pyjava.fetching.maven.graph import Graph
    from pyjava.fetching.maven.repository import Repository
    from pyjava.fetching.maven.settings import read_settings

    named = [Artifact.parse(str(each)) for each in texts]
    try:
        with closing(Downloader()) as downloader:
            repository = Repository(read_settings(), downloader)
            return [repository.path_of(each) for each in Graph(repository).class_path(named)]
    except (OSError, ValueError) as error:
        raise FetchError(f"cannot fetch {', '.join(map(str, named))}: {error}") from None
