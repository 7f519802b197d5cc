"""Removing payment text: one customer's on request, or everyone's once it is old."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select, update

from judgeboard.storage import chain
from judgeboard.storage.batches import delete_by_key, in_batches
from judgeboard.storage.changes import record_removal
from judgeboard.storage.database import Database
from judgeboard.storage.owned import among, delete_owned
from judgeboard.storage.payments import copies
from judgeboard.storage.payments.actions import OPEN
from judgeboard.storage.payments.bodies import wordless_detail
from judgeboard.storage.payments.records import RECORDS, ErasedFor, select_records
from judgeboard.storage.payments.rewriting import rewrite_actions, rewrite_records
from judgeboard.storage.schema import jobs
from judgeboard.storage.schema.calibrations import calibration_texts, calibrations
from judgeboard.storage.schema.records import gate_records, record_texts
from judgeboard.storage.schema.scenarios import scenarios
from judgeboard.storage.scrub import removing_text

_records = gate_records.c
_IDS = select(_records.id).where(~_records.sample).order_by(_records.seq.desc())
"""Newest first, so that a case goes after its checks and replays, and a second try still finds them all by it."""


@dataclass(frozen=True)
class CustomerText:
    customer: str | None
    reference: str | None
    record_ids: list[str]
    references: set[str]
    open_cases: int
    scenarios: list[copies.SavedScenario]
    labelled: list[tuple[int, int]]
    jobs: dict[int, dict[str, Any]]

    def __bool__(self) -> bool:
        return bool(self.record_ids or self.scenarios or self.labelled)


def find_customer_text(database: Database, customer: str | None, reference: str | None) -> CustomerText:
    """A record that was given no reference goes by its id."""
    named = record_texts.c.customer == customer if customer else record_texts.c.reference == reference
    theirs = _records.seq.in_(select(record_texts.c.seq).where(named).correlate(None)) | (
        _records.id == reference
    )
    with database.read() as connection:
        own = select_records(connection, RECORDS.where(theirs, ~_records.sample))
        ids, likeness = {record.id for record in own}, copies.Likeness(own)
        saved = list(copies.saved_scenarios(connection, ids, customer, likeness))
        for one in saved:  # It may have been edited, and replayed as it then stood.
            likeness.add_case(one.question, one.grounds, one.draft)
        ids.update(copies.unlinked_replays(connection, likeness))
        reached = among(_records.id, ids) | among(_records.leads_to, ids)
        record_ids = list(
            connection.scalars(_IDS.where(reached, _records.erased_for.is_distinct_from("request")))
        )
        references = {one for one in (reference, *(record.reference for record in own)) if one}
        names = {*ids, *record_ids, *filter(None, [reference])}
        return CustomerText(
            customer,
            reference,
            record_ids,
            references,
            _count(connection, reached & OPEN),
            saved,
            list(copies.labelled_cases(connection, names, customer, likeness)),
            dict(copies.cleared_jobs(connection, likeness.texts)),
        )


def erase_customer_text(database: Database, found: CustomerText, person: str) -> None:
    subject = "customer" if found.customer else "reference"
    with removing_text(database, any_due=bool(found)):
        if not found:
            return
        counts = {"records": len(found.record_ids), "scenarios": len(found.scenarios)}
        record_removal(database, "erasure", subject, person, counts | {"labelled": len(found.labelled)})
        with database.write() as connection:
            for job_id, values in found.jobs.items():
                connection.execute(update(jobs).filter_by(id=job_id).values(values))
            delete_owned(connection, "customer", [found.customer] if found.customer else [])
        delete_by_key(database, calibration_texts, found.labelled)
        delete_by_key(database, scenarios, [(one.id,) for one in found.scenarios])
        _blank(database, found.record_ids, "request", subject, person)
        with database.read() as connection:  # These were stored while the rest were being erased.
            late = _IDS.where(among(_records.leads_to, found.record_ids), _records.erased_at.is_(None))
            late_ids = list(connection.scalars(late))
        _blank(database, late_ids, "request", subject, person)


@dataclass(frozen=True)
class OldText:
    record_ids: list[str]
    labelled: list[tuple[int, int]]
    spared: int
    """Old cases that still wait in the Inbox."""


def find_old_text(database: Database, cutoff: str, *, spare: bool) -> OldText:
    """A case's checks, retries and replays go when it does, and stay while it is open."""
    has_text = _records.erased_at.is_(None) & ~_records.sample
    old = has_text & (_records.created_at <= cutoff)
    with database.read() as connection:
        waiting = list(connection.scalars(_IDS.where(old, OPEN))) if spare else []
        due = old & ~among(_records.id, waiting) & ~among(func.coalesce(_records.leads_to, ""), waiting)
        follows = _records.leads_to.in_(select(_records.id).where(due).correlate(None))
        record_ids = list(connection.scalars(_IDS.where(due | (has_text & follows))))
        old_sets = select(calibrations.c.id).where(
            ~calibrations.c.clinical, calibrations.c.created_at <= cutoff
        )
        aged = select(*calibration_texts.primary_key).where(calibration_texts.c.calibration_id.in_(old_sets))
        labelled = {(row.calibration_id, row.position) for row in connection.execute(aged)}
        labelled.update(copies.labelled_cases(connection, set(record_ids), None, copies.Likeness([])))
    return OldText(record_ids, sorted(labelled), len(waiting))


def erase_old_text(database: Database, found: OldText, person: str) -> None:
    any_due = bool(found.record_ids or found.labelled)
    with removing_text(database, any_due=any_due):
        if any_due:
            counts = {"records": len(found.record_ids), "labelled": len(found.labelled)}
            record_removal(database, "retention", "payments", person, counts)
            delete_by_key(database, calibration_texts, found.labelled)
            _blank(database, found.record_ids, "age", "payments", person)


def _blank(database: Database, record_ids: list[str], reason: ErasedFor, subject: str, person: str) -> None:
    with database.read() as connection:
        unlinked = copies.UnlinkedScenarios(connection)

    def blank(connection: Connection, ids: Sequence[str]) -> None:
        amended: chain.Amended = {}
        records = select_records(connection, RECORDS.where(_records.id.in_(ids)))
        left = [record.erased(reason) for record in records if record.erased_for not in (reason, "request")]
        if reason == "age":
            unlinked.link_to(connection, records)
        rewrite_records(connection, left, amended)
        rewrite_actions(connection, ids, wordless_detail, amended)
        delete_owned(connection, "record", ids)
        if reason == "request":
            delete_owned(connection, "saved_record", ids)
        chain.append_change(connection, "amendment", subject, person, {"for": reason}, amended)

    in_batches(database, record_ids, blank)


def _count(connection: Connection, condition: ColumnElement[bool]) -> int:
    return connection.execute(select(func.count()).select_from(gate_records).where(condition)).scalar_one()
