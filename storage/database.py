"""Opening the SQLite database, and its two kinds of transaction."""

import hmac
import json
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine, event, select
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import DBAPIError

from judgeboard.storage.capture import home_folder, make_private_folder
from judgeboard.storage.errors import StorageError
from judgeboard.storage.forks import guard
from judgeboard.storage.open_files import OpenFiles
from judgeboard.storage.schema import settings
from judgeboard.storage.together import Item, Outcome, Together

MIGRATIONS = Path(__file__).parent / "migrations"
PAUSE_SECONDS = 0.02
_FILE_NAME = "judgeboard.db"
_WAIT_SECONDS = 60
_opening = threading.Lock()


def open_database(home: Path | None = None) -> "Database":
    """The database under `JUDGEBOARD_HOME`, created or upgraded as needed."""
    with guard.using(), _opening:
        return _shared(home or home_folder())


def existing_database() -> "Database":
    """For commands that would report success on an empty one, were `JUDGEBOARD_HOME` wrong."""
    path = home_folder() / _FILE_NAME
    if not (path.exists() and path.stat().st_size):
        raise StorageError(f"There is no database in {home_folder()}. Check JUDGEBOARD_HOME.")
    return open_database()


@cache
def _shared(home: Path) -> "Database":
    return Database(home)


@cache
def _versions() -> list[str]:
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


class Database:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.path = home / _FILE_NAME
        self._turn = threading.RLock()
        self._files: OpenFiles | None = None
        self._writer: FileLock | None = None
        self._secret = b""
        self._groups: dict[object, Together[Any, Any]] = {}
        self._engine = create_engine(
            URL.create("sqlite", database=str(self.path)),
            connect_args={"isolation_level": None, "timeout": _WAIT_SECONDS},
            hide_parameters=True,
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        weakref.finalize(self, self._engine.dispose)  # A clean close folds the log into the file.
        with guard.using(), self._explained():
            guard.watched.add(self)
            with self._writers_turn():
                if not self.path.exists():
                    self.path.touch(mode=0o600)
                self._open()

    def _open(self) -> None:
        """The caller holds the write lock."""
        if not self._is_current():
            from judgeboard.storage.migrations.upgrade import upgrade

            upgrade(self.path)
        with self._engine.connect() as connection:  # The pool keeps it, and so keeps the files open.
            secret = connection.scalar(select(settings.c.value).filter_by(key="secret"))
            cookie = connection.exec_driver_sql("PRAGMA schema_version").scalar_one()
            self._secret, self._files = bytes.fromhex(str(secret)), OpenFiles(self.path, cookie)

    def close(self) -> None:
        """The next use opens it again."""
        self._engine.dispose()
        self._files, self._writer = None, None

    def _is_current(self) -> bool:
        with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS)) as connection:
            if not connection.execute(
                "SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'"
            ).fetchone():
                return False
            return self._known_version(connection) == _versions()[-1]

    def _known_version(self, connection: Any) -> str:
        version: str = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0]
        if version not in _versions():
            raise StorageError(f"{self.path} was written by a newer Judgeboard and is untouched. Upgrade.")
        return version

    def _follow_files(self) -> None:
        """An open connection goes on working when its file is removed or replaced, and what it writes is lost."""
        if self._files and self._files.are_in_place():
            return
        if not (self.path.exists() and self.path.stat().st_size):
            raise StorageError(
                f"{self.path} has been removed. Restore a backup, or restart for an empty one."
            )
        if self._files and not self._files.can_reopen():
            raise StorageError(
                f"{self.path} was replaced while it was in use, or parted from its -wal file. "
                "Stop everything that uses it, and restore it as the operations manual describes."
            )
        self._engine.dispose()
        self._open()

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
    def _writers_turn(self) -> Iterator[None]:
        with self._turn:
            self._writer = self._writer or self.lock("write")
            with self._writer.acquire(_WAIT_SECONDS, poll_interval=0.003):
                yield

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Writers and checkpoints take turns: in SQLite before 3.51.3, a race between them can corrupt."""
        with guard.using(), self._explained(), self._writers_turn():
            self._follow_files()
            yield

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with guard.using(), self._explained():
            if not (self._files and self._files.are_in_place()):
                with self.exclusive():
                    pass
            with self._engine.connect() as connection:
                self._begin(connection, "BEGIN")
                yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """On disk when the block ends. Never hold one across a judge call."""
        with self.exclusive():
            files = self._files
            with self._engine.begin() as connection:
                self._begin(connection, "BEGIN IMMEDIATE")
                yield connection
            if not (files and files.are_in_place()):
                raise StorageError(f"{self.path} was removed or replaced during a write. Try again.")

    def _begin(self, connection: Connection, statement: str) -> None:
        driver: Any = connection.connection.driver_connection
        connection.exec_driver_sql(statement)
        if self._known_version(driver) != _versions()[-1]:
            self._files = None
            raise StorageError(f"{self.path} was replaced by an older copy. Try again, to upgrade it.")

    def write_together(
        self, write: Callable[[Connection, list[Item]], Sequence[Outcome]], item: Item
    ) -> Outcome:
        """`write` gets, in one transaction, this item and those that other threads are waiting to give it."""

        def commit(items: list[Item]) -> Sequence[Outcome]:
            with self.write() as connection:
                return write(connection, items)

        with guard.using():
            group: Together[Item, Outcome] = self._groups.setdefault(write, Together())
            return group.submit(item, commit)

    @contextmanager
    def write_a_batch(self) -> Iterator[Connection]:
        """One step of a long job. The pause lets every live call that is waiting go first."""
        with self.write() as connection:
            yield connection
        time.sleep(PAUSE_SECONDS)

    def is_sound(self) -> bool:
        with self.read() as connection:
            return bool(connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok")

    def setting(self, key: str) -> Any:
        with self.read() as connection:
            return connection.scalar(select(settings.c.value).where(settings.c.key == key))

    def save_setting(self, key: str, value: Any, connection: Connection | None = None) -> None:
        """With a `connection`, it joins that write transaction."""
        with nullcontext(connection) if connection else self.write() as writing:
            writing.execute(insert(settings).prefix_with("OR REPLACE"), {"key": key, "value": value})

    def digest(self, *parts: object) -> str:
        """An opaque id. It is keyed by this database, so a patient's number cannot be guessed from an export."""
        return hmac.digest(self._secret, json.dumps(parts).encode(), "sha256").hex()[:32]


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL", "temp_store = MEMORY"):
        connection.execute(f"PRAGMA {pragma}")
    connection.create_function("casefold", 1, lambda text: text and text.casefold(), deterministic=True)
