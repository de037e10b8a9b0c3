import os

import pytest
from support.maven_repository import Repository, mirror, tags, write_settings


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """A Maven repository that mirrors every other, for a user whose home is tmp_path."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in [each for each in os.environ if each.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Repository() as remote:
        write_settings(tmp_path, tags(mirrors=mirror(remote.url)))
        yield remote
