"""Getting deleted text off the disk, without rewriting the file or holding up live calls.

`secure_delete` zeroes a row where it stands. Copies outlive that in three places: the search indexes until they
are merged, the write-ahead log until it is emptied, and the unused middle of a page from which SQLite once moved
the row. VACUUM would clear the last, but it holds every writer for as long as it takes to copy the whole file.
"""

import os
import sqlite3
import struct
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import BinaryIO

from sqlalchemy import TableClause, func, insert, select

from judgeboard.storage.database import PAUSE_SECONDS, Database
from judgeboard.storage.errors import StorageError
from judgeboard.storage.open_files import raw_file
from judgeboard.storage.schema.records import SEARCH_INDEXES

_UNSCRUBBED = "unscrubbed"
_MERGED_PAGES, _SCRUBBED_PAGES = 100, 2000
_READERS_PATIENCE_SECONDS = 120
_HEADER_SIZES = {2: 12, 5: 12, 10: 8, 13: 8}
"""By the first byte of a b-tree page: see "B-tree Pages" in https://www.sqlite.org/fileformat.html."""
_UNAMBIGUOUS_PAGES = 2**25
"""Every other page in use starts with a page number, whose first byte is 0 or 1 in a file with fewer than this."""


@contextmanager
def removing_text(database: Database, *, any_due: bool = True) -> Iterator[None]:
    """What the block deletes is off the disk when it ends. If it is killed, the next one finishes the job."""
    with database.lock("removal"):
        if any_due:
            database.save_setting(_UNSCRUBBED, True)
        yield
        if is_unscrubbed(database):
            for search in SEARCH_INDEXES:
                _merge(database, search)
            _clear_pages(database)
            database.save_setting(_UNSCRUBBED, False)


def is_unscrubbed(database: Database) -> bool:
    return bool(database.setting(_UNSCRUBBED))


def _merge(database: Database, search: TableClause) -> None:
    """A negative count starts a merge of the whole index, and a positive one carries it on."""
    pages, changes = -_MERGED_PAGES, select(func.total_changes())
    while True:
        with database.write_a_batch() as connection:
            before = connection.execute(changes).scalar_one()
            connection.execute(insert(search), {search.name: "merge", "rank": pages})
            # New calls always leave a little to merge, so the end is a step that did not use up its pages.
            if connection.execute(changes).scalar_one() - before < _MERGED_PAGES:
                return
        pages = _MERGED_PAGES


def _clear_pages(database: Database) -> None:
    first, page_count = 0, 1
    while first < page_count:
        with _log_emptied(database) as connection:
            page_size, page_count, auto_vacuum = (
                connection.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("page_size", "page_count", "auto_vacuum")
            )
            if auto_vacuum or page_count >= _UNAMBIGUOUS_PAGES:
                raise StorageError(
                    f"{database.path} is too large to clear in place, or was set to auto_vacuum. "
                    "The text is deleted, but copies may stay on disk until you run VACUUM on it."
                )
            with raw_file(database.path) as file:
                cleared = _clear_gaps(file, first, page_size)
            if cleared:
                # Any commit makes other connections drop their cached pages, which they might write back.
                connection.execute("PRAGMA user_version = 0")
        first += _SCRUBBED_PAGES
        time.sleep(PAUSE_SECONDS)


@contextmanager
def _log_emptied(database: Database) -> Iterator[sqlite3.Connection]:
    """During the block nobody writes, and the file alone holds the database."""
    give_up = time.monotonic() + _READERS_PATIENCE_SECONDS
    while time.monotonic() < give_up:
        with (
            database.exclusive(),
            closing(sqlite3.connect(database.path, timeout=0.1, isolation_level=None)) as connection,
        ):
            if not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                yield connection
                return
        time.sleep(0.3)
    raise StorageError(
        "Another program is reading the database, so deleted text is still in its log. Run this again."
    )


def _clear_gaps(file: BinaryIO, first: int, page_size: int) -> bool:
    """Zero the space between each page's cell pointers and its cells. SQLite never reads it, so a crash is safe."""
    file.seek(first * page_size)
    pages, cleared = file.read(_SCRUBBED_PAGES * page_size), False
    for page in range(0, len(pages), page_size):
        if header := _HEADER_SIZES.get(pages[page]):
            cells, content = struct.unpack_from(">HH", pages, page + 3)
            start, end = page + header + 2 * cells, page + min(content or 65536, page_size)
            if pages.count(0, start, end) < end - start:
                file.seek(first * page_size + start)
                file.write(bytes(end - start))
                cleared = True
    if cleared:
        os.fsync(file.fileno())
    return cleared
