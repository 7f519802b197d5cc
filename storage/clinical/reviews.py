"""Reviewers' decisions and sign-offs. Both are append-only: an undo is a record too."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import insert, select, union_all

from judgeboard.storage import chain
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database
from judgeboard.storage.limits import checked_name, checked_text
from judgeboard.storage.schema.clinical import items, review_notes, reviews, sign_offs


@dataclass(frozen=True)
class Review:
    id: str
    created_at: str
    action: Literal["decision", "revision", "settlement", "undo"]
    """Only a decision is blind: a revision follows an undo, by when the judge's answer has been seen."""
    reviewer: str
    content_digest: str
    dimension: str
    judge: str
    queued_for: str
    scoring_id: int
    checks: Mapping[str, str]
    score: int | None
    """None when the reviewer found that no check applies, or could not tell."""
    judge_score: int | None
    undoes: str | None
    note: str | None


@dataclass(frozen=True)
class SignOff:
    created_at: str
    reviewer: str
    scores_digest: str
    outputs_read: int
    outputs: int


_REVIEWS = select(
    *(review_notes.c.note if name == "note" else reviews.c[name] for name in Review.__annotations__)
)
_REVIEWS = _REVIEWS.outerjoin(review_notes).order_by(reviews.c.seq)


def reviewer_key(name: str) -> str:
    return " ".join(name.casefold().split())


def add_review(database: Database, scoring: Scoring, reviewer: str, note: str = "", **review: Any) -> str:
    note, salt = checked_text(note.strip(), "The note"), secrets.token_hex(16)
    row = {
        **review,
        "reviewer": checked_name(reviewer, "Your name"),
        "scoring_id": scoring.id,
        "judge": scoring.judge,
        "sample": scoring.sample,
        "note_digest": chain.note_digest(salt, note) if note else None,
    }
    earlier = select(reviews.c.reviewer).filter_by(
        content_digest=row["content_digest"], dimension=row["dimension"]
    )
    with database.write() as connection:
        if row["action"] == "decision" and reviewer_key(reviewer) in map(
            reviewer_key, connection.scalars(earlier)
        ):
            row["action"] = "revision"
        [stored] = chain.append(connection, reviews, [row])
        if note:
            connection.execute(insert(review_notes), {"review_id": stored["id"], "salt": salt, "note": note})
    return str(stored["id"])


def standing_reviews(database: Database, *, sample: bool, scoring_id: int | None = None) -> list[Review]:
    """Oldest first, less those undone. For a scoring: every review of the same text and rubric, in any run."""
    statement = _REVIEWS.where(reviews.c.sample == sample)
    if scoring_id is not None:
        digests = (
            select(column).filter_by(scoring_id=scoring_id)
            for column in (items.c.content_digest, items.c.text_digest)
        )
        statement = statement.where(reviews.c.content_digest.in_(union_all(*digests)))
    with database.read() as connection:
        found = [Review(*row) for row in connection.execute(statement)]
    undone = {review.undoes for review in found}
    return [review for review in found if review.action != "undo" and review.id not in undone]


def latest_review_id(database: Database) -> str | None:
    with database.read() as connection:
        latest: str | None = connection.scalar(select(reviews.c.id).order_by(reviews.c.seq.desc()).limit(1))
    return latest


def add_sign_off(database: Database, scoring: Scoring, reviewer: str, **facts: Any) -> None:
    row = {
        **facts,
        "run": scoring.run_name,
        "judge": scoring.judge,
        "reviewer": checked_name(reviewer, "Your name"),
        "scoring_id": scoring.id,
        "sample": scoring.sample,
    }
    with database.write() as connection:
        chain.append(connection, sign_offs, [row])


def latest_sign_off(database: Database, scoring_id: int) -> SignOff | None:
    statement = select(*(sign_offs.c[name] for name in SignOff.__annotations__)).filter_by(
        scoring_id=scoring_id
    )
    with database.read() as connection:
        row = connection.execute(statement.order_by(sign_offs.c.seq.desc()).limit(1)).first()
    return SignOff(*row) if row else None
