"""Writing, reading and dropping the text of records, with its shared sources and its search index."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, TableClause, bindparam, delete, exists, insert, select

from judgeboard.storage.payments.bodies import Body, Part
from judgeboard.storage.schema.records import (
    part_search,
    record_parts,
    record_search,
    record_texts,
    source_parts,
)

_PART = select(source_parts.c.title, source_parts.c.version, source_parts.c.text).where(
    source_parts.c.digest == bindparam("digest")
)
_PART_ID = select(source_parts.c.id).where(source_parts.c.digest == bindparam("digest"))


@dataclass(frozen=True)
class Text:
    """A record's text, packed before the write lock is taken."""

    reference: str | None
    customer: str | None
    body: bytes
    words: str
    parts: list[Part]

    @classmethod
    def of(cls, reference: str | None, customer: str | None, body: Body, parts: list[Part]) -> "Text":
        return cls(reference, customer, body.packed(), body.words(reference), parts)


class StoredParts(dict[str, Part]):
    """Source parts by digest, each read once."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __missing__(self, digest: str) -> Part:
        if not (row := self._connection.execute(_PART, {"digest": digest}).first()):
            raise KeyError(digest)
        return self.setdefault(digest, Part(*row))


def write_texts(connection: Connection, texts: Mapping[int, Text]) -> None:
    """By the `seq` of their records."""
    parts = {part.digest: part for text in texts.values() for part in text.parts}
    part_ids = {digest: _part_id(connection, part) for digest, part in parts.items()}
    rows = [
        {"seq": seq, "reference": text.reference, "customer": text.customer, "body": text.body}
        for seq, text in texts.items()
    ]
    links = [
        {"seq": seq, "part_id": part_id}
        for seq, text in texts.items()
        for part_id in {part_ids[part.digest] for part in text.parts}
    ]
    _insert(connection, record_texts, rows)
    _insert(connection, record_parts, links)
    index(connection, record_search, ((seq, text.words) for seq, text in texts.items()))


def _part_id(connection: Connection, part: Part) -> int:
    if (part_id := connection.scalar(_PART_ID, {"digest": part.digest})) is None:
        row = {"digest": part.digest, "title": part.title, "version": part.version, "text": part.text}
        part_id = connection.execute(insert(source_parts), row).lastrowid
        index(connection, part_search, [(part_id, part.words)])
    return int(part_id)


def drop_texts(connection: Connection, seqs: Collection[int]) -> None:
    """Also drops each source that no other record uses."""
    rows = connection.execute(select(record_texts).where(record_texts.c.seq.in_(seqs)).order_by("seq")).all()
    unindex(
        connection, record_search, ((row.seq, Body.unpacked(row.body).words(row.reference)) for row in rows)
    )
    theirs = record_parts.c.seq.in_(seqs)
    in_use = exists().where(record_parts.c.part_id == source_parts.c.id, ~theirs)
    linked = source_parts.c.id.in_(select(record_parts.c.part_id).where(theirs))
    unused = connection.execute(select(source_parts).where(linked, ~in_use).order_by("id")).all()
    unindex(
        connection, part_search, ((row.id, Part(row.title, row.version, row.text).words) for row in unused)
    )
    connection.execute(delete(record_parts).where(theirs))
    connection.execute(delete(record_texts).where(record_texts.c.seq.in_(seqs)))
    if unused:
        gone = delete(source_parts).where(source_parts.c.id == bindparam("part"))
        connection.execute(gone, [{"part": row.id} for row in unused])


def index(connection: Connection, search: TableClause, words: Iterable[tuple[int, str]]) -> None:
    _insert(connection, search, [{"rowid": row, "words": text} for row, text in words if text.strip()])


def unindex(connection: Connection, search: TableClause, words: Iterable[tuple[int, str]]) -> None:
    """The index keeps no copy, so it must be told the very words that it was given."""
    rows = [{search.name: "delete", "rowid": row, "words": text} for row, text in words if text.strip()]
    _insert(connection, search, rows)


def _insert(connection: Connection, table: TableClause, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        connection.execute(insert(table), rows)
