"""A consistent copy of the database, even while a run is writing."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from judgeboard.storage.capture import make_private_folder
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError, StorageError


def back_up(database: Database, target: Path) -> None:
    if target.exists():
        raise InputError(f"{target} already exists, and a backup never overwrites. Choose another name.")
    try:
        with tempfile.TemporaryDirectory(dir=make_private_folder(target.absolute().parent)) as folder:
            partial = Path(folder) / "backup"
            partial.touch(mode=0o600)
            with (
                database.read(),  # It notices a file that has gone, which `connect` would make anew.
                closing(sqlite3.connect(database.path, timeout=60)) as source,
                closing(sqlite3.connect(partial)) as copy,
            ):
                source.backup(copy)
            partial.replace(target)
    except (OSError, sqlite3.Error) as error:
        raise StorageError(f"The backup could not be written to {target}: {error}.") from None
