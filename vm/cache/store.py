"""A table of byte strings on disk. Values are unmarshalled as code, so only a private, intact one is ever served.

Nothing here fails: a damaged, foreign or unwritable cache behaves as an empty one. So does any cache without SQLite.
"""

from __future__ import annotations

import os
import stat
import sys
import time
from _thread import RLock
from contextlib import suppress
from zlib import crc32

try:
    import _sqlite3  # the `sqlite3` wrapper also imports datetime, which doubles the cost
except ImportError:  # Python can be built without it
    HAS_SQLITE = False
else:
    HAS_SQLITE = True

MAX_FILE_BYTES = 512 << 20
MAX_STALE_BYTES = 256 << 20  # for the files of other versions, which another installation may still use
MAX_STALE_SECONDS = 30 * 24 * 3600
LOCK_WAIT_SECONDS = 2.0

# The packages of `vm` whose code decides what a cached value holds.
PRODUCERS = ("cache", "classfile", "host", "invoke", "ir", "tier1", "verifier")

_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, checksum INTEGER, value BLOB)"


class Store:
    """One SQLite file for this Python and this pyjava, shared by threads, forked children and concurrent runs."""

    def __init__(self, directory: str | None = None) -> None:
        self.directory = os.path.abspath(directory or default_directory())
        self.path = os.path.join(self.directory, f"code-{os.geteuid()}", f"{fingerprint()}.db")
        self._lock = RLock()
        self._process = os.getpid()
        self._database: _sqlite3.Connection | None = None
        self.was_empty = not (HAS_SQLITE and self._open())
        self.misses = 0

    @property
    def is_usable(self) -> bool:
        return self._database is not None

    def get(self, key: str) -> bytes | None:
        value = self._read(key)
        self.misses += value is None
        return value

    def _read(self, key: str) -> bytes | None:
        name = key.encode(errors="surrogatepass")
        with self._own_lock():
            if self._database is None:
                return None
            try:
                rows = self._database.execute("SELECT checksum, value FROM entries WHERE key = ?", (name,)).fetchall()
            except _sqlite3.Error as error:
                self._recover(error)
                return None
        for checksum, value in rows:
            if isinstance(value, bytes) and checksum == crc32(value, crc32(name)):
                return value
        return None

    def put_many(self, items: dict[str, bytes]) -> None:
        """Store all of `items` or none of them."""
        named = [(key.encode(errors="surrogatepass"), value) for key, value in items.items()]
        rows = [(name, crc32(value, crc32(name)), value) for name, value in named]
        with self._own_lock():
            if self._database is None or not rows:
                return
            try:
                with self._database as database:
                    database.execute("BEGIN IMMEDIATE")
                    database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
                    _evict_oldest(database)
            except _sqlite3.Error as error:
                self._recover(error)

    def close(self) -> None:
        with self._own_lock():
            database, self._database = self._database, None
            if database is not None:
                database.close()

    def _own_lock(self) -> RLock:
        """The lock, after replacing whatever a fork inherited: a connection must not serve two processes."""
        if self._process != os.getpid():
            self._process = os.getpid()
            interrupted = not self._lock.acquire(blocking=False)
            self._lock = RLock()
            if interrupted:
                # A thread of the parent was inside SQLite. Closing its connection would undo its transaction.
                self._abandoned, self._database = self._database, None
            elif self._database is not None:
                self.close()
                self._open()
        return self._lock

    def _open(self, replace_damaged: bool = True) -> bool:
        """Connect if that is possible and safe. True if there are entries."""
        try:
            if not self._prepare_private_file():
                return False
            self._database = _sqlite3.connect(
                self.path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._database.execute("PRAGMA synchronous = OFF")  # what a power cut tears, the checksums catch
            self._database.execute("PRAGMA page_size = 16384")  # most records then take one read
            self._database.execute("PRAGMA cache_size = 32")  # pages; a record is read once
            self._database.execute(_SCHEMA)
            return bool(self._database.execute("SELECT 1 FROM entries LIMIT 1").fetchall())
        except OSError:
            return False
        except (_sqlite3.Error, UnicodeDecodeError) as error:  # SQLite's message may quote a damaged schema
            if replace_damaged:
                self._recover(error)
            else:
                self.close()
            return False

    def _prepare_private_file(self) -> bool:
        folder = os.path.dirname(self.path)
        if not os.path.isdir(folder):
            os.makedirs(self.directory, 0o700, exist_ok=True)
            os.makedirs(folder, 0o700, exist_ok=True)
        outer = os.stat(self.directory).st_mode
        anyone_can_swap_folder = outer & stat.S_IWOTH and not outer & stat.S_ISVTX
        if anyone_can_swap_folder or not _is_private(folder):
            return False
        if os.path.lexists(self.path) and not _is_private(self.path):
            os.unlink(self.path)
        if not os.path.exists(self.path):
            with suppress(FileNotFoundError):  # another run is pruning too
                _prune_stale_files(folder)
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        with suppress(OSError):
            os.utime(self.path)  # marks the file as in use
        return True

    def _recover(self, error: Exception) -> None:
        """Start a damaged file again. After any other error (locked, full, read-only) do without the cache."""
        self.close()
        damage_codes = (_sqlite3.SQLITE_CORRUPT, _sqlite3.SQLITE_NOTADB, _sqlite3.SQLITE_ERROR)
        if getattr(error, "sqlite_errorcode", _sqlite3.SQLITE_CORRUPT) & 0xFF in damage_codes:
            with suppress(OSError):
                os.unlink(self.path)
            self._open(replace_damaged=False)


def default_directory() -> str:
    user_caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.environ.get("PYJAVA_CACHE") or os.path.join(user_caches, "pyjava")


def fingerprint() -> str:
    """Changes with the Python version and with any file of the code that produces cached values."""
    vm_folder = os.path.dirname(os.path.dirname(__file__))
    facts = [sys.version, str(sys.flags.optimize)]
    folders = [os.path.join(vm_folder, package) for package in PRODUCERS]
    for folder in folders:
        for entry in os.scandir(folder):
            if entry.name.endswith(".py"):
                status = entry.stat()
                facts.append(f"{entry.name} {status.st_size} {status.st_mtime_ns}")
            elif entry.name != "__pycache__" and entry.is_dir():
                folders.append(entry.path)
    return f"{sys.implementation.cache_tag}-{crc32(repr(sorted(facts)).encode()):08x}"


def _is_private(path: str) -> bool:
    status = os.lstat(path)  # a symbolic link has every permission, so it never passes
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _evict_oldest(database: _sqlite3.Connection) -> None:
    """Halve the table until it fits. SQLite reuses the freed pages, so the file stops growing."""
    while True:
        pages, free_pages, page_size = (
            database.execute(f"PRAGMA {name}").fetchall()[0][0]
            for name in ("page_count", "freelist_count", "page_size")
        )
        if (pages - free_pages) * page_size <= MAX_FILE_BYTES:
            return
        older_half = "SELECT rowid FROM entries ORDER BY rowid LIMIT (SELECT (count(*) + 1) / 2 FROM entries)"
        if not database.execute(f"DELETE FROM entries WHERE rowid IN ({older_half})").rowcount:
            return


def _prune_stale_files(folder: str) -> None:
    """Keep the most recently used files of other versions, within their limits of age and size."""
    files = [(entry.stat(), entry.path) for entry in os.scandir(folder)]
    kept_bytes = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        kept_bytes += status.st_size
        if kept_bytes > MAX_STALE_BYTES or status.st_mtime < time.time() - MAX_STALE_SECONDS:
            with suppress(OSError):
                os.unlink(path)
