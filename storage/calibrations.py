"""Labelled cases, and what a judge made of them. A gate judge's cases are drafts, and a rubric judge's are sections."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import insert, select, update

from judgeboard.storage.database import Database
from judgeboard.storage.payments.grounds import Grounds
from judgeboard.storage.schema import timestamp
from judgeboard.storage.schema.calibrations import calibration_cases, calibration_texts, calibrations

Half = Literal["payments", "clinical", "unstated"]


@dataclass(frozen=True)
class Calibration:
    id: int
    created_at: str
    judge: str
    dataset: str
    dataset_digest: str
    half: Half
    """Which half of the console may show it. One that nobody has placed shows only where both are served."""
    clinical: bool
    """Whether its text is guarded as clinical text is: kept on this machine, and removed by retention."""
    threshold: float
    judge_version: str | None
    summary: dict[str, Any] | None
    """None until every case has been judged."""
    kind: Literal["gate", "rubric"]
    member_thresholds: dict[str, float] | None
    """Of a jury, which has no threshold of its own."""
    rubric_digest: str | None


@dataclass(frozen=True)
class CaseText:
    reference: str
    question: str
    grounds: Grounds
    answer: str
    customer: str | None = None
    reason: str | None = None

    @property
    def body(self) -> dict[str, Any]:
        return {"question": self.question, "grounds": self.grounds.to_dict(), "answer": self.answer}


@dataclass(frozen=True)
class Section:
    name: str
    prompt: str
    text: str


@dataclass(frozen=True)
class SectionText:
    reference: str
    transcript: str
    section: Section
    others: tuple[Section, ...]
    """The rest of the patient's report."""
    sound_text: str | None = None
    """The section as it reads without its known error."""
    reason: str | None = None

    @property
    def body(self) -> dict[str, Any]:
        sections = [vars(section) for section in (self.section, *self.others)]
        return {"transcript": self.transcript, "sections": sections, "sound_text": self.sound_text}


@dataclass(frozen=True)
class CaseResult:
    position: int
    label: str
    source: int
    verdict: str | None = None
    confidence: float | None = None
    seconds: float | None = None
    cost: float | None = None
    detail: dict[str, Any] | None = None
    """Of a section: its kind of error, and the clinician's and the judge's scores."""


def store_cases(
    database: Database, cases: Sequence[tuple[CaseResult, CaseText | SectionText]], name: str, **about: Any
) -> int:
    """Begin a measurement, unless an unfinished one still holds all of these cases. Returns its id."""
    about["dataset_digest"] = database.digest(
        [(one.label, one.source, one.detail, text.body) for one, text in cases]
    )
    for earlier in find_calibrations(database, summary=None, **about):
        if len(_text_rows(database, earlier.id)) == len(cases):
            return earlier.id
    texts = [
        {
            "position": result.position,
            "reference": text.reference,
            "customer": text.customer if isinstance(text, CaseText) else None,
            "body": text.body,
        }
        for result, text in cases
    ]
    with database.write() as connection:
        row = {"created_at": timestamp(), "dataset": name, **about}
        owner = {"calibration_id": connection.execute(insert(calibrations), row).lastrowid}
        connection.execute(insert(calibration_cases), [vars(result) | owner for result, _ in cases])
        connection.execute(insert(calibration_texts), [text | owner for text in texts])
    return owner["calibration_id"]


def update_calibration(database: Database, calibration_id: int, **values: Any) -> None:
    with database.write() as connection:
        connection.execute(update(calibrations).where(calibrations.c.id == calibration_id).values(values))


def place_in_half(database: Database, dataset_digest: str, half: Half) -> None:
    """Say whose text a file holds, for every measurement of it that nobody had placed."""
    unplaced = update(calibrations).filter_by(dataset_digest=dataset_digest, half="unstated")
    with database.write() as connection:
        connection.execute(unplaced.values(half=half))


def find_calibrations(database: Database, **equal: Any) -> list[Calibration]:
    """Newest first."""
    statement = select(calibrations).filter_by(**equal).order_by(calibrations.c.id.desc())
    with database.read() as connection:
        return [Calibration(**row) for row in connection.execute(statement).mappings()]


def store_case_results(
    database: Database, calibration_id: int, judged: Sequence[tuple[CaseResult, str]]
) -> None:
    with database.write() as connection:
        for result, reason in judged:
            key = {"calibration_id": calibration_id, "position": result.position}
            connection.execute(update(calibration_cases).filter_by(**key).values(vars(result)))
            connection.execute(update(calibration_texts).filter_by(**key).values(reason=reason))


def case_results(database: Database, calibration_id: int) -> list[CaseResult]:
    statement = select(*list(calibration_cases.c)[1:]).filter_by(calibration_id=calibration_id)
    with database.read() as connection:
        return [CaseResult(**row) for row in connection.execute(statement.order_by("position")).mappings()]


def case_texts(database: Database, calibration_id: int, **equal: int) -> Mapping[int, CaseText]:
    """By position. A case that retention or erasure has removed is absent."""
    return {
        row.position: CaseText(
            row.reference,
            row.body["question"],
            Grounds.from_dict(row.body["grounds"]),
            row.body["answer"],
            row.customer,
            row.reason,
        )
        for row in _text_rows(database, calibration_id, **equal)
    }


def section_texts(database: Database, calibration_id: int, **equal: int) -> Mapping[int, SectionText]:
    """Like `case_texts`, for a rubric judge's cases."""
    found = {}
    for row in _text_rows(database, calibration_id, **equal):
        section, *others = (Section(**section) for section in row.body["sections"])
        found[row.position] = SectionText(
            row.reference, row.body["transcript"], section, tuple(others), row.body["sound_text"], row.reason
        )
    return found


def _text_rows(database: Database, calibration_id: int, **equal: int) -> Sequence[Any]:
    statement = select(calibration_texts).filter_by(calibration_id=calibration_id, **equal)
    with database.read() as connection:
        return connection.execute(statement).all()
