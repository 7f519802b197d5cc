"""Whether the files that our connections hold open are still the ones in the data folder."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

_SCHEMA_COOKIE_AT = 40
_seeking = threading.Lock()


class _Look(NamedTuple):
    identity: tuple[int, int] | None = None
    size: int = 0
    modified: int = 0


class OpenFiles:
    """Make it while a connection is open, since the log exists only then."""

    def __init__(self, path: Path, schema_cookie: int) -> None:
        self._path, self._log_path = path, path.with_name(f"{path.name}-wal")
        self._file, self._log = _look_at(path), _look_at(self._log_path).identity
        self._cookie = schema_cookie.to_bytes(4, "big")

    def are_in_place(self) -> bool:
        before = self._file
        now = _look_at(self._path)
        if now.identity != before.identity or _look_at(self._log_path).identity != self._log:
            return False
        # A checkpoint never shortens the file or changes its cookie. Copying a backup over it does one or both.
        if now != before and (now.size < before.size or self._cookie_on_disk() != self._cookie):
            return False
        self._file = now
        return True

    def _cookie_on_disk(self) -> bytes:
        with raw_file(self._path) as file:
            file.seek(_SCHEMA_COOKIE_AT)
            return file.read(4)

    def can_reopen(self) -> bool:
        """A file with another file's log would be corrupted by it."""
        same_file = _look_at(self._path).identity == self._file.identity
        same_log = _look_at(self._log_path).identity == self._log
        if not (same_file and same_log):
            return not (same_file or same_log)
        with closing(sqlite3.connect(self._path)) as connection:
            return bool(connection.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok")


def _look_at(path: Path) -> _Look:
    try:
        found = path.stat()
    except FileNotFoundError:
        return _Look()
    return _Look((found.st_dev, found.st_ino), found.st_size, found.st_mtime_ns)


@contextmanager
def raw_file(path: Path) -> Iterator[BinaryIO]:
    """It is never closed: closing any handle on a file drops all of this process's locks on it, SQLite's too."""
    with _seeking:
        yield _opened(path, path.stat().st_ino, os.getpid())


@cache
def _opened(path: Path, _inode: int, _process: int) -> BinaryIO:
    handle = os.open(path, os.O_RDWR | getattr(os, "O_BINARY", 0))
    return os.fdopen(handle, "r+b", buffering=0, closefd=False)
