"""What was done about a case after the gate decided it, and which cases still wait in the Inbox."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Integer, case, cast, exists, func, select

from judgeboard.storage.database import Database
from judgeboard.storage.limits import checked_name
from judgeboard.storage.payments.case_history import append_action
from judgeboard.storage.payments.records import RECORDS, Record, load_record, select_records
from judgeboard.storage.schema import settings
from judgeboard.storage.schema.records import case_actions, gate_records

Kind = Literal["closed", "retried", "marked", "caller_left", "collected"]
FOR_A_PERSON = "person"
"""The Inbox's group for cases that no outage explains. Every other group is named after its outage."""

_records = gate_records.c
_CLOSED, _RETRIED = (
    exists().where(case_actions.c.record_id == _records.id, case_actions.c.action == action)
    for action in ("closed", "retried")
)
_OUTAGE = case((_records.outage.is_not(None) & ~_RETRIED, _records.outage))
_later = gate_records.alias()
# Until schema 0003, running a file again settled its outage cases with no action. They stay settled.
_SETTLED_BY_A_RERUN = exists().where(
    _later.c.batch_key == _records.batch_key,
    _later.c.seq > _records.seq,
    _later.c.seq
    <= select(cast(settings.c.value, Integer)).filter_by(key="reruns_settle_until").scalar_subquery(),
)
_ESCALATED = (_records.origin == "live") & (_records.outcome == "escalated") & _records.erased_at.is_(None)
OPEN = _ESCALATED & ~_CLOSED & (_records.outage.is_(None) | ~_SETTLED_BY_A_RERUN)
_ACTIONS = select(
    *(case_actions.c[name] for name in ("record_id", "action", "person", "created_at", "detail"))
).order_by(case_actions.c.seq)
_MARKS = _ACTIONS.where(
    case_actions.c.action == "marked",
    ~case_actions.c.sample,
    exists().where(_records.id == case_actions.c.record_id, _records.erased_at.is_(None)),
)


@dataclass(frozen=True)
class Action:
    record_id: str
    action: Kind
    person: str
    created_at: str
    detail: dict[str, Any]


def record_action(database: Database, record: Record, action: Kind, person: str, **detail: Any) -> Action:
    """A case is closed once: a second closing stores nothing, and returns the first."""
    person = checked_name(person, "Your name")
    with database.write() as connection:
        if action != "closed" or not _actions(connection, record.id, action):
            append_action(connection, record.id, action, person, detail)
        return _actions(connection, record.id, action)[-1]


def _actions(connection: Connection, record_id: str, action: Kind | None = None) -> list[Action]:
    rows = connection.execute(_ACTIONS.where(case_actions.c.record_id == record_id)).mappings()
    return [Action(**row) for row in rows if action in (None, row["action"])]


def actions_on(database: Database, record_id: str) -> list[Action]:
    with database.read() as connection:
        return _actions(connection, record_id)


def open_case_counts(database: Database) -> dict[str | None, int]:
    """Open escalations by the outage that caused them; None stands for those that need a person."""
    statement = select(_OUTAGE.label("kind"), func.count()).where(OPEN).group_by("kind")
    with database.read() as connection:
        return dict(connection.execute(statement).all())


def _open_in(group: str | None) -> ColumnElement[bool]:
    return OPEN if group is None else OPEN & _OUTAGE.is_(None if group == FOR_A_PERSON else group)


def _seq_of(record_id: str) -> ColumnElement[int]:
    return select(_later.c.seq).where(_later.c.id == record_id).scalar_subquery()


def open_cases(
    database: Database,
    group: str | None = None,
    limit: int | None = None,
    offset: int = 0,
    *,
    after: str | None = None,
) -> list[Record]:
    """Oldest first: that customer has waited longest. With no group, all of them."""
    oldest = select(_records.seq).where(_open_in(group)).order_by("seq").limit(limit).offset(offset)
    if after:
        oldest = oldest.where(_records.seq > _seq_of(after))
    statement = RECORDS.where(_records.seq.in_(oldest.correlate(None))).order_by(_records.seq)
    with database.read() as connection:
        return select_records(connection, statement)


def group_of(database: Database, record_id: str) -> str | None:
    """None for a case that is not open."""
    statement = select(func.coalesce(_OUTAGE, FOR_A_PERSON)).where(_records.id == record_id, OPEN)
    with database.read() as connection:
        group: str | None = connection.scalar(statement)
    return group


def cases_ahead_of(database: Database, record_id: str, group: str) -> int:
    statement = select(func.count()).where(_open_in(group), _records.seq < _seq_of(record_id))
    with database.read() as connection:
        return connection.scalar(statement) or 0


def spoiled_records(database: Database, batch_keys: Iterable[str]) -> dict[str, str]:
    """For each row of a batch that an outage escalated, the id of its live case."""
    spoiled = select(_records.batch_key, _records.id).where(_ESCALATED, _records.outage.is_not(None))
    wanted = set(batch_keys)
    with database.read() as connection:
        rows = connection.execute(spoiled.order_by(_records.seq))
        return {key: record_id for key, record_id in rows if key in wanted}


def has_marks(database: Database) -> bool:
    with database.read() as connection:
        return connection.execute(_MARKS.limit(1)).first() is not None


def marked_cases(database: Database) -> list[tuple[Record, Action]]:
    """The latest mark on each verdict of a real case."""
    with database.read() as connection:
        rows = connection.execute(_MARKS).mappings()
        latest = {(row["record_id"], row["detail"]["stage"]): Action(**row) for row in rows}
    return [(record, mark) for mark in latest.values() if (record := load_record(database, mark.record_id))]
