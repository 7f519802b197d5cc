"""The hash chain over gate records and people's decisions."""

import hashlib
import json
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, Table, func, insert, literal_column, select

from judgeboard.storage.database import Database
from judgeboard.storage.schema import chain, timestamp
from judgeboard.storage.schema.clinical import review_notes, reviews, runs, scorings, sign_offs
from judgeboard.storage.schema.records import case_actions, gate_records

GENESIS = "0" * 64
_TABLES = {table.name: table for table in (gate_records, case_actions, reviews, sign_offs)}


def new_id() -> str:
    return secrets.token_hex(8)


def note_digest(salt: str, note: str) -> str:
    return _sha256(salt + note)


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _record_digest(record: Mapping[Any, Any]) -> str:
    # Nulls are left out, so that a migration can add a column without breaking the chain.
    values = {str(name): value for name, value in record.items() if value is not None}
    return _sha256(json.dumps(values, sort_keys=True, default=repr))


def next_link(previous: str, position: int, kind: str, record_id: str, digest: str) -> str:
    return _sha256(json.dumps([previous, position, kind, record_id, digest]))


def append(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> Sequence[RowMapping]:
    """Insert `rows` and chain them, inside the caller's write transaction. Returns them as stored."""
    before = connection.scalar(select(func.max(table.c.seq))) or 0
    connection.execute(insert(table), [{"id": new_id(), "created_at": timestamp(), **row} for row in rows])
    stored = (
        connection.execute(_as_stored(table).where(table.c.seq > before).order_by("seq")).mappings().all()
    )
    last = connection.execute(
        select(chain.c.position, chain.c.link).order_by(chain.c.position.desc()).limit(1)
    )
    position, link = last.first() or (0, GENESIS)
    entries = []
    for record in stored:
        if not record["sample"]:
            position += 1
            entry = {"kind": table.name, "record_id": record["id"], "digest": _record_digest(record)}
            link = next_link(link, position, **entry)
            entries.append({**entry, "position": position, "link": link})
    if entries:
        connection.execute(insert(chain), entries)
    return stored


@dataclass(frozen=True)
class Verification:
    records: int
    head: str
    fault: str | None


def verify(database: Database, earlier_head: str | None = None) -> Verification:
    """Check every link. `earlier_head`, kept elsewhere, also catches a removed tail or a rebuilt chain."""
    with database.read() as connection:
        unclaimed = {name: dict(_digests(connection, table)) for name, table in _TABLES.items()}
        link, count = GENESIS, 0
        head_seen = earlier_head in (None, GENESIS)
        for entry in connection.execute(select(chain).order_by(chain.c.position)):
            name = f"Record {entry.record_id} ({entry.kind}, position {count + 1})"
            digest = unclaimed.get(entry.kind, {}).pop(entry.record_id, None)
            if entry.position != count + 1:
                return Verification(
                    count, link, f"The record before {entry.record_id} was removed from position {count + 1}."
                )
            if entry.link != next_link(link, entry.position, entry.kind, entry.record_id, entry.digest):
                return Verification(count, link, f"{name} was reordered, or its link was changed.")
            if digest != entry.digest:
                return Verification(
                    count, link, f"{name} was {'changed or reordered' if digest else 'removed'}."
                )
            link, count = entry.link, count + 1
            head_seen = head_seen or link == earlier_head
        faults = [
            f"Record {record_id} ({kind}) is not in the chain."
            for kind, records in unclaimed.items()
            for record_id in records
        ]
        notes = select(reviews.c.id, reviews.c.note_digest, review_notes.c.salt, review_notes.c.note)
        faults += [
            f"The note on record {row.id} (reviews) was changed."
            for row in connection.execute(notes.join(review_notes))
            if note_digest(row.salt, row.note) != row.note_digest
        ]
    if not head_seen:
        faults.append("The given head is not in the chain: its tail was removed, or it was rebuilt.")
    return Verification(count, link, faults[0] if faults else None)


def _as_stored(table: Table) -> Any:
    """Raw values, so that a record too damaged to decode is still named."""
    return select(literal_column("*")).select_from(table)


def _digests(connection: Connection, table: Table) -> Iterator[tuple[str, str]]:
    for record in connection.execute(_as_stored(table).where(~_is_sample(table))).mappings():
        yield record["id"], _record_digest(record)


def _is_sample(table: Table) -> ColumnElement[bool]:
    """The flag alone is not enough, or it would excuse a forged row about a real case."""
    samples = select(gate_records.c.id).where(gate_records.c.origin == "sample")
    sample_scorings = select(scorings.c.id).join(runs).where(runs.c.sample)
    if table is gate_records:
        return table.c.sample & (table.c.origin == "sample")
    return table.c.sample & (
        table.c.record_id.in_(samples) if table is case_actions else table.c.scoring_id.in_(sample_scorings)
    )
