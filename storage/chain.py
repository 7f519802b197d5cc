"""The hash chain over gate records, people's decisions and changes of settings.

A chained row changes only when its text is erased or masked. Its entry then stays as it was, so that older heads
still verify, and a later entry gives the row's digest before and after.
"""

import json
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, Table, false, func, insert, select

from judgeboard.storage.database import Database
from judgeboard.storage.digests import digests, row_digest, sha256, stored_rows
from judgeboard.storage.payments.bodies import DAMAGE
from judgeboard.storage.payments.consistency import disagreement
from judgeboard.storage.schema import all_tables, chain, changes, timestamp
from judgeboard.storage.schema.clinical import review_notes, reviews, runs, scorings
from judgeboard.storage.schema.records import case_actions, gate_records

GENESIS = "0" * 64
Amended = dict[str, dict[str, tuple[str, str]]]
"""Table, then row id, then the row's digest before and after."""
_HEAD = select(chain.c.position, chain.c.link).order_by(chain.c.position.desc()).limit(1)


def new_id() -> str:
    return secrets.token_hex(8)


def note_digest(salt: str, note: str) -> str:
    return sha256(salt + note)


def next_link(previous: str, position: int, kind: str, record_id: str, digest: str) -> str:
    return sha256(json.dumps([previous, position, kind, record_id, digest]))


def last_seq(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.max(table.c.seq))) or 0


def append(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> Sequence[RowMapping]:
    """Insert `rows` and chain them, inside the caller's write transaction. Returns them as stored."""
    before = last_seq(connection, table)
    connection.execute(insert(table), [{"id": new_id(), "created_at": timestamp(), **row} for row in rows])
    return extend(connection, table, before)


def extend(connection: Connection, table: Table, after: int) -> Sequence[RowMapping]:
    """Chain the rows that this transaction has inserted after the `seq` given."""
    stored = list(stored_rows(connection, table, table.c.seq > after))
    position, link = connection.execute(_HEAD).first() or (0, GENESIS)
    entries = []
    for record in stored:
        if not record["sample"]:
            position += 1
            entry = {"kind": table.name, "record_id": record["id"], "digest": row_digest(record)}
            link = next_link(link, position, **entry)
            entries.append({**entry, "position": position, "link": link})
    if entries:
        connection.execute(insert(chain), entries)
    return stored


def append_change(
    connection: Connection,
    kind: str,
    subject: str,
    person: str,
    detail: Mapping[str, Any],
    amended: Amended | None = None,
) -> None:
    row = {"kind": kind, "subject": subject, "person": person, "detail": detail, "amended": amended or None}
    append(connection, changes, [{**row, "sample": False}])


@contextmanager
def amending(connection: Connection, table: Table, seqs: Collection[int], amended: Amended) -> Iterator[None]:
    """Note in `amended` how the block changes these rows. Pass it to `append_change` in the same transaction."""
    these = (table.c.seq.in_(seqs), ~table.c.sample)
    before = dict(digests(connection, table, *these))
    yield
    for row_id, digest in digests(connection, table, *these):
        if digest != before[row_id]:
            amended.setdefault(table.name, {})[row_id] = (before[row_id], digest)


@dataclass(frozen=True)
class Verification:
    records: int
    head: str
    fault: str | None
    repairable: bool = False
    """The chain is intact, and the fault is in something that can be worked out again from it."""


def verify(database: Database, earlier_head: str | None = None) -> Verification:
    """Check every link. `earlier_head`, kept elsewhere, also catches a removed tail or a rebuilt chain."""
    with database.read() as connection:
        unclaimed = {
            table.name: dict(digests(connection, table, ~_is_sample(table)))
            for table in all_tables()
            if table.info.get("chained")
        }
        _undo_amendments(connection, unclaimed)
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
        if faults:
            return Verification(count, link, faults[0])
        fault = disagreement(connection)
    return Verification(count, link, fault, repairable=bool(fault))


def _undo_amendments(connection: Connection, found: dict[str, dict[str, str]]) -> None:
    """Step each amended row back to its first digest. A change at any step, before or after, breaks the trail."""
    steps = defaultdict(list)
    for change in stored_rows(connection, changes, changes.c.amended.is_not(None)):
        with suppress(*DAMAGE):  # The change is itself chained, so damage to it is reported.
            for kind, rows in json.loads(change["amended"]).items():
                for row_id, (before, after) in rows.items():
                    steps[kind, row_id].append((before, after))
    for (kind, row_id), trail in steps.items():
        if row_id in (rows := found.get(kind, {})):
            for before, after in reversed(trail):
                rows[row_id] = before if rows[row_id] == after else "changed"


def _is_sample(table: Table) -> ColumnElement[bool]:
    """The flag alone is not enough, or it would excuse a forged row about a real case."""
    if table is gate_records:
        return table.c.sample & (table.c.origin == "sample")
    if table is case_actions:
        samples = select(gate_records.c.id).where(gate_records.c.origin == "sample")
        return table.c.sample & table.c.record_id.in_(samples)
    if "scoring_id" in table.c:
        return table.c.sample & table.c.scoring_id.in_(select(scorings.c.id).join(runs).where(runs.c.sample))
    return false()
