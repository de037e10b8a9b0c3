"""Maven's local repository. What it has is used without a request, and the remotes supply the rest."""

from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from jgo.maven import MavenVersion

from pyjava.fetching.errors import FetchError
from pyjava.fetching.maven.artifacts import Artifact, Unfetched
from pyjava.fetching.maven.documents import Document
from pyjava.fetching.maven.downloads import Downloader
from pyjava.fetching.maven.profiles import text_of
from pyjava.fetching.maven.settings import Remote, Settings
from pyjava.fetching.maven.transport import NotFound, Unavailable
from pyjava.fetching.maven.versions import contains

_PARALLEL_DOWNLOADS = 5  # as in Maven


class Repository:
    def __init__(self, settings: Settings, downloader: Downloader) -> None:
        self._settings = settings
        self._downloader = downloader

    def path_of(self, artifact: Artifact) -> Path:
        return self._settings.local_repository / artifact.folder / artifact.file_name

    def fetch(self, artifact: Artifact) -> Path:
        if (target := self.path_of(artifact)).exists():
            return target
        failures: dict[Remote, Unavailable] = {}
        for remote in self._remotes_for(artifact):
            try:
                self._downloader.download(remote, self._remote_path(remote, artifact), target)
                return target
            except Unavailable as failure:
                failures[remote] = failure
        raise _unfetched(artifact, failures)

    def fetch_all(self, artifacts: Iterable[Artifact]) -> None:
        missing = [each for each in dict.fromkeys(artifacts) if not self.path_of(each).exists()]
        with ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool:
            try:
                for done in as_completed([pool.submit(self.fetch, each) for each in missing]):
                    done.result()
            except BaseException:
                self._downloader.cancel()
                pool.shutdown(cancel_futures=True)
                raise

    def exists(self, artifact: Artifact) -> bool:
        """Fetches it if so. Its absence is recorded too, so that the answer is known offline."""
        file = self.path_of(artifact)
        record = file.with_name(f"{file.name}.absent")
        try:
            return (file.exists() or not record.exists()) and self.fetch(artifact).exists()
        except Unfetched as error:
            if error.is_absent:
                record.touch()
            elif not self._settings.is_offline:
                raise
            return False

    def document(self, file: Path, root_tag: str) -> Document:
        try:
            return Document(file, root_tag)
        except ValueError as error:
            raise FetchError(f"delete {file}, which is damaged: {error}") from None

    def newest(self, artifact: Artifact, ranges: Collection[str]) -> str | None:
        """The newest release in all the ranges. The remotes are asked only if no version known so far will do."""
        for exact in (each[1:-1].strip() for each in ranges if "," not in each):
            return exact if all(contains(each, exact) for each in ranges) else None
        folder = artifact.folder_of_versions
        if known := self._newest_listed(folder, ranges):
            return known
        failures: dict[Remote, Unavailable] = {}
        for remote in self._remotes_for(artifact):
            try:
                self._download_metadata(remote, folder)
            except Unavailable as failure:
                failures[remote] = failure
        if not (newest := self._newest_listed(folder, ranges)) and len(failures) == len(self._settings.remotes):
            raise _unfetched(artifact.pom, failures)
        return newest

    def _newest_listed(self, folder: str, ranges: Collection[str]) -> str | None:
        lists = (self._settings.local_repository / folder).glob("maven-metadata-*.xml")
        listed = {each for file in lists for each in self.document(file, "metadata").values("*/versions/version")}
        releases = sorted(each for each in listed if each and not each.endswith("-SNAPSHOT"))
        fitting = (version for version in releases if all(contains(each, version) for each in ranges))
        return max(fitting, key=MavenVersion, default=None)

    def _remotes_for(self, artifact: Artifact) -> list[Remote]:
        if self._settings.is_offline:
            raise Unfetched(artifact, f"settings.xml says offline, and it is not in {self._settings.local_repository}")
        return self._settings.remotes

    def _remote_path(self, remote: Remote, artifact: Artifact) -> str:
        """A remote names a snapshot by the time of its build."""
        published = artifact
        if artifact.version.endswith("-SNAPSHOT"):
            with suppress(NotFound):
                metadata = self.document(self._download_metadata(remote, artifact.folder), "metadata").root
                time, number = (text_of(metadata, f"*/snapshot/{tag}") for tag in ("timestamp", "buildNumber"))
                if time:
                    published = replace(artifact, version=f"{artifact.version.removesuffix('SNAPSHOT')}{time}-{number}")
        return f"{artifact.folder}/{published.file_name}"

    def _download_metadata(self, remote: Remote, folder: str) -> Path:
        target = self._settings.local_repository / folder / f"maven-metadata-{quote(remote.id, safe='')}.xml"
        self._downloader.download(remote, f"{folder}/maven-metadata.xml", target)
        return target


def _unfetched(artifact: Artifact, failures: dict[Remote, Unavailable]) -> Unfetched:
    if all(isinstance(each, NotFound) for each in failures.values()):
        missing = "not found" if artifact.extension == "pom" else "it has no jar"
        return Unfetched(artifact, f"{missing} in {' or '.join(map(str, failures))}", is_absent=True)
    return Unfetched(artifact, "; ".join(f"{remote}: {failure}" for remote, failure in failures.items()))
