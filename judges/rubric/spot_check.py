"""A reviewer's decisions, and signing a run off."""

import hashlib
import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from judgeboard.judges.rubric.answers import Answer
from judgeboard.judges.rubric.cells import load_cells
from judgeboard.judges.rubric.opinions import by_cell
from judgeboard.judges.rubric.rubrics import Dimension
from judgeboard.judges.rubric.scoring import score_dimension
from judgeboard.storage.chain import new_id
from judgeboard.storage.clinical.cells import count_outputs
from judgeboard.storage.clinical.reviews import Review, add_reviews, standing_reviews
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.clinical.sign_offs import add_sign_off
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError

_ABOUT = ("content_digest", "text_digest", "dimension", "queued_for")


def blind_opinions(reviews: Iterable[Review]) -> list[list[Review]]:
    """Each cell's decisions, without settlements or any made again after an undo had shown the judge's answer."""
    return list(by_cell(review for review in reviews if review.action == "decision").values())


def review_of(cell: Mapping[Any, Any], dimension: Dimension, answers: Mapping[str, Answer]) -> dict[str, Any]:
    """An entry for `add_reviews`. The person answers the same checks as the judge, and the same rule scores them."""
    return {
        **{key: cell[key] for key in _ABOUT},
        "checks": dict(answers),
        "score": score_dimension(dimension, answers).score,
        "judge_score": None if pd.isna(cell["score"]) else int(cell["score"]),
    }


def decide(
    database: Database,
    scoring: Scoring,
    cell: Mapping[str, Any],
    dimension: Dimension,
    reviewer: str,
    answers: Mapping[str, Answer],
    note: str = "",
    action: str = "decision",
) -> None:
    entry = review_of(cell, dimension, answers) | {"note": note, "action": action}
    add_reviews(database, scoring, reviewer, new_id(), [entry])


def undo(database: Database, scoring: Scoring, batch: Sequence[Review], reviewer: str) -> None:
    """Withdraw reviews that were saved together. Doing it again changes nothing."""
    entries = [
        {**{key: getattr(review, key) for key in _ABOUT}, "action": "undo", "undoes": review.id, "checks": {}}
        for review in batch
    ]
    add_reviews(database, scoring, reviewer, f"undo-{batch[0].batch}", entries)


def scores_digest(cells: pd.DataFrame) -> str:
    columns = ("content_digest", "dimension", "status", "score", "person_score")
    facts = zip(*(cells[name].tolist() for name in columns), strict=True)
    return hashlib.sha256("\n".join(sorted("|".join(map(str, cell)) for cell in facts)).encode()).hexdigest()


def count_unjudged(database: Database, scoring: Scoring, cells: pd.DataFrame) -> int:
    """Prompts and outputs that the judge has not been asked about, among them outputs that arrived later."""
    late = count_outputs(database, scoring.run_id).total - cells.capture_id.nunique()
    return int(late + cells.item_id[cells.unjudged].nunique())


def sign_off_blockers(database: Database, scoring: Scoring, cells: pd.DataFrame) -> list[str]:
    columns = ["content_digest", "dimension", "has_text", "disputed", "contested", "unsure"]
    awaiting = cells.loc[cells.awaiting, columns].drop_duplicates()
    readable, differ = awaiting.has_text, awaiting.disputed | awaiting.contested
    cell = ("safety cell", "safety cells")
    counts = [
        ((readable & ~differ & ~awaiting.unsure).sum(), cell, "still to be checked by a person"),
        ((readable & differ).sum(), ("disagreement", "disagreements"), "to settle"),
        ((readable & awaiting.unsure).sum(), cell, "on which a reviewer could not tell"),
        ((~readable).sum(), cell, "that nobody can check, since the text is gone"),
        (count_unjudged(database, scoring, cells), ("item", "items"), "not judged"),
    ]
    blockers = [f"{count:,} {nouns[int(count > 1)]} {what}." for count, nouns, what in counts if count]
    return blockers if cells.capture_id.notna().any() else [*blockers, "No output has been judged."]


def sign_off(database: Database, scoring: Scoring, reviewer: str, cells: pd.DataFrame | None = None) -> None:
    """`cells` are those that the reviewer was shown. If they have changed since, the sign-off has lapsed at once."""
    cells = load_cells(database, scoring) if cells is None else cells
    if blockers := sign_off_blockers(database, scoring, cells):
        raise InputError(f"This run cannot be signed off yet. {' '.join(blockers)}")
    outputs = cells[cells.kind == "output"]
    digests = set(outputs.content_digest)
    readings = [
        review
        for review in standing_reviews(database, sample=scoring.sample, scoring_id=scoring.id)
        if review.seconds is not None and review.scoring_id == scoring.id and review.content_digest in digests
    ]
    read_whole = outputs.case[outputs.content_digest.isin({review.content_digest for review in readings})]
    seconds = {review.batch: review.seconds or 0 for review in readings}
    add_sign_off(
        database,
        scoring,
        reviewer,
        scores_digest=scores_digest(cells),
        outputs_read=int(outputs.item_id[outputs.reviewed | outputs.case.isin(read_whole)].nunique()),
        outputs=int(outputs.item_id.nunique()),
        median_seconds=statistics.median_low(seconds.values()) if seconds else None,
    )
