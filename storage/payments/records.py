"""Gate records: the compliance trail, and finding things in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import date, timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, column, delete, func, or_, select, table
from sqlalchemy.dialects.sqlite import insert

from judgeboard.storage import chain
from judgeboard.storage.database import Database
from judgeboard.storage.schema.records import case_actions, gate_days, gate_records

Origin = Literal["live", "replay", "sample"]
_search = table("gate_search", column("rowid"), column("words"))


@dataclass(frozen=True)
class Record:
    id: str
    created_at: str
    origin: Origin
    outcome: str
    judge: str
    question: str
    context: str
    result: str
    """The gate's result, as JSON."""
    milliseconds: int
    cost: float | None
    reference: str | None = None
    batch_key: str | None = None
    outage: str | None = None
    """The kind of outage that caused an escalation, if one did."""


RECORDS = select(*(gate_records.c[field.name] for field in fields(Record)))

_day = insert(gate_days)
_ADD_TO_DAY = _day.on_conflict_do_update(
    index_elements=list(gate_days.primary_key),
    set_={"slowest": func.max(gate_days.c.slowest, _day.excluded.slowest)}
    | {n: gate_days.c[n] + _day.excluded[n] for n in ("requests", "milliseconds", "unpriced", "cost")},
)


def store_records(database: Database, records: Sequence[tuple[Record, str]]) -> None:
    """Store each record with the words that a search should find it by. All are stored, or none."""
    rows = [{**vars(record), "sample": record.origin == "sample"} for record, _ in records]
    days = [
        {
            "origin": record.origin,
            "day": record.created_at[:10],
            "judge": record.judge,
            "outcome": record.outcome,
            "requests": 1,
            "milliseconds": record.milliseconds,
            "slowest": record.milliseconds,
            "unpriced": int(record.cost is None),
            "cost": record.cost or 0.0,
        }
        for record, _ in records
    ]
    with database.write() as connection:
        stored = chain.append(connection, gate_records, rows)
        # The index cannot forget a row and samples can be removed, so they are searched directly.
        words = [
            {"rowid": row["seq"], "words": text}
            for row, (_, text) in zip(stored, records, strict=True)
            if not row["sample"]
        ]
        if words:
            connection.execute(insert(_search), words)
        connection.execute(_ADD_TO_DAY, days)


def select_records(connection: Connection, statement: Any) -> list[Record]:
    return [Record(**row) for row in connection.execute(statement).mappings()]


def load_record(database: Database, record_id: str) -> Record | None:
    with database.read() as connection:
        return next(iter(select_records(connection, RECORDS.where(gate_records.c.id == record_id))), None)


def settled_results(database: Database, batch_keys: Iterable[str]) -> dict[str, str]:
    """The latest result under each key that no outage spoiled."""
    latest = select(gate_records.c.result).where(gate_records.c.outage.is_(None))
    latest = latest.order_by(gate_records.c.seq.desc()).limit(1)
    with database.read() as connection:
        found = {key: connection.scalar(latest.where(gate_records.c.batch_key == key)) for key in batch_keys}
    return {key: result for key, result in found.items() if result}


@dataclass(frozen=True)
class Search:
    origin: str | None = None
    text: str = ""
    outcome: str | None = None
    judge: str | None = None
    first_day: date | None = None
    last_day: date | None = None

    def conditions(self, source: Any, moment: Any) -> list[ColumnElement[bool]]:
        equal = {"origin": self.origin, "outcome": self.outcome, "judge": self.judge}
        found = [source.c[name] == value for name, value in equal.items() if value]
        if self.first_day:
            found.append(moment >= self.first_day.isoformat())
        if self.last_day:
            found.append(moment < (self.last_day + timedelta(days=1)).isoformat())
        return found


def find_records(database: Database, search: Search, limit: int, offset: int = 0) -> list[Record]:
    """Newest first. The text may be an id, a caller's reference, or words from the case."""
    records = gate_records.c
    conditions = search.conditions(gate_records, records.created_at)
    if text := search.text.replace("\0", " ").strip():
        phrase = '"{}"*'.format(text.replace('"', '""'))
        in_sample = or_(
            *(records[name].icontains(text, autoescape=True) for name in ("context", "question", "result"))
        )
        matches = (
            select(_search.c.rowid)
            .where(_search.c.words.match(phrase))
            .union_all(
                select(records.seq).where(records.id == text),
                select(records.seq).where(records.reference == text),
                select(records.seq).where(records.origin == "sample", in_sample),
            )
        )
        # Wrapped, the filters use no index, so the matches are read newest first and only until the page is full.
        conditions = [records.seq.in_(matches), *(condition.is_(True) for condition in conditions)]
    newest = (records.seq.desc(),) if text else (records.created_at.desc(), records.seq.desc())
    statement = RECORDS.where(*conditions).order_by(*newest).limit(limit).offset(offset)
    with database.read() as connection:
        return select_records(connection, statement)


def daily_totals(database: Database, search: Search) -> list[dict[str, Any]]:
    statement = select(gate_days).where(*search.conditions(gate_days, gate_days.c.day))
    with database.read() as connection:
        return [dict(row) for row in connection.execute(statement).mappings()]


def recorded_judges(database: Database) -> list[str]:
    with database.read() as connection:
        return list(connection.scalars(select(gate_days.c.judge).distinct().order_by("judge")))


def remove_sample_records(connection: Connection) -> None:
    connection.execute(delete(case_actions).where(case_actions.c.sample))
    connection.execute(delete(gate_records).where(gate_records.c.origin == "sample"))
    connection.execute(delete(gate_days).where(gate_days.c.origin == "sample"))
