"""Sign-offs of a scoring. They are append-only, and the latest one counts."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from judgeboard.storage import chain
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database
from judgeboard.storage.limits import checked_name
from judgeboard.storage.schema.clinical import sign_offs


@dataclass(frozen=True)
class SignOff:
    created_at: str
    reviewer: str
    scores_digest: str
    outputs_read: int
    outputs: int
    median_seconds: int | None
    """Spent on one patient's report."""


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
