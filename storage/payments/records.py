"""Gate records: the compliance trail."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, delete, insert, select

from judgeboard.storage import chain
from judgeboard.storage.database import Database
from judgeboard.storage.errors import StorageError
from judgeboard.storage.payments.bodies import DAMAGE, Body, detail_words, wordless_result
from judgeboard.storage.payments.grounds import Grounds
from judgeboard.storage.payments.texts import StoredParts, Text, drop_texts, unindex, write_texts
from judgeboard.storage.payments.totals import add_to_days
from judgeboard.storage.schema import timestamp
from judgeboard.storage.schema.records import (
    action_search,
    case_actions,
    gate_days,
    gate_records,
    record_texts,
)

Origin = Literal["live", "replay", "sample"]
Purpose = Literal["call", "abandoned", "check", "retry", "resume", "replay", "trial"]
"""Only a call's answer was returned to a caller. An abandoned one was decided after its caller had gone."""
USUAL_PURPOSES: dict[Origin, Purpose] = {"live": "call", "replay": "replay", "sample": "trial"}
ErasedFor = Literal["request", "age"]


@dataclass(frozen=True)
class Record:
    id: str
    created_at: str
    origin: Origin
    outcome: str
    judge: str
    question: str
    grounds: Grounds
    result: str
    """The gate's result, as JSON."""
    milliseconds: int
    cost: float | None
    reference: str | None = None
    batch_key: str | None = None
    outage: str | None = None
    """The kind of outage that caused an escalation, if one did."""
    customer: str | None = None
    purpose: Purpose = "call"
    leads_to: str | None = None
    """The live record whose text this one reuses. Erasing that one erases this."""
    idempotency_key: str | None = None
    """Only a digest of it is stored, and read back."""
    request_digest: str | None = None
    erased_at: str | None = None
    erased_for: ErasedFor | None = None

    def text(self) -> Text:
        body, parts = Body.of(secrets.token_hex(16), self.question, self.grounds, self.result)
        return Text.of(self.reference, self.customer, body, parts)

    def erased(self, reason: ErasedFor) -> "Record":
        """Its decisions without its words. Age leaves the caller's ids, so that a later request finds the case."""
        left = replace(self, reference=None, customer=None) if reason == "request" else self
        return replace(
            left,
            question="",
            grounds=Grounds(()),
            result=wordless_result(self.result),
            batch_key=None,
            idempotency_key=None,
            request_digest=None,
            erased_at=timestamp(),
            erased_for=reason,
        )


class AlreadyStored(StorageError):
    def __init__(self, record: Record) -> None:
        super().__init__(f"Record {record.id} already has that idempotency key.")
        self.record = record


_COLUMNS = [field.name for field in fields(Record) if field.name in gate_records.c]
RECORDS = select(*(gate_records.c[name] for name in _COLUMNS), *list(record_texts.c)[1:]).join(record_texts)
_WITH_KEY = RECORDS.where(gate_records.c.idempotency_key == bindparam("key"))
_ERASED_ON_REQUEST = select(gate_records.c.seq).filter_by(id=bindparam("id"), erased_for="request")
_Packed = list[tuple[Record, Text]]


def store_records(database: Database, records: Sequence[Record]) -> None:
    """All are on disk when this returns, or none is. Calls from other threads share the commit."""
    keyed = (
        replace(one, idempotency_key=database.digest(one.idempotency_key)) if one.idempotency_key else one
        for one in records
    )
    packed = [(record, record.text()) for record in keyed]
    if packed and (earlier := database.write_together(_store_group, packed)):
        raise AlreadyStored(earlier)


def _store_group(connection: Connection, group: list[_Packed]) -> list[Record | None]:
    """For each caller, None, or the earlier record that has one of its idempotency keys."""
    accepted: _Packed = []
    taken: dict[str, Record] = {}
    outcomes = []
    for packed in group:
        keyed = {record.idempotency_key: record for record, _ in packed if record.idempotency_key}
        earlier = (taken.get(key) or _with_key(connection, key) for key in keyed)
        outcomes.append(next(filter(None, earlier), None))
        if not outcomes[-1]:
            taken |= keyed
            accepted += (_unless_erased(connection, record, text) for record, text in packed)
    if accepted:
        # A record that someone deleted by hand leaves its text behind, and that must not fail every later call.
        before = max(chain.last_seq(connection, table) for table in (gate_records, record_texts))
        rows = [
            {name: getattr(record, name) for name in _COLUMNS}
            | {"seq": seq, "sample": record.origin == "sample"}
            for seq, (record, _) in enumerate(accepted, before + 1)
        ]
        connection.execute(insert(gate_records), rows)
        write_texts(connection, {seq: text for seq, (_, text) in enumerate(accepted, before + 1)})
        chain.extend(connection, gate_records, before)
        add_to_days(connection, rows)
    return outcomes


def _unless_erased(connection: Connection, record: Record, text: Text) -> tuple[Record, Text]:
    """A check that ends just after its case was erased must not bring the text back."""
    if record.leads_to and connection.scalar(_ERASED_ON_REQUEST, {"id": record.leads_to}):
        record = record.erased("request")
        return record, record.text()
    return record, text


def select_records(connection: Connection, statement: Any, values: Any = None) -> list[Record]:
    """`statement` is `RECORDS`, with any conditions and order."""
    parts, found = StoredParts(connection), []
    for row in connection.execute(statement, values).mappings().all():
        try:
            body = Body.unpacked((stored := dict(row)).pop("body"))
            found.append(
                Record(**stored, question=body.question, grounds=body.grounds(parts), result=body.result)
            )
        except DAMAGE:
            raise StorageError(f"Record {row['id']} is damaged. Restore a backup.") from None
    return found


def load_record(database: Database, record_id: str) -> Record | None:
    with database.read() as connection:
        return next(iter(select_records(connection, RECORDS.where(gate_records.c.id == record_id))), None)


def record_with_key(database: Database, idempotency_key: str) -> Record | None:
    digest = database.digest(idempotency_key)
    with database.read() as connection:
        return _with_key(connection, digest)


def _with_key(connection: Connection, digest: str) -> Record | None:
    return next(iter(select_records(connection, _WITH_KEY, {"key": digest})), None)


def settled_results(database: Database, batch_keys: Iterable[str]) -> dict[str, str]:
    """The latest result under each key that no outage spoiled."""
    latest = select(record_texts.c.body).join(gate_records).filter_by(outage=None, batch_key=bindparam("key"))
    latest = latest.order_by(gate_records.c.seq.desc()).limit(1)
    with database.read() as connection:
        found = {key: connection.scalar(latest, {"key": key}) for key in batch_keys}
    return {key: Body.unpacked(body).result for key, body in found.items() if body}


def remove_sample_records(connection: Connection) -> None:
    actions = connection.execute(
        select(case_actions.c.seq, case_actions.c.detail).filter_by(sample=True)
    ).all()
    unindex(connection, action_search, ((seq, detail_words(detail)) for seq, detail in actions))
    drop_texts(connection, connection.scalars(select(gate_records.c.seq).filter_by(origin="sample")).all())
    connection.execute(delete(case_actions).where(case_actions.c.sample))
    connection.execute(delete(gate_records).where(gate_records.c.origin == "sample"))
    connection.execute(delete(gate_days).where(gate_days.c.origin == "sample"))
