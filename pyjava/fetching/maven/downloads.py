"""A download is checked under a name of its own and then renamed, so no process ever sees part of a file."""

import hashlib
import logging
import re
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyjava.fetching.maven.documents import Document
from pyjava.fetching.maven.progress import DownloadProgress
from pyjava.fetching.maven.settings import Remote
from pyjava.fetching.maven.transport import NotFound, Transport, Unavailable

_ALGORITHMS = ("sha1", "sha256", "sha512", "md5")  # SHA-1 first, as the one that every repository has
_ROOT_TAGS = {".pom": "project", ".xml": "metadata"}


class Downloader:
    def __init__(self) -> None:
        self._transport = Transport()
        self._progress = DownloadProgress()

    def cancel(self) -> None:
        self._transport.cancel()

    def close(self) -> None:
        self._progress.close()
        self._transport.close()

    def download(self, remote: Remote, path: str, target: Path) -> None:
        with self._transport.chunks(remote, path) as chunks, _replacing(target) as partial:
            self._progress.begin(target.name)
            with partial.open("xb") as file:
                for chunk in chunks:
                    self._progress.advance(file.write(chunk))
            has_checksum = self._verify_checksum(remote, path, partial)
            if target.suffix == ".jar" and not (has_checksum or zipfile.is_zipfile(partial)):
                raise Unavailable(f"{target.name} is not a whole jar")
            if root_tag := _ROOT_TAGS.get(target.suffix):
                try:
                    Document(partial, root_tag)
                except ValueError as error:
                    raise Unavailable(f"{target.name} is damaged: {error}") from None
        if not has_checksum:
            logging.getLogger(__name__).warning("warning: %s has no checksum in %s", target.name, remote)

    def _verify_checksum(self, remote: Remote, path: str, file: Path) -> bool:
        """False if the remote has none."""
        for algorithm in _ALGORITHMS:
            try:
                with self._transport.chunks(remote, f"{path}.{algorithm}") as chunks:
                    published = b"".join(chunks).decode(errors="replace").lower()
            except NotFound:
                continue
            with file.open("rb") as content:
                actual = hashlib.file_digest(content, algorithm).hexdigest()
            # Some have the file's name before or after the digest.
            if actual not in re.findall(r"[0-9a-f]+", published):
                raise Unavailable(f"{path.rpartition('/')[2]} does not match its {algorithm} checksum")
            return True
        return False


@contextmanager
def _replacing(target: Path) -> Iterator[Path]:
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{uuid.uuid4().hex}.part")
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
