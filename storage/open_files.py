"""Whether the files that our connections hold open are still the ones in the data folder."""

import sqlite3
from contextlib import closing
from pathlib import Path


class OpenFiles:
    """Make it while a connection is open, since the log exists only then."""

    def __init__(self, path: Path) -> None:
        self._path, self._log_path = path, path.with_name(f"{path.name}-wal")
        self._file, self._size = _look_at(path)
        self._log = _look_at(self._log_path)[0]

    def are_in_place(self) -> bool:
        # Nothing of ours shortens the file, so a shorter one has been overwritten, or vacuumed by hand.
        known_size = self._size
        file, size = _look_at(self._path)
        if file != self._file or size < known_size or _look_at(self._log_path)[0] != self._log:
            return False
        self._size = size
        return True

    def can_reopen(self) -> bool:
        """A file with another file's log would be corrupted by it."""
        same_file, same_log = _look_at(self._path)[0] == self._file, _look_at(self._log_path)[0] == self._log
        if not (same_file and same_log):
            return not (same_file or same_log)
        with closing(sqlite3.connect(self._path)) as connection:
            return bool(connection.execute("PRAGMA quick_check").fetchone()[0] == "ok")


def _look_at(path: Path) -> tuple[tuple[int, int] | None, int]:
    """A file's identity and size."""
    try:
        found = path.stat()
    except FileNotFoundError:
        return None, 0
    return (found.st_dev, found.st_ino), found.st_size
