"""The cache's file: whatever happens to it, a value comes back exactly as stored or not at all."""

import os
import random
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from support.launch import launch

from pyjava.vm.cache import folders, store
from pyjava.vm.cache.store import Store

ITEMS = {f"java/lang/Thing{number}": bytes([number]) * 700 for number in range(40)}


def filled(directory):
    with closing(Store(str(directory))) as cache:
        cache.put_many(ITEMS)
        return Path(cache.path)


def read_back(directory):
    with closing(Store(str(directory))) as cache:
        return {key: value for key in ITEMS if (value := cache.get(key)) is not None}


def test_values_outlive_the_store(tmp_path):
    odd = {"": b"", "lone \ud800 surrogate\0": b"\0"}
    with closing(Store(str(tmp_path))) as cache:
        assert cache.was_empty
        cache.put_many(odd)
    with closing(Store(str(tmp_path))) as cache:
        assert not cache.was_empty
        assert {key: cache.get(key) for key in odd} == odd
        assert cache.get("absent") is None


def test_directory_comes_from_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PYJAVA_CACHE", str(tmp_path / "chosen"))
    assert folders.default_directory() == str(tmp_path / "chosen")
    monkeypatch.delenv("PYJAVA_CACHE")
    assert folders.default_directory() == str(tmp_path / "pyjava")


@pytest.mark.parametrize("seed", range(40))
def test_damage_never_yields_a_wrong_value_and_heals(tmp_path, seed):
    chance = random.Random(seed)
    file = filled(tmp_path)
    data = bytearray(file.read_bytes())
    for _ in range(chance.choice([1, 20, 2000])):
        data[chance.randrange(len(data))] = chance.randrange(256)
    file.write_bytes(data[: chance.choice([len(data), len(data), 5000])])
    assert read_back(tmp_path).items() <= ITEMS.items()
    filled(tmp_path)  # damage that only a write runs into costs that write
    filled(tmp_path)
    assert read_back(tmp_path) == ITEMS


def test_files_are_private(tmp_path):
    file = filled(tmp_path / "new")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, *file.parents[:2])] == [0o600, 0o700, 0o700]


@pytest.mark.parametrize("level", range(3))
def test_what_others_can_write_is_not_read(tmp_path, level):
    file = filled(tmp_path)
    [file, *file.parents][level].chmod(0o777)
    assert read_back(tmp_path) == {}


def test_an_unusable_directory_is_an_empty_cache(tmp_path):
    (tmp_path / "file").touch()
    filled(tmp_path / "file" / "cache")
    assert read_back(tmp_path / "file" / "cache") == {}


def test_another_version_sees_nothing_and_prunes_old_files(tmp_path, monkeypatch):
    old = filled(tmp_path)
    monkeypatch.setattr(store, "fingerprint", lambda: "second")
    assert read_back(tmp_path) == {}
    assert old.exists()
    os.utime(old, (0, 0))
    monkeypatch.setattr(store, "fingerprint", lambda: "third")
    assert sorted(path.name for path in filled(tmp_path).parent.iterdir()) == ["second.db", "third.db"]


def test_size_is_bounded_and_the_newest_entries_stay(tmp_path):
    with closing(Store(str(tmp_path), 200_000)) as cache:
        for number in range(200):
            cache.put_many({str(number): bytes(10_000)})
        assert (cache.get("0"), cache.get("199")) == (None, bytes(10_000))
        assert os.path.getsize(cache.path) < 250_000


def test_what_is_read_outlives_what_is_newer(tmp_path):
    def use(step):
        with closing(Store(str(tmp_path), 1 << 20)) as cache:
            step(cache)

    use(lambda cache: cache.put_many({"read": b"r" * 9000, "unread": b"u" * 9000}))
    for number in range(40):
        use(lambda cache, number=number: (cache.get("read"), cache.put_many({str(number): os.urandom(50_000)})))
    with closing(Store(str(tmp_path), 1 << 20)) as cache:
        assert [bool(cache.get(key)) for key in ("read", "unread", "0", "39")] == [True, False, False, True]


def test_the_command_shows_and_clears_it(pyjava, tmp_path):
    env = {"PYJAVA_CACHE": tmp_path / "cache", "PYJAVA_CACHE_SIZE": "2G"}
    file = filled(tmp_path / "cache")
    (tmp_path / "cache/notes.txt").touch()
    shown = pyjava("--cache", "show", env=env).stdout
    assert all(text in shown for text in (str(tmp_path / "cache"), "of 2,048.0 MB", "in 40 entries"))
    assert pyjava("--cache=clear", env=env).stdout.startswith("Removed ")
    assert (file.exists(), (tmp_path / "cache/notes.txt").exists()) == (False, True)
    refused = pyjava("--cache", "show", env=env | {"PYJAVA_CACHE_SIZE": "lots"})
    assert (refused.status, "PYJAVA_CACHE_SIZE must be a size" in refused.stderr) == (1, True)


def test_threads_and_forked_children_share_a_store(tmp_path):
    with closing(Store(str(tmp_path))) as cache:
        if (child := os.fork()) == 0:
            cache.put_many({"child": b"written"})
            os._exit(0)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda key: cache.put_many({key: ITEMS[key]}), ITEMS))
        os.waitpid(child, 0)
        assert cache.get("child") == b"written"
    assert read_back(tmp_path) == ITEMS


def test_without_sqlite_the_store_is_empty_and_makes_no_file(tmp_path):
    script = """if True:
        import sys
        sys.modules["_sqlite3"] = None
        from pyjava.vm.cache.store import Store
        store = Store("cache")
        store.put_many({"key": b"value"})
        print(store.is_writable, store.get("key"), store.close())
    """
    assert launch([sys.executable, "-c", script], cwd=tmp_path) == ("False None None\n", "", 0)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_without_sqlite_a_program_runs(tmp_path):
    script = "import sys; sys.modules['_sqlite3'] = None; from pyjava.launcher.main import main; main()"
    stdout, stderr, status = launch([sys.executable, "-c", script], "--version", cwd=tmp_path)
    assert ("pyjava" in stdout, stderr, status) == (True, "", 0)
