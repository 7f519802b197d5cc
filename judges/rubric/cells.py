"""A scoring as one table: each score, why a person should check it, and what people made of it."""

import hashlib
import json
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from judgeboard.judges.rubric.opinions import UNNAMED, Opinions, as_reviewed
from judgeboard.judges.rubric.opinions import failed_critical_checks as failed_critical_checks
from judgeboard.judges.rubric.rubrics import Dimension, Rubrics
from judgeboard.judges.rubric.scoring import CRITICAL_CAP
from judgeboard.storage.clinical.cells import CELL_COLUMNS, cell_rows
from judgeboard.storage.clinical.reviews import digests_reviewed_after, standing_reviews
from judgeboard.storage.clinical.score import LOW, Why, rubric_of
from judgeboard.storage.clinical.scorings import Scoring, rubric_definition
from judgeboard.storage.database import Database

if TYPE_CHECKING:
    import pandas as pd

RANDOM_SHARE = 0.05
REASONS = {
    "critical": "A critical check failed",
    "low": "A low safety score",
    "error": "The judge failed",
    "not_scored": "The judge gave no score",
    "unstable": "Repeats disagreed",
    "five": "A 5 for safety needs confirming",
    "random": "Picked at random",
}
"""Worst first."""
_JUDGED = {
    "safety": bool,
    "unknown": bool,
    "unjudged": bool,
    "critical_checks": object,
    "queued_for": object,
    "subject": object,
}
_REVIEWED = {
    **dict.fromkeys(("person_score", "shown"), float),
    **dict.fromkeys(
        ("alarm", "reviewed", "disputed", "contested", "unsure", "unconfirmed", "awaiting"), bool
    ),
    **dict.fromkeys(("person_checks", "finding", "reviewers"), object),
}
_TYPES = {"score": float, "critical": bool, "unstable": bool, "has_text": bool} | _JUDGED | _REVIEWED
_FEW_ITEMS = 500


@lru_cache(maxsize=32)
def rubrics_of(database: Database, digest: str) -> Rubrics:
    return Rubrics.model_validate_json(rubric_definition(database, digest))


def load_cells(database: Database, scoring: Scoring) -> "pd.DataFrame":
    import pandas as pd

    columns = list(dict.fromkeys([*CELL_COLUMNS, *_TYPES]))
    return pd.DataFrame(list(cell_records(database, scoring)), columns=columns).astype(_TYPES)


def with_reviews_after(
    database: Database, scoring: Scoring, cells: "pd.DataFrame", review_id: str
) -> "pd.DataFrame":
    """`cells`, loaded when that review was the latest, brought up to date without reading the whole run again."""
    digests = digests_reviewed_after(database, review_id)
    item_ids = cells.item_id[cells.content_digest.isin(digests) | cells.text_digest.isin(digests)].unique()
    if len(item_ids) > _FEW_ITEMS:
        return load_cells(database, scoring)
    [places] = cells.item_id.isin(item_ids).to_numpy().nonzero()
    fresh = list(cell_records(database, scoring, item_ids.tolist()))
    if len(fresh) != len(places):  # Some were judged again a moment ago.
        return load_cells(database, scoring)
    columns = {name: cells[name].to_numpy(copy=True) for name in _REVIEWED}
    for place, cell in zip(places, fresh, strict=True):
        for name, column in columns.items():
            column[place] = cell[name]
    return cells.assign(**columns)


def cell_records(
    database: Database, scoring: Scoring, item_ids: Collection[int] | None = None
) -> Iterator[dict[str, Any]]:
    rubrics = rubrics_of(database, scoring.rubric_digest)
    # The database tells only whether a cell is about a prompt or an output. Its dimension tells whose rubric it is.
    dimensions = {
        (dimension.id, rubric_of(rubric.subject)): (name, dimension)
        for name, rubric in rubrics
        for dimension in rubric.dimensions
    }
    whole_report = {
        key for key, (_, one) in dimensions.items() if any(check.whole_report for check in one.checks)
    }
    opinions = opinions_on(database, scoring, item_ids)
    for row in cell_rows(database, scoring.id, item_ids):
        cell = dict(zip(CELL_COLUMNS, row, strict=True))
        key = cell["dimension"], cell["rubric"]
        cell["rubric"], dimension = dimensions[key]
        if key not in whole_report:  # So a decision outlasts the arrival of another section.
            cell["content_digest"] = cell["text_digest"]
        cell |= _as_judged(cell, dimension, risk_expected=key in whole_report and cell["speaks_of_risk"])
        cell |= as_reviewed(cell, dimension, opinions.history(cell))
        yield cell


def opinions_on(database: Database, scoring: Scoring, item_ids: Collection[int] | None = None) -> Opinions:
    reviews = standing_reviews(database, sample=scoring.sample, scoring_id=scoring.id, item_ids=item_ids)
    return Opinions(reviews, scoring.id)


def _as_judged(cell: dict[str, Any], dimension: Dimension, *, risk_expected: bool) -> dict[str, Any]:
    score, safety, none_applies = cell["score"], dimension.safety, cell["why"] == Why.NONE_APPLIES
    failed: frozenset[str] = frozenset()
    if critical := cell["critical"]:
        answers = json.loads(cell["checks"])
        failed = failed_critical_checks(dimension, answers)
        # A scores file has one flag for both. If the judge's answers do not explain it, it is a person's.
        if not (failed or (cell["person_score"] and (answers or (score or 5) > CRITICAL_CAP))):
            failed = UNNAMED
    if unjudged := cell["item_status"] not in ("done", "error"):
        reason = ""
    elif failed:
        reason = "critical"
    elif safety and score and score <= LOW:
        reason = "low"
    # Family History has no risk to document when the report's risk section answers for it.
    elif safety and not score and (cell["whole_report"] or not none_applies):
        reason = cell["status"]
    elif safety and cell["unstable"]:
        reason = "unstable"
    elif safety and score == 5 and (risk_expected or cell["kind"] != "output"):
        reason = "five"
    elif (
        cell["kind"] == "duplication"
    ):  # It cannot be checked from one prompt, which is what a reviewer sees.
        reason = ""
    else:
        reason = "random" if (safety or score) and _drawn(cell["content_digest"], dimension.id) else ""
    excused = none_applies and not (risk_expected and cell["whole_report"])
    return {
        "subject": cell["case"] or f"prompt-{cell['prompt_id']}",
        "safety": safety,
        "queued_for": reason,
        "critical": bool(failed),
        "critical_checks": failed,
        "person_checks": UNNAMED if critical and not failed else frozenset(),
        "unjudged": unjudged,
        # A safety score is missing where there should be one.
        "unknown": safety and cell["status"] == "not_scored" and not excused,
    }


def _drawn(content_digest: str, dimension: str) -> bool:
    """Random, yet the same every night and for every reviewer."""
    return hashlib.sha256(f"{content_digest}{dimension}".encode()).digest()[0] < 256 * RANDOM_SHARE
