"""Finding records by their words, reference, date, judge or policy."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, TableClause, and_, exists, func, or_, select

from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.payments.records import RECORDS, Record, select_records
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

MAX_WORDS = 50
_BATCH = 500
_records = gate_records.c


@dataclass(frozen=True)
class Search:
    origin: str | None = None
    text: str = ""
    """An id, a customer's id, part of a reference, or words that are all in the case."""
    outcome: str | None = None
    judge: str | None = None
    first_day: date | None = None
    last_day: date | None = None
    policy_title: str | None = None
    policy_version: str | None = None
    erased: bool | None = None
    """False leaves out the records that have no text left."""

    def conditions(self, source: Any, moment: Any) -> list[ColumnElement[bool]]:
        """Those that both a record and a day's totals can meet."""
        equal = {"origin": self.origin, "outcome": self.outcome, "judge": self.judge}
        found = [source.c[name] == value for name, value in equal.items() if value]
        if self.first_day:
            found.append(moment >= self.first_day.isoformat())
        if self.last_day and self.last_day < date.max:
            found.append(moment < (self.last_day + timedelta(days=1)).isoformat())
        return found

    @property
    def wanted(self) -> str:
        return self.text.replace("\0", " ").encode(errors="replace").decode().strip()


def find_records(database: Database, search: Search, limit: int, offset: int = 0) -> list[Record]:
    """Newest first. A search for text puts exact ids and references first, and live records before others."""
    with database.read() as connection:
        if not search.wanted:
            newest = RECORDS.where(*_filters(search)).order_by(
                _records.created_at.desc(), _records.seq.desc()
            )
            return select_records(connection, newest.limit(limit).offset(offset))
        # Wrapped, the filters use no index, so the matches are read newest first and only until the page is full.
        filters = [condition.is_(True) for condition in _filters(search)]
        live = _records.origin == "live"
        ranked: dict[int, None] = {}
        for match in (_named(search.wanted), _matching(connection, search.wanted)):
            for kind in (live.is_(True), live.is_(False)):
                if len(ranked) < offset + limit:
                    tier = select(_records.seq).where(match, kind, *filters).order_by(_records.seq.desc())
                    ranked |= dict.fromkeys(connection.scalars(tier.limit(offset + limit)))
        page = list(ranked)[offset : offset + limit]
        found = select_records(connection, RECORDS.where(_records.seq.in_(page)).order_by(_records.seq))
    by_seq = dict(zip(sorted(page), found, strict=True))
    return [by_seq[seq] for seq in page]


def count_records(database: Database, search: Search) -> int:
    with database.read() as connection:
        statement = select(func.count()).select_from(gate_records).where(*_conditions(connection, search))
        return connection.execute(statement).scalar_one()


def record_ids(database: Database, search: Search) -> list[str]:
    """Oldest first."""
    with database.read() as connection:
        statement = select(_records.id).where(*_conditions(connection, search)).order_by(_records.seq)
        return list(connection.scalars(statement))


def each_record(database: Database, search: Search) -> Iterator[Record]:
    """Oldest first. They are read in batches, so a slow consumer holds neither memory nor a transaction."""
    ids = record_ids(database, search)
    for start in range(0, len(ids), _BATCH):
        with database.read() as connection:
            batch = RECORDS.where(_records.id.in_(ids[start : start + _BATCH])).order_by(_records.seq)
            found = select_records(connection, batch)
        yield from found


def records_leading_to(database: Database, record_id: str) -> list[Record]:
    """The checks, retries and replays of a live case, oldest first."""
    with database.read() as connection:
        return select_records(
            connection, RECORDS.where(_records.leads_to == record_id).order_by(_records.seq)
        )


def recorded_policies(database: Database, search: Search | None = None) -> list[tuple[str, str, int]]:
    """The title and version of each source that has either, and how many records use it. Most used first."""
    names, uses = (source_parts.c.title, source_parts.c.version), func.count(record_parts.c.seq.distinct())
    statement = select(*names, uses).select_from(source_parts.join(record_parts).join(gate_records))
    statement = statement.where(or_(*(name != "" for name in names))).group_by(*names)
    with database.read() as connection:
        statement = statement.where(*_conditions(connection, search or Search()))
        return [
            (title, version, n) for title, version, n in connection.execute(statement.order_by(uses.desc()))
        ]


def daily_totals(database: Database, search: Search) -> list[dict[str, Any]]:
    statement = select(gate_days).where(*search.conditions(gate_days, gate_days.c.day))
    with database.read() as connection:
        return [dict(row) for row in connection.execute(statement).mappings()]


def recorded_judges(database: Database) -> list[str]:
    with database.read() as connection:
        return list(connection.scalars(select(gate_days.c.judge).distinct().order_by("judge")))


def _conditions(connection: Connection, search: Search) -> list[ColumnElement[bool]]:
    text = [_named(search.wanted) | _matching(connection, search.wanted)] if search.wanted else []
    return [*_filters(search), *text]


def _filters(search: Search) -> list[ColumnElement[bool]]:
    found = search.conditions(gate_records, _records.created_at)
    if search.erased is not None:
        found.append(_records.erased_at.is_not(None) if search.erased else _records.erased_at.is_(None))
    policy = {"title": search.policy_title, "version": search.policy_version}
    if named := {name: value for name, value in policy.items() if value is not None}:
        found.append(_uses(select(source_parts.c.id).filter_by(**named).correlate(None)))
    return found


def _uses(part_ids: Any) -> ColumnElement[bool]:
    links = record_parts.alias()
    # Adding nothing makes SQLite read a record's few links, rather than try each of many parts for it.
    return exists().where(links.c.seq == _records.seq, (links.c.part_id + 0).in_(part_ids))


def _reference(text: str) -> Any:
    """SQLite's own `lower` is quicker, but knows only ASCII."""
    return (func.lower if text.isascii() else func.casefold)(record_texts.c.reference)


def _named(text: str) -> ColumnElement[bool]:
    return _records.seq.in_(
        select(record_texts.c.seq)
        .where(_reference(text) == text.casefold())
        .union_all(
            select(record_texts.c.seq).where(record_texts.c.customer == text),
            select(_records.seq).where(_records.id == text.lower()).correlate(None),
        )
    )


def _matching(connection: Connection, text: str) -> ColumnElement[bool]:
    words = [word for word in dict.fromkeys(text.split()) if any(letter.isalnum() for letter in word)]
    if len(words) > MAX_WORDS:
        raise InputError(f"The search has {len(words):,} different words; the limit is {MAX_WORDS}.")
    in_reference = func.instr(_reference(text), text.casefold()) > 0
    by_reference = _records.seq.in_(select(record_texts.c.seq).where(in_reference))
    return by_reference | and_(*(_has(connection, word) for word in words)) if words else by_reference


def _has(connection: Connection, word: str) -> ColumnElement[bool]:
    """A word may be in the case, in one of its sources, or in what a lead typed about it."""

    def rows(search: TableClause) -> Any:
        return select(search.c.rowid).where(search.c.words.match('"{}"*'.format(word.replace('"', '""'))))

    acted = gate_records.alias()
    closed = select(acted.c.seq).join(case_actions, case_actions.c.record_id == acted.c.id)
    own = _records.seq.in_(
        rows(record_search).union_all(closed.where(case_actions.c.seq.in_(rows(action_search))))
    )
    return _uses(rows(part_search)) | own if connection.scalar(rows(part_search).limit(1)) else own
