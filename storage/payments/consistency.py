"""The search indexes and daily totals are worked out from the records. This checks them, and makes them anew."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Row, TableClause, delete, insert, literal, select
from sqlalchemy.exc import DatabaseError

from judgeboard.storage.batches import in_batches
from judgeboard.storage.database import Database
from judgeboard.storage.payments.bodies import DAMAGE, Body, Part, detail_words
from judgeboard.storage.payments.texts import index
from judgeboard.storage.payments.totals import RECOUNTED
from judgeboard.storage.schema.records import (
    action_search,
    case_actions,
    gate_days,
    gate_records,
    part_search,
    record_parts,
    record_search,
    record_texts,
    source_parts,
)
from judgeboard.storage.scrub import removing_text

_INDEXED: dict[TableClause, tuple[Column[int], Callable[[Row[Any]], str]]] = {
    record_search: (record_texts.c.seq, lambda row: Body.unpacked(row.body).words(row.reference)),
    part_search: (source_parts.c.id, lambda row: Part(row.title, row.version, row.text).words),
    action_search: (case_actions.c.seq, lambda row: detail_words(row.detail)),
}


def disagreement(connection: Connection) -> str | None:
    if day := _wrong_day(connection):
        return f"The daily totals for {day} disagree with the records."
    if not (_links_agree(connection) and all(_index_agrees(connection, search) for search in _INDEXED)):
        return "The search index disagrees with the records."
    return None


def _wrong_day(connection: Connection) -> str | None:
    kept, counted = (
        {tuple(row[:4]): tuple(row[4:]) for row in connection.execute(rows)}
        for rows in (select(gate_days), RECOUNTED)
    )
    for key in kept | counted:
        for one, other in zip_longest(kept.get(key, ()), counted.get(key, ())):
            if None in (one, other) or isinstance(one, str) or not math.isclose(one, other, abs_tol=1e-9):
                return str(key[1])
    return None


def _words(
    connection: Connection, search: TableClause, *where: ColumnElement[bool]
) -> Iterator[tuple[int, str]]:
    key, words_of = _INDEXED[search]
    for row in connection.execute(select(key.label("key"), key.table).where(*where).order_by(key)):
        with suppress(*DAMAGE):
            yield row.key, words_of(row)


def _index_agrees(connection: Connection, search: TableClause) -> bool:
    """Index the text again in memory, and compare where each word occurs. Only temporary tables are written."""
    driver: Any = connection.connection.driver_connection
    tables = {
        "expected": "fts5(words, content='')",
        "expected_words": "fts5vocab(temp, expected, instance)",
        "kept_words": f"fts5vocab(main, {search.name}, instance)",
    }
    sums = 'SELECT term, count(*), total(doc), total(doc * "offset") FROM temp.{} GROUP BY term'
    with connection.begin_nested() as scratch:
        for name, module in tables.items():
            connection.exec_driver_sql(f"CREATE VIRTUAL TABLE temp.{name} USING {module}")
        driver.executemany(
            "INSERT INTO temp.expected (rowid, words) VALUES (?, ?)", _words(connection, search)
        )
        expected = connection.exec_driver_sql(sums.format("expected_words")).all()
        try:
            return expected == connection.exec_driver_sql(sums.format("kept_words")).all()
        except DatabaseError:
            return False
        finally:
            scratch.rollback()


def _links(connection: Connection, *where: ColumnElement[bool]) -> Iterator[tuple[int, set[str]]]:
    for seq, body in connection.execute(select(record_texts.c.seq, record_texts.c.body).where(*where)):
        with suppress(*DAMAGE):
            if digests := Body.unpacked(body).digests:
                yield seq, digests


def _links_agree(connection: Connection) -> bool:
    kept = defaultdict(set)
    for seq, digest in connection.execute(
        select(record_parts.c.seq, source_parts.c.digest).join(source_parts)
    ):
        kept[seq].add(digest)
    return kept == dict(_links(connection))


def rebuild(database: Database) -> None:
    """Live calls go on meanwhile, but a search misses what has not been reached yet."""
    with removing_text(database):
        with database.write() as connection:
            for table in (
                record_parts,
                record_texts,
            ):  # Erasure could never reach text whose record has gone.
                connection.execute(delete(table).where(table.c.seq.not_in(select(gate_records.c.seq))))
            connection.execute(delete(gate_days))
            connection.execute(insert(gate_days).from_select(list(gate_days.c), RECOUNTED))
        for search, (key, _) in _INDEXED.items():
            with database.write() as connection:
                connection.execute(insert(search), {search.name: "delete-all"})
                rows = connection.scalars(select(key).order_by(key)).all()
            in_batches(database, rows, partial(_index_again, search))


def _index_again(search: TableClause, connection: Connection, rows: Sequence[int]) -> None:
    these = _INDEXED[search][0].in_(rows)
    index(connection, search, list(_words(connection, search, these)))
    if search is record_search:
        connection.execute(delete(record_parts).where(record_parts.c.seq.in_(rows)))
        for seq, digests in list(_links(connection, these)):
            named = select(literal(seq), source_parts.c.id).where(source_parts.c.digest.in_(digests))
            connection.execute(insert(record_parts).from_select(list(record_parts.c), named))
