"""Where the cache is, and which of its files can be trusted. Each user has a folder, with a file for each version."""

from __future__ import annotations

import os
import stat
import time
from contextlib import suppress

MAX_STALE_BYTES = 256 << 20  # for the files of other versions, which another installation may still use
MAX_STALE_SECONDS = 30 * 24 * 3600

_FOLDER_PREFIX = "code-"


def default_directory() -> str:
    user_caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.environ.get("PYJAVA_CACHE") or os.path.join(user_caches, "pyjava")


def own_folder(directory: str) -> str:
    return os.path.join(directory, f"{_FOLDER_PREFIX}{os.geteuid()}")


def prepare_own_file(path: str) -> bool:
    """Make it if it is missing. Tells whether nobody else can write to it."""
    folder = os.path.dirname(path)
    if not os.path.isdir(folder):
        os.makedirs(os.path.dirname(folder), 0o700, exist_ok=True)
        os.makedirs(folder, 0o700, exist_ok=True)
    if not _is_safe_folder(folder, (os.geteuid(),)):
        return False
    if os.path.lexists(path) and not _is_private(path, (os.geteuid(),)):
        os.unlink(path)
    if not os.path.exists(path):
        with suppress(FileNotFoundError):  # another run is pruning too
            _prune_stale_files(folder)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    with suppress(OSError):
        os.utime(path)  # marks the file as in use
    return True


def inherited_file(own_path: str) -> str | None:
    """The same version's file in another user's folder: root's, as in a container image, or one copied to this user."""
    own, name = os.path.split(own_path)
    directory, owners = os.path.dirname(own), (0, os.geteuid())
    for entry in sorted(os.listdir(directory)):
        if entry.startswith(_FOLDER_PREFIX) and (folder := os.path.join(directory, entry)) != own:
            path = os.path.join(folder, name)
            if os.access(path, os.R_OK) and _is_safe_folder(folder, owners) and _is_private(path, owners):
                return path
    return None


def _is_safe_folder(folder: str, owners: tuple[int, ...]) -> bool:
    outer = os.stat(os.path.dirname(folder)).st_mode
    anyone_can_swap_it = outer & stat.S_IWOTH and not outer & stat.S_ISVTX
    return not anyone_can_swap_it and _is_private(folder, owners)


def _is_private(path: str, owners: tuple[int, ...]) -> bool:
    status = os.lstat(path)  # a symbolic link has every permission, so it never passes
    return status.st_uid in owners and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _prune_stale_files(folder: str) -> None:
    """Keep the most recently used files of other versions, within their limits of age and size."""
    files = [(entry.stat(), entry.path) for entry in os.scandir(folder)]
    kept_bytes = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        kept_bytes += status.st_size
        if kept_bytes > MAX_STALE_BYTES or status.st_mtime < time.time() - MAX_STALE_SECONDS:
            with suppress(OSError):
                os.unlink(path)
