"""From the marks that a reviewer made on a report to their answers to its checks."""

from collections.abc import Sequence
from typing import Any, Literal, cast

from pydantic import BaseModel, Field

from judgeboard.judges.review.reading import Cell, Reading, Section
from judgeboard.judges.rubric.answers import Answer, Source
from judgeboard.judges.rubric.spot_check import review_of
from judgeboard.storage.chain import new_id
from judgeboard.storage.clinical.reviews import Mark, Review, add_reviews
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError

_GRAVEST_LAST = ("not_applicable", "could_not_tell", "failed")


class DraftMark(BaseModel):
    section: str
    check: str
    answer: Literal["failed", "could_not_tell", "not_applicable"]
    source: Source | None = None
    """None when it is about the section as a whole."""
    start: int = 0
    end: int = 0


class Draft(BaseModel):
    """What a reviewer has done on one report, and not yet saved."""

    id: str = Field(default_factory=new_id)
    marks: list[DraftMark] = []
    note: str = ""
    read: list[str] = []
    """The sections that they have ticked as read."""
    seconds: int = 0


def save_marks(
    database: Database,
    scoring: Scoring,
    reading: Reading,
    reviewer: str,
    draft: Draft,
    batch: str,
    *,
    queue: str | None,
    blind: bool,
) -> None:
    """Store the marked cells and, for a reading from a `queue`, the queued cells that were left unmarked."""
    if queue is not None and (unread := [one.name for one in reading.readable if one.id not in draft.read]):
        raise InputError(f"Nothing was saved: first read {', '.join(unread)}.")
    entries: dict[tuple[str, str], dict[str, Any]] = {}
    for section in reading.readable:
        for cell in section.cells:
            checks = {check.id for check in cell.dimension.checks}
            marks = [mark for mark in draft.marks if mark.section == section.id and mark.check in checks]
            key = (cell.facts["content_digest"], cell.dimension.id)
            if marks or (queue is not None and cell.is_asked(reviewer, queue) and key not in entries):
                entries[key] = _entry(section, cell, marks, cell.opinion_of(reviewer)) | {
                    "action": "decision" if blind else "revision",
                    "seconds": None if queue is None else draft.seconds,
                    "note": draft.note if marks else "",
                }
    found = list(entries.values()) or ([] if queue is not None else [_afterthought(reading, reviewer)])
    if found and not draft.marks:
        found[0]["note"] = draft.note
    add_reviews(database, scoring, reviewer, batch, found)


def _afterthought(reading: Reading, reviewer: str) -> dict[str, Any]:
    """A note with no mark is added to the gravest of the answers that this reviewer has given."""
    answered = [
        (opinion.score or 6, _entry(section, cell, [], opinion))
        for section in reading.readable
        for cell in section.cells
        if (opinion := cell.opinion_of(reviewer))
    ]
    if not answered:
        raise InputError("Nothing was saved: mark a statement or a line first. The note is kept with it.")
    return min(answered, key=lambda pair: pair[0])[1] | {"action": "revision"}


def _entry(
    section: Section, cell: Cell, marks: Sequence[DraftMark], earlier: Review | None
) -> dict[str, Any]:
    """New marks add to what this reviewer found before, and never replace it."""
    answers = cast(dict[str, Answer], dict(earlier.checks)) if earlier else _left_alone(section, cell)
    for mark in sorted(marks, key=lambda mark: _GRAVEST_LAST.index(mark.answer)):
        if answers[mark.check] != "failed":
            answers[mark.check] = mark.answer
    kept = list(earlier.marks or ()) if earlier else []
    for mark in marks:
        if mark.source:
            stored = Mark(check=mark.check, source=mark.source, start=mark.start, end=mark.end)
            kept += [stored] * (stored not in kept)
    blanket = bool(earlier.blanket) if earlier else True
    return review_of(cell.facts, cell.dimension, answers) | {"marks": kept, "blanket": blanket}


def _left_alone(section: Section, cell: Cell) -> dict[str, Answer]:
    """No mark means that nothing is wrong. It cannot say whether a check applies, so the judge decides that."""
    judged = cell.judges_answers
    return {
        check.id: "could_not_tell"
        if check.needs_transcript and not section.texts.transcript
        else "not_applicable"
        if judged.get(check.id) == "not_applicable"
        else "met"
        for check in cell.dimension.checks
    }


def draft_of(reading: Reading, batch: Sequence[Review]) -> Draft:
    """What was saved in `batch`, as a draft again, so that an undo loses neither the marks nor the note."""
    ids, marks = {review.id for review in batch}, []
    for section in reading.readable:
        for review in (one for cell in section.cells for one in cell.history if one.id in ids):
            for check, answer in review.checks.items() if review.blanket else ():
                places = [dict(mark) for mark in review.marks or () if mark["check"] == check]
                if places or answer in ("failed", "could_not_tell"):
                    about = {"section": section.id, "check": check, "answer": answer}
                    marks += [DraftMark.model_validate(about | place) for place in places or [{}]]
    return Draft(marks=marks, note=next((review.note for review in batch if review.note), ""))
