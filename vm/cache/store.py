"""A table of byte strings on disk. Values are unmarshalled as code, so only a private, intact one is ever served.

Nothing here fails: a damaged or foreign cache behaves as an empty one, as does any cache without SQLite. One that
cannot be written is only read.
"""

from __future__ import annotations

import os
from _thread import RLock
from contextlib import suppress
from zlib import crc32

from pyjava.vm.cache.fingerprints import fingerprint
from pyjava.vm.cache.folders import default_directory, inherited_file, own_folder, prepare_own_file

try:
    import _sqlite3  # the `sqlite3` wrapper also imports datetime, which doubles the cost
except ImportError:  # Python can be built without it
    HAS_SQLITE = False
else:
    HAS_SQLITE = True

DEFAULT_SIZE = 512 << 20
LOCK_WAIT_SECONDS = 2.0

# Time is told by how many kilobytes have been written, and is the file's `user_version`. An entry that is read gets a
# new time only once it has aged by a part of the cache's size, so most warm runs write nothing.
_AGES = 16
_SCHEMA = """
PRAGMA page_size = 16384;  -- most records then take one read
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, used INTEGER, checksum INTEGER, value BLOB);
"""
_READ = "SELECT used, checksum, value FROM entries WHERE key = ?"
_DROP_OLDEST = """
DELETE FROM entries WHERE rowid IN (
    SELECT id FROM (
        SELECT rowid AS id, sum(length(key) + length(value)) OVER (ORDER BY used, rowid) - length(value) AS older
        FROM entries
    ) WHERE older < ?
)"""


class Store:
    """One SQLite file for this Python and this pyjava, shared by threads, forked children and concurrent runs."""

    def __init__(self, directory: str | None = None, size: int = DEFAULT_SIZE) -> None:
        self.directory = os.path.abspath(directory or default_directory())
        self.path = os.path.join(own_folder(self.directory), f"{fingerprint()}.db")
        self.size = size
        self.is_writable = False
        self.misses = 0
        self._lock = RLock()
        self._process = os.getpid()
        self._database: _sqlite3.Connection | None = None
        self._inherited: _sqlite3.Connection | None = None
        self._read_at: dict[bytes, int] = {}  # the time that each entry had, until it gets a new one
        self._time = 0
        if HAS_SQLITE:
            self._open()
        self.was_empty = not self._time and not self._inherited

    def get(self, key: str, is_expected: bool = True) -> bytes | None:
        name = key.encode(errors="surrogatepass")
        with self._own_lock():
            value = self._read(self._database, name) if self._database else None
            if value is None and self._inherited:
                value = self._read(self._inherited, name)
        self.misses += is_expected and value is None
        return value

    def _read(self, database: _sqlite3.Connection, name: bytes) -> bytes | None:
        try:
            for used, checksum, value in database.execute(_READ, (name,)).fetchall():
                if not isinstance(value, bytes) or checksum != crc32(value, crc32(name)):
                    raise _sqlite3.DatabaseError  # the fault may be in the index, where no write would mend it
                if database is self._database and isinstance(used, int):
                    self._read_at[name] = used
                return value
        except _sqlite3.Error as error:
            if database is self._inherited:
                self._inherited = None
            elif not self._replace_if_damaged(error):
                self._close_own()  # it is locked, and each further read would wait as long
        return None

    def put_many(self, items: dict[str, bytes]) -> None:
        """Store all of `items` or none of them, and then drop what has been used least recently."""
        named = [(key.encode(errors="surrogatepass"), value) for key, value in items.items()]
        rows = [(name, crc32(value, crc32(name)), value) for name, value in named]
        with self._own_lock():
            if self._database is None or not self.is_writable:
                return
            try:
                if rows or self._aged_entries() or _bytes_in(self._database) > self.size:
                    with self._database as database:
                        self._write(database, rows)
            except _sqlite3.Error as error:
                self.is_writable = self._replace_if_damaged(error)  # or else it is locked, full or read-only

    def _aged_entries(self) -> list[bytes]:
        aged = self._time - self.size // 1024 // _AGES
        return [name for name, used in self._read_at.items() if used < aged]

    def _write(self, database: _sqlite3.Connection, rows: list[tuple[bytes, int, bytes]]) -> None:
        database.execute("BEGIN IMMEDIATE")
        written = sum([len(value) for _, _, value in rows]) // 1024 + 1
        now = self._time = (_setting(database, "user_version") + written) % (1 << 31)
        database.execute(f"PRAGMA user_version = {now}")
        database.executemany(f"INSERT OR REPLACE INTO entries VALUES (?, {now}, ?, ?)", rows)
        for name in self._aged_entries():
            database.execute(f"UPDATE entries SET used = {now} WHERE key = ?", (name,))
            self._read_at[name] = now
        while (excess := _bytes_in(database) - self.size) > 0:
            if not database.execute(_DROP_OLDEST, (excess + self.size // 8,)).rowcount:
                break

    def sizes(self) -> list[tuple[str, int]]:
        """Of this user's entries, each with the start of its key, up to the first colon."""
        with self._own_lock():
            if self._database:
                with suppress(_sqlite3.Error):
                    rows = self._database.execute("SELECT key, length(value) FROM entries")
                    return [(key.partition(b":")[0].decode(errors="replace"), size) for key, size in rows]
        return []

    def close(self) -> None:
        with self._own_lock():
            self._close_own()
            inherited, self._inherited = self._inherited, None
            if inherited:
                inherited.close()

    def _close_own(self) -> None:
        database, self._database, self.is_writable = self._database, None, False
        if database:
            database.close()

    def _own_lock(self) -> RLock:
        """The lock, after replacing whatever a fork inherited: a connection must not serve two processes."""
        if self._process != os.getpid():
            self._process = os.getpid()
            interrupted = not self._lock.acquire(blocking=False)
            self._lock = RLock()
            if interrupted:
                # A thread of the parent was inside SQLite. Closing its connection would undo its transaction.
                self._abandoned = self._database, self._inherited
                self._database = self._inherited = None
            elif self._database or self._inherited:
                self.close()
                self._open()
        return self._lock

    def _open(self) -> None:
        self._open_own(replace_damaged=True)
        with suppress(OSError, _sqlite3.Error):
            if path := inherited_file(self.path):
                self._inherited = _connect(path)

    def _open_own(self, replace_damaged: bool) -> None:
        """Connect if that is possible and safe."""
        try:
            if prepare_own_file(self.path):
                database = self._database = _connect(self.path)
                self.is_writable = os.access(self.path, os.W_OK) and os.access(os.path.dirname(self.path), os.W_OK)
                self._time = _setting(database, "user_version")
                if self.is_writable and not self._time:
                    database.executescript(_SCHEMA)
        except OSError:
            pass
        except (_sqlite3.Error, UnicodeDecodeError) as error:  # SQLite's message may quote a damaged schema
            if not (replace_damaged and self._replace_if_damaged(error)):
                self._close_own()

    def _replace_if_damaged(self, error: Exception) -> bool:
        """Tells whether there is now a new file."""
        damage_codes = (_sqlite3.SQLITE_CORRUPT, _sqlite3.SQLITE_NOTADB, _sqlite3.SQLITE_ERROR)
        if getattr(error, "sqlite_errorcode", _sqlite3.SQLITE_CORRUPT) & 0xFF not in damage_codes:
            return False
        self._close_own()
        with suppress(OSError):
            os.unlink(self.path)
            self._open_own(replace_damaged=False)
        return self.is_writable


def _connect(path: str) -> _sqlite3.Connection:
    database = _sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    database.execute("PRAGMA synchronous = OFF")  # what a power cut tears, the checksums catch
    database.execute("PRAGMA cache_size = 64")  # pages, for the index; a record is read once
    return database


def _setting(database: _sqlite3.Connection, name: str) -> int:
    return database.execute(f"PRAGMA {name}").fetchall()[0][0]  # type: ignore[no-any-return]


def _bytes_in(database: _sqlite3.Connection) -> int:
    return (_setting(database, "page_count") - _setting(database, "freelist_count")) * _setting(database, "page_size")
