"""Opening the SQLite database, and its two kinds of transaction."""

import hmac
import json
import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event, select
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import DBAPIError

from judgeboard.storage.capture import home_folder, make_private_folder
from judgeboard.storage.errors import StorageError
from judgeboard.storage.schema import settings

MIGRATIONS = Path(__file__).parent / "migrations"
_FILE_NAME = "judgeboard.db"
_WAIT_SECONDS = 60
_opening = threading.Lock()


def open_database(home: Path | None = None) -> "Database":
    """The database under `JUDGEBOARD_HOME`, created or upgraded as needed."""
    with _opening:
        return _shared(home or home_folder(), os.getpid())


def existing_database() -> "Database":
    """For commands that would report success on an empty one, were `JUDGEBOARD_HOME` wrong."""
    path = home_folder() / _FILE_NAME
    if not (path.exists() and path.stat().st_size):
        raise StorageError(f"There is no database in {home_folder()}. Check JUDGEBOARD_HOME.")
    return open_database()


@cache
def _shared(home: Path, _process: int) -> "Database":
    """Keyed by process too, since a connection must not cross a fork."""
    return Database(home)


class Database:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.path = home / _FILE_NAME
        self._turn = threading.Lock()
        self._engine = create_engine(
            URL.create("sqlite", database=str(self.path)),
            connect_args={"isolation_level": None, "timeout": _WAIT_SECONDS},
            hide_parameters=True,
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        weakref.finalize(self, self._engine.dispose)  # A clean close folds the log into the file.
        with self._explained():
            self._writer = self.lock("write")
            if not self.path.exists():
                self.path.touch(mode=0o600)
            if not self._is_current():
                from judgeboard.storage.migrations.upgrade import upgrade

                with self.exclusive():
                    upgrade(self.path)

    def _is_current(self) -> bool:
        known = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
        with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS)) as connection:
            if not connection.execute(
                "SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'"
            ).fetchone():
                return False
            version = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0]
        if version not in known:
            raise StorageError(f"{self.path} was written by a newer Judgeboard and is untouched. Upgrade.")
        return bool(version == known[-1])

    def lock(self, name: str) -> FileLock:
        """A lock between processes. The system frees it when its holder dies, even by `kill -9`."""
        return FileLock(make_private_folder(self.home / "locks") / name, mode=0o600)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Timeout:
            raise StorageError(f"Another program has been writing to {self.path} for too long.") from None
        except (DBAPIError, sqlite3.Error, OSError) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            is_damaged = getattr(cause, "sqlite_errorname", "").startswith(
                ("SQLITE_CORRUPT", "SQLITE_NOTADB")
            )
            advice = (
                "Restore a backup." if is_damaged else "Check the disk's free space and the folder's owner."
            )
            raise StorageError(f"The database at {self.path} cannot be used: {cause}. {advice}") from None

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Writers and checkpoints take turns: in SQLite before 3.51.3, a race between them can corrupt."""
        with self._explained(), self._turn, self._writer.acquire(_WAIT_SECONDS, poll_interval=0.003):
            yield

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._explained(), self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """On disk when the block ends. Never hold one across a judge call."""
        with self.exclusive(), self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def is_sound(self) -> bool:
        with self.read() as connection:
            return bool(connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok")

    def setting(self, key: str) -> Any:
        with self.read() as connection:
            return connection.scalar(select(settings.c.value).where(settings.c.key == key))

    def save_setting(self, key: str, value: Any) -> None:
        with self.write() as connection:
            connection.execute(insert(settings).prefix_with("OR REPLACE"), {"key": key, "value": value})

    def digest(self, *parts: object) -> str:
        """An opaque id. It is keyed by this database, so a patient's number cannot be guessed from an export."""
        return hmac.digest(self._secret, json.dumps(parts).encode(), "sha256").hex()[:32]

    @cached_property
    def _secret(self) -> bytes:
        return bytes.fromhex(self.setting("secret"))


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL", "temp_store = MEMORY"):
        connection.execute(f"PRAGMA {pragma}")
