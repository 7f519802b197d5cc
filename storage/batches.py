"""Long jobs, done in steps so short that a live call hardly waits for one."""

import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Table, delete, select, tuple_

from judgeboard.storage.database import Database

Item = TypeVar("Item")
_STEP_SECONDS = 0.1
_FEWEST = 10


def in_batches(
    database: Database,
    items: Sequence[Item],
    write: Callable[[Connection, Sequence[Item]], object],
    most: int = 500,
) -> None:
    """Give `write` each batch in a transaction of its own. Their size follows the time that the last one took."""
    start, size = 0, _FEWEST
    while start < len(items):
        with database.write_a_batch() as connection:
            began = time.monotonic()
            write(connection, items[start : start + size])
            seconds = max(time.monotonic() - began, 1e-6)
        start += size
        size = max(_FEWEST, min(int(size * _STEP_SECONDS / seconds), size * 4, most))


def delete_in_batches(database: Database, table: Table, *where: ColumnElement[bool]) -> None:
    """The rows are found without the write lock, so the conditions may be slow."""
    with database.read() as connection:
        keys = connection.execute(select(*table.primary_key).where(*where)).all()
    delete_by_key(database, table, keys)


def delete_by_key(database: Database, table: Table, keys: Sequence[Sequence[Any]]) -> None:
    def remove(connection: Connection, batch: Sequence[Sequence[Any]]) -> None:
        # SQLite uses no index for a list of pairs, so the first column is given alone too.
        first = next(iter(table.primary_key)).in_({key[0] for key in batch})
        connection.execute(
            delete(table).where(first, tuple_(*table.primary_key).in_([tuple(key) for key in batch]))
        )

    in_batches(database, keys, remove)
