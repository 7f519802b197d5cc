"""Reviewers' decisions. They are append-only: an undo is a record too."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from sqlalchemy import ColumnElement, Connection, func, insert, select, union_all

from judgeboard.storage import chain
from judgeboard.storage.clinical.cells import digests_with_text
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import checked_name, checked_text
from judgeboard.storage.schema.clinical import items, review_notes, reviews


class Mark(TypedDict):
    """The words that a reviewer's answer to a check is about."""

    check: str
    source: Literal["prompt", "output", "transcript"]
    start: int
    end: int


@dataclass(frozen=True)
class Review:
    seq: int
    id: str
    batch: str
    """Shared by the reviews that were saved together, which are undone together."""
    created_at: str
    action: Literal["decision", "revision", "settlement", "undo"]
    """Only a decision is blind: a revision comes after the judge's answer has been seen."""
    reviewer: str
    content_digest: str
    text_digest: str | None
    dimension: str
    judge: str
    queued_for: str
    scoring_id: int
    checks: Mapping[str, str]
    marks: Sequence[Mark] | None
    blanket: bool | None
    """Whether the checks that the reviewer left alone were taken as met, without being asked one by one."""
    score: int | None
    """None when the reviewer found that no check applies, or could not tell."""
    judge_score: int | None
    seconds: int | None
    undoes: str | None
    note: str | None

    @property
    def answered(self) -> bool:
        """False for "cannot tell", which is recorded but settles nothing."""
        return bool(self.score) or "could_not_tell" not in self.checks.values()


_COMPUTED = {"note": review_notes.c.note, "batch": func.coalesce(reviews.c.batch, reviews.c.id)}
_REVIEWS = (
    select(*(_COMPUTED[name] if name in _COMPUTED else reviews.c[name] for name in Review.__annotations__))
    .select_from(reviews.outerjoin(review_notes))
    .order_by(reviews.c.seq)
)


def reviewer_key(name: str) -> str:
    return " ".join(name.casefold().split())


def add_reviews(
    database: Database,
    scoring: Scoring,
    reviewer: str,
    batch: str,
    entries: Sequence[Mapping[str, Any]],
    *,
    seen: str | None = None,
) -> None:
    """Store all of `entries` or none. A batch that is stored already is left as it is, so saving twice is safe.

    Each entry holds columns of `reviews`, and perhaps a `note`. `seen` is `latest_review_id` as it was when
    the reviewer read the cells: if one of these cells has had another since, nothing is stored.
    """
    shared = {
        "reviewer": checked_name(reviewer, "Your name"),
        "scoring_id": scoring.id,
        "judge": scoring.judge,
        "sample": scoring.sample,
        "batch": batch,
    }
    rows: list[dict[str, Any]] = []
    notes: list[dict[str, str]] = []
    for entry in entries:
        row: dict[str, Any] = {**entry, **shared, "id": chain.new_id(), "note_digest": None}
        if note := checked_text(row.pop("note", "").strip(), "The note"):
            notes.append({"review_id": row["id"], "salt": secrets.token_hex(16), "note": note})
            row["note_digest"] = chain.note_digest(notes[-1]["salt"], note)
        rows.append(row)
    with database.write() as connection:
        if not rows or connection.scalar(select(reviews.c.seq).filter_by(batch=batch).limit(1)):
            return
        _require_text(connection, scoring, rows)
        _place_after_earlier(connection, rows, seen)
        chain.append(connection, reviews, rows)
        if notes:
            connection.execute(insert(review_notes), notes)


def _require_text(connection: Connection, scoring: Scoring, rows: Sequence[Mapping[str, Any]]) -> None:
    """Checked as it is stored, since a prune may come while the page is open."""
    needed = {row["text_digest"] or row["content_digest"] for row in rows}
    if needed - digests_with_text(connection, scoring.id, needed):
        raise InputError("Nothing was saved: this text is not here any more, so its reviews cannot change.")


def _place_after_earlier(connection: Connection, rows: Sequence[dict[str, Any]], seen: str | None) -> None:
    statement = select(reviews.c.content_digest, reviews.c.dimension, reviews.c.reviewer, _after(seen or ""))
    digests = {row["content_digest"] for row in rows}
    earlier = connection.execute(statement.where(reviews.c.content_digest.in_(digests))).all()
    for row in rows:
        same_cell = [one for one in earlier if one[:2] == (row["content_digest"], row["dimension"])]
        if seen is not None and any(is_new for *_, is_new in same_cell):
            raise InputError(
                "Nothing was saved: someone has just answered this too. Read their answer first."
            )
        if row["action"] == "decision" and any(
            reviewer_key(one.reviewer) == reviewer_key(row["reviewer"]) for one in same_cell
        ):
            row["action"] = "revision"


def _after(review_id: str) -> ColumnElement[bool]:
    position = select(reviews.c.seq).filter_by(id=review_id).correlate(None).scalar_subquery()
    return reviews.c.seq > func.coalesce(position, 0)


def standing_reviews(
    database: Database,
    *,
    sample: bool,
    scoring_id: int | None = None,
    item_ids: Collection[int] | None = None,
) -> list[Review]:
    """Oldest first, less those undone.

    For a scoring, or some of its items: every review of the same text and rubric in any run, and those made in this
    scoring before another section joined the report.
    """
    statement = _REVIEWS.where(reviews.c.sample == sample)
    if scoring_id is not None:
        which = items.c.scoring_id == scoring_id if item_ids is None else items.c.id.in_(item_ids)
        reports, sections = (
            select(one).where(which) for one in (items.c.content_digest, items.c.text_digest)
        )
        statement = statement.where(
            reviews.c.content_digest.in_(union_all(reports, sections))
            | ((reviews.c.scoring_id == scoring_id) & reviews.c.text_digest.in_(sections))
        )
    with database.read() as connection:
        found = [Review(*row) for row in connection.execute(statement).all()]
    undone = {review.undoes for review in found}
    return [review for review in found if review.action != "undo" and review.id not in undone]


def last_batch(
    database: Database, scoring_id: int, reviewer: str, text_digests: Collection[str] | None = None
) -> list[Review]:
    """What this reviewer last saved in the scoring, or about these texts of it, and has not undone."""
    undone = select(reviews.c.undoes).where(reviews.c.undoes.is_not(None)).correlate(None)
    standing = _REVIEWS.where(reviews.c.scoring_id == scoring_id, reviews.c.action != "undo")
    standing = standing.where(reviews.c.id.not_in(undone))
    with database.read() as connection:
        names = connection.scalars(select(reviews.c.reviewer).filter_by(scoring_id=scoring_id).distinct())
        spellings = [name for name in names if reviewer_key(name) == reviewer_key(reviewer)]
        mine = standing.where(reviews.c.reviewer.in_(spellings))
        if text_digests is not None:
            mine = mine.where(reviews.c.text_digest.in_(text_digests))
        if not (
            last := connection.execute(mine.order_by(None).order_by(reviews.c.seq.desc()).limit(1)).first()
        ):
            return []
        batch = Review(*last).batch
        together = standing.where((reviews.c.batch == batch) | (reviews.c.id == batch))
        return [Review(*row) for row in connection.execute(together)]


def latest_review_id(database: Database) -> str:
    """Blank when there is none."""
    with database.read() as connection:
        return connection.scalar(select(reviews.c.id).order_by(reviews.c.seq.desc()).limit(1)) or ""


def digests_reviewed_after(database: Database, review_id: str) -> set[str]:
    statement = select(reviews.c.content_digest, reviews.c.text_digest).where(_after(review_id))
    with database.read() as connection:
        return {digest for row in connection.execute(statement) for digest in row if digest}
