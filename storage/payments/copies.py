"""Where a customer's words are kept outside their own records: replays, scenarios, labelled cases and jobs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select, update

from judgeboard.storage.payments.bodies import Body
from judgeboard.storage.payments.grounds import Grounds
from judgeboard.storage.payments.records import Record
from judgeboard.storage.schema import jobs
from judgeboard.storage.schema.calibrations import calibration_texts, calibrations
from judgeboard.storage.schema.records import gate_records, record_texts
from judgeboard.storage.schema.scenarios import scenarios

LABELLED_DRAFTS = (
    select(calibration_texts)
    .join(calibrations)
    .where(calibrations.c.kind == "gate", calibrations.c.half != "clinical")
)
_IS_UNLINKED = (
    scenarios.c.record_id.is_(None)
    & scenarios.c.customer.is_(None)
    & (scenarios.c.suite != "Shipped scenarios")
)
_SHORTEST_TELLING_TEXT = 12


class Likeness:
    """Knows a copy that has no link to its case, as in a database from the first schema, by its content."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.cases: set[tuple[str, object]] = set()
        self.texts: set[str] = set()
        for record in records:
            if not record.erased_at:
                body, _ = Body.of(None, record.question, record.grounds, record.result)
                self.cases.update(_keys(body.question, body.transaction, _details(body)))
                self.texts.update([body.question, body.transaction, *body.outputs])

    def add_case(self, question: str, grounds: Grounds, draft: str | None) -> None:
        self.cases.update(_keys(question, grounds.transaction, [draft]))
        self.texts.update([question, grounds.transaction, *(source.text for source in grounds.sources)])

    def fits(self, question: str, transaction: str, details: Iterable[object]) -> bool:
        return not self.cases.isdisjoint(_keys(question, transaction, details))

    def fits_case(self, question: str, grounds: Grounds, draft: str | None) -> bool:
        return self.fits(question, grounds.transaction, [draft])


def _keys(question: str, transaction: str, details: Iterable[object]) -> list[tuple[str, object]]:
    """Many people ask the same question, so it counts only with their record, or failing that with a detail."""
    telling = [transaction] if transaction.strip() else details
    return [(question.strip(), one.strip() if isinstance(one, str) else one) for one in telling if one]


def _details(body: Body) -> list[object]:
    """A check of a closing answer has a draft of its own, but the case's question and sources."""
    return [*body.outputs, body.question.strip() and frozenset(body.digests)]


def unlinked_replays(connection: Connection, likeness: Likeness) -> Iterator[str]:
    unlinked = select(gate_records.c.id, record_texts.c.body).join(record_texts)
    unlinked = unlinked.where(gate_records.c.origin == "replay", gate_records.c.leads_to.is_(None))
    for record_id, packed in connection.execute(unlinked.where(gate_records.c.erased_at.is_(None))):
        body = Body.unpacked(packed)
        if likeness.fits(body.question, body.transaction, _details(body)):
            yield record_id


@dataclass(frozen=True)
class SavedScenario:
    id: int
    suite: str
    name: str
    question: str
    grounds: Grounds
    draft: str | None


def saved_scenarios(
    connection: Connection, record_ids: Collection[str], customer: str | None, likeness: Likeness
) -> Iterator[SavedScenario]:
    for row in connection.execute(
        select(scenarios, _IS_UNLINKED.label("is_unlinked")).order_by(scenarios.c.id)
    ):
        grounds = Grounds.from_dict(row.grounds)
        if (
            row.record_id in record_ids
            or (customer and row.customer == customer)
            or (row.is_unlinked and likeness.fits_case(row.question, grounds, row.draft))
        ):
            yield SavedScenario(row.id, row.suite, row.name, row.question, grounds, row.draft)


class UnlinkedScenarios:
    """Once retention has taken a case's text, only a link can tell which scenario was saved from it."""

    def __init__(self, connection: Connection) -> None:
        self._ids = defaultdict(list)
        for row in connection.execute(select(scenarios).where(_IS_UNLINKED)):
            for key in _keys(row.question, row.grounds["transaction"], [row.draft]):
                self._ids[key].append(row.id)

    def link_to(self, connection: Connection, records: Iterable[Record]) -> None:
        for record in records:
            if self._ids and record.origin == "live":
                ids = [one for key in Likeness([record]).cases for one in self._ids.pop(key, [])]
                if ids:
                    connection.execute(
                        update(scenarios).where(scenarios.c.id.in_(ids)).values(record_id=record.id)
                    )


def labelled_cases(
    connection: Connection, ids: Collection[str], customer: str | None, likeness: Likeness
) -> Iterator[tuple[int, int]]:
    """`ids` are records' ids and references. A case made from a mark is named by its record's id and stage."""
    for row in connection.execute(LABELLED_DRAFTS):
        body = row.body
        if (
            row.reference in ids
            or _marked_record(row.reference) in ids
            or (customer and row.customer == customer)
            or likeness.fits_case(body["question"], Grounds.from_dict(body["grounds"]), body["answer"])
        ):
            yield row.calibration_id, row.position


def _marked_record(reference: str) -> str | None:
    record_id, _, stage = reference.rpartition("-")
    return record_id if len(record_id) == 16 and stage.isdigit() else None


def cleared_jobs(connection: Connection, texts: Iterable[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each job that holds one of these texts, and its values with whatever holds it emptied."""
    telling = [text.strip() for text in texts if len(text.strip()) >= _SHORTEST_TELLING_TEXT]

    def holds(value: Any) -> bool:
        if isinstance(value, dict | list):
            return any(map(holds, [*value, *value.values()] if isinstance(value, dict) else value))
        return isinstance(value, str) and any(text in value for text in telling)

    def emptied(values: dict[str, Any]) -> dict[str, Any]:
        return {name: type(value)() if holds(value) else value for name, value in values.items()}

    for job in connection.execute(select(jobs).where(jobs.c.kind != "score")):
        said = {"title": job.title, "message": job.message}
        if holds([said, job.parameters]):
            yield job.id, {**emptied(said), "parameters": emptied(job.parameters)}
