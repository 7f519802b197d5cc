"""What support leads did about a case: closed it, retried it, or marked its verdict."""

from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import case, exists, func, select

from judgeboard.storage import chain
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import checked_name
from judgeboard.storage.payments.records import RECORDS, Record, load_record, select_records
from judgeboard.storage.schema.records import case_actions, gate_records

Kind = Literal["closed", "retried", "marked"]
_CLOSED, _RETRIED = (
    exists().where(case_actions.c.record_id == gate_records.c.id, case_actions.c.action == action)
    for action in ("closed", "retried")
)
_OUTAGE = case((gate_records.c.outage.is_not(None) & ~_RETRIED, gate_records.c.outage))
_later = gate_records.alias()
# A batch that was resumed has given its caller a newer result for that row.
_RESUMED = exists().where(_later.c.batch_key == gate_records.c.batch_key, _later.c.seq > gate_records.c.seq)
_ESCALATED = (gate_records.c.origin == "live") & (gate_records.c.outcome == "escalated")
_OPEN = _ESCALATED & ~_CLOSED & (gate_records.c.outage.is_(None) | ~_RESUMED)
_ACTIONS = select(
    *(case_actions.c[name] for name in ("record_id", "action", "person", "created_at", "detail"))
)
_MARKS = _ACTIONS.where(case_actions.c.action == "marked", ~case_actions.c.sample)


@dataclass(frozen=True)
class Action:
    record_id: str
    action: Kind
    person: str
    created_at: str
    detail: dict[str, Any]


def record_action(database: Database, record: Record, action: Kind, person: str, **detail: Any) -> None:
    row = {"record_id": record.id, "action": action, "person": checked_name(person, "Your name")}
    with database.write() as connection:
        if action == "closed" and connection.scalar(
            select(gate_records.c.id).filter_by(id=record.id).where(_CLOSED)
        ):
            raise InputError("Someone else has just closed this case.")
        chain.append(
            connection, case_actions, [{**row, "detail": detail, "sample": record.origin == "sample"}]
        )


def actions_on(database: Database, record_id: str) -> list[Action]:
    statement = _ACTIONS.where(case_actions.c.record_id == record_id).order_by(case_actions.c.seq)
    with database.read() as connection:
        return [Action(**row) for row in connection.execute(statement).mappings()]


def open_case_counts(database: Database) -> dict[str | None, int]:
    """Open escalations by the outage that caused them; None stands for those that need a person."""
    statement = select(_OUTAGE.label("kind"), func.count()).where(_OPEN).group_by("kind")
    with database.read() as connection:
        return dict(connection.execute(statement).all())


def open_cases(
    database: Database, outage: str | None, limit: int | None = None, offset: int = 0
) -> list[Record]:
    """Oldest first: that customer has waited longest."""
    oldest = select(gate_records.c.seq).where(_OPEN, _OUTAGE.is_(outage)).order_by("seq")
    statement = RECORDS.where(gate_records.c.seq.in_(oldest.limit(limit).offset(offset).correlate(None)))
    with database.read() as connection:
        return select_records(connection, statement.order_by(gate_records.c.seq))


def has_marks(database: Database) -> bool:
    with database.read() as connection:
        return connection.execute(_MARKS.limit(1)).first() is not None


def marked_cases(database: Database) -> list[tuple[Record, Action]]:
    """The latest mark on each verdict of a real case."""
    with database.read() as connection:
        rows = connection.execute(_MARKS.order_by(case_actions.c.seq)).mappings()
        latest = {(row["record_id"], row["detail"]["stage"]): Action(**row) for row in rows}
    return [(record, mark) for mark in latest.values() if (record := load_record(database, mark.record_id))]
