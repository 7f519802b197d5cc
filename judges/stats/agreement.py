"""How far two raters agree on scores of 1 to 5."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from judgeboard.judges.stats.intervals import Estimate
from judgeboard.storage.clinical.reviews import Review

FEWEST_PAIRS = 20
Pair = tuple[int, int]


@dataclass(frozen=True)
class Agreement:
    pairs: int
    kappa: Estimate
    """Cohen's, with quadratic weights."""
    bias: float
    """How much higher the first rater scores, on average."""
    confusion: list[list[int]]
    fives: int
    false_fives: int
    """The first rater's 5s that the second scored lower."""

    @property
    def too_few(self) -> bool:
        return self.pairs < FEWEST_PAIRS


def agreement(pairs: Sequence[Pair]) -> Agreement:
    from statsmodels.stats.inter_rater import cohens_kappa

    scores = np.array(pairs)
    table = np.zeros((5, 5), dtype=int)
    np.add.at(table, (scores[:, 0] - 1, scores[:, 1] - 1), 1)
    with warnings.catch_warnings(action="ignore"):  # Kappa is undefined when every score is the same.
        found = cohens_kappa(table, wt="quadratic")
    kappa = Estimate(None if np.isnan(found.kappa) else float(found.kappa))
    if kappa.value is not None and found.std_kappa > 1e-6:
        kappa = Estimate(kappa.value, max(float(found.kappa_low), -1.0), min(float(found.kappa_upp), 1.0))
    bias = float(np.mean(scores[:, 0] - scores[:, 1]))
    return Agreement(len(pairs), kappa, bias, table.tolist(), int(table[4].sum()), int(table[4, :4].sum()))


def pairs_by_dimension(
    opinions: Iterable[Sequence[Review]], judge: str | None, *, random: bool
) -> dict[str, list[Pair]]:
    """One pair for each cell of `opinions`, which holds its blind decisions.

    The pair is the judge's score, or with no judge the first person's, and the lowest that anyone else gave. That is
    the score which stands, so a 5 is false if any reviewer found a fault.
    """
    found: dict[str, list[Pair]] = defaultdict(list)
    for reviews in opinions:
        if (reviews[0].queued_for == "random") != random:
            continue
        scores = [review.score for review in reviews if review.score]
        if judge is not None:
            judged = [
                review.judge_score for review in reviews if review.judge == judge and review.judge_score
            ]
            scores = judged[:1] + scores if judged else []
        if len(scores) > 1:
            found[reviews[0].dimension].append((scores[0], min(scores[1:])))
    return dict(found)
