"""Running totals by day, so that charts never scan the records."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, func, select
from sqlalchemy.dialects.sqlite import insert

from judgeboard.storage.schema.records import gate_days, gate_records

_day, _records = insert(gate_days), gate_records.c
_ADD_TO_DAY = _day.on_conflict_do_update(
    index_elements=list(gate_days.primary_key),
    set_={"slowest": func.max(gate_days.c.slowest, _day.excluded.slowest)}
    | {n: gate_days.c[n] + _day.excluded[n] for n in ("requests", "milliseconds", "unpriced", "cost")},
)
_KEY = (_records.origin, func.substr(_records.created_at, 1, 10), _records.judge, _records.outcome)
RECOUNTED = select(
    *_KEY,
    func.count(),
    func.sum(_records.milliseconds),
    func.max(_records.milliseconds),
    func.count() - func.count(_records.cost),
    func.total(_records.cost),
).group_by(*_KEY)
"""The rows that `gate_days` should hold."""


def add_to_days(connection: Connection, records: Iterable[Mapping[str, Any]]) -> None:
    days = [
        {
            "origin": record["origin"],
            "day": record["created_at"][:10],
            "judge": record["judge"],
            "outcome": record["outcome"],
            "requests": 1,
            "milliseconds": record["milliseconds"],
            "slowest": record["milliseconds"],
            "unpriced": int(record["cost"] is None),
            "cost": record["cost"] or 0.0,
        }
        for record in records
    ]
    connection.execute(_ADD_TO_DAY, days)
