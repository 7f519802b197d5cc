"""What people made of a cell: whose opinions are in force, and which score stands."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from judgeboard.judges.rubric.rubrics import Dimension
from judgeboard.storage.clinical.reviews import Review, reviewer_key
from judgeboard.storage.clinical.score import LOW

CellKey = tuple[str, str]
"""A cell's content digest and dimension."""
UNNAMED = frozenset(["unnamed"])
"""Stands for the critical checks of an imported cell that does not say which failed."""


def failed_critical_checks(dimension: Dimension, answers: Mapping[str, str]) -> frozenset[str]:
    return frozenset(
        check.id for check in dimension.checks if check.critical and answers.get(check.id) == "failed"
    )


def in_force(reviews: Iterable[Review]) -> list[Review]:
    """Of one cell's reviews: each reviewer's latest since the last settlement. "Cannot tell" displaces no answer."""
    opinions: dict[str, Review] = {}
    for review in reviews:
        who = reviewer_key(review.reviewer)
        if review.answered and review.action == "settlement":
            opinions.clear()
        if review.answered or who not in opinions or not opinions[who].answered:
            opinions[who] = review
    return list(opinions.values())


def by_cell(reviews: Iterable[Review]) -> dict[CellKey, list[Review]]:
    """The opinions in force on each cell."""
    return {key: in_force(history) for key, history in _histories(reviews).items()}


def _histories(reviews: Iterable[Review]) -> dict[CellKey, list[Review]]:
    cells: dict[CellKey, list[Review]] = defaultdict(list)
    for review in reviews:
        cells[review.content_digest, review.dimension].append(review)
    return cells


class Opinions:
    """The reviews that bear on a scoring's cells."""

    def __init__(self, reviews: Iterable[Review], scoring_id: int) -> None:
        self._histories = _histories(reviews)
        self._faults: dict[CellKey, list[Review]] = defaultdict(list)
        for history in self._histories.values():
            for review in in_force(history):
                if (
                    review.scoring_id == scoring_id
                    and review.text_digest
                    and "failed" in review.checks.values()
                ):
                    self._faults[review.text_digest, review.dimension].append(review)

    def history(self, cell: Mapping[Any, Any]) -> Sequence[Review]:
        """Oldest first. When a late section changes the report, an all-clear lapses, but a fault found stands."""
        digest, dimension = cell["content_digest"], cell["dimension"]
        own = self._histories.get((digest, dimension), ())
        if not (faults := self._faults.get((cell["text_digest"], dimension))):
            return own
        carried = (replace(one, content_digest=digest) for one in faults if one.content_digest != digest)
        return sorted([*carried, *own], key=lambda review: review.seq)


def as_reviewed(cell: Mapping[str, Any], dimension: Dimension, history: Sequence[Review]) -> dict[str, Any]:
    """The columns of a cell that depend on people."""
    opinions = in_force(history) if history else []
    answered = [one for one in opinions if one.answered]
    # Until a disagreement is settled, the lower score stands.
    person = min((one.score for one in answered if one.score), default=cell["person_score"])
    found = cell["person_checks"]
    for one in answered:
        found |= failed_critical_checks(dimension, one.checks)
    reviewed, disputed, contested = bool(answered or person), len({one.score for one in answered}) > 1, False
    if answered and all(one.blanket for one in answered):
        # Not noticing a fault is not refuting it. Only someone who has seen the judge's evidence raises a score.
        contested = not found if cell["critical"] else cell["queued_for"] == "low" and (person or 5) > LOW
        if person and cell["score"] and person > cell["score"]:
            person = None
    unsettled = disputed or contested or (bool(cell["queued_for"] or opinions) and not reviewed)
    return {
        "person_score": person,
        "person_checks": found,
        "shown": person or cell["score"],
        "alarm": cell["critical"] or bool(found),
        "finding": _finding(cell["critical"], bool(found), reviewed and not (contested or disputed)),
        "reviewed": reviewed,
        "reviewers": frozenset(reviewer_key(one.reviewer) for one in history),
        "disputed": disputed,
        "contested": contested,
        "unsure": bool(opinions) and not reviewed,
        "unconfirmed": cell["queued_for"] == "five" and not reviewed,
        "awaiting": unsettled and (cell["safety"] or cell["critical"] or bool(found)),
    }


def _finding(by_judge: bool, by_person: bool, settled: bool) -> str:
    """Where a critical failure stands: "open", "confirmed", "overturned", "added" by a person, or "" for none."""
    if by_person:
        return "confirmed" if by_judge else "added"
    return ("overturned" if settled else "open") if by_judge else ""
