"""How often a judge is right about labelled drafts. Intervals resample whole sources, not rows."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from judgeboard.judges.stats.intervals import Estimate, estimate, resample_counts


@dataclass(frozen=True)
class Accuracy:
    cases: int
    sources: int
    errors: int
    balanced_accuracy: Estimate
    bad_passed: Estimate
    good_blocked: Estimate
    auroc: Estimate
    confusion: dict[str, dict[str, int]]
    """Counts by label, then by verdict."""

    @property
    def no_better_than_chance(self) -> bool:
        balanced = self.balanced_accuracy
        return (
            balanced.value is not None and (balanced.value if balanced.low is None else balanced.low) <= 0.5
        )


def measure(
    labels: Sequence[bool],
    passed: Sequence[bool | None],
    confidences: Sequence[float | None],
    groups: Sequence[Hashable],
) -> Accuracy:
    """`labels` is True for a good draft. None in `passed` is an error, which counts as wrong."""
    good = np.array(labels, dtype=bool)
    failed_to_judge = np.array([verdict is None for verdict in passed])
    said_pass = np.array([bool(verdict) for verdict in passed])
    wrong = failed_to_judge | (said_pass != good)
    # An error ranks as badly as it can: below every bad draft if it is good, and above every good one if not.
    support = np.where(failed_to_judge, np.where(good, -1.0, 2.0), [value or 0.0 for value in confidences])
    source, sources = _numbered(groups)
    rank = np.unique(support, return_inverse=True)[1]
    with np.errstate(invalid="ignore", divide="ignore"):
        draws = np.array([_figures(counts[source], good, wrong, rank) for counts in resample_counts(sources)])
    balanced, bad_passed, good_blocked, auroc = (estimate(column, sources) for column in draws.T)
    bad_passed, good_blocked = (
        _never_certain(bad_passed, (~good).sum()),
        _never_certain(good_blocked, good.sum()),
    )
    verdicts = {"pass": said_pass, "fail": ~said_pass & ~failed_to_judge, "error": failed_to_judge}
    confusion = {
        label: {verdict: int((rows & given).sum()) for verdict, given in verdicts.items()}
        for label, rows in (("pass", good), ("fail", ~good))
    }
    errors = int(failed_to_judge.sum())
    return Accuracy(len(good), sources, errors, balanced, bad_passed, good_blocked, auroc, confusion)


def rate(hits: Sequence[bool], groups: Sequence[Hashable]) -> Estimate:
    """The share of cases that are hits. When groups happen to be alike, resampling them gives too narrow an
    interval, so it is never narrower than the exact binomial one."""
    from scipy.stats import binomtest

    if not hits:
        return Estimate(None)
    source, sources = _numbered(groups)
    drawn = resample_counts(sources)
    shares = (drawn @ np.bincount(source, np.array(hits))) / (drawn @ np.bincount(source))
    exact = binomtest(sum(hits), len(hits)).proportion_ci()
    low, high = np.percentile(shares, [2.5, 97.5])
    return Estimate(sum(hits) / len(hits), float(min(low, exact.low)), float(max(high, exact.high)))


def _numbered(groups: Sequence[Hashable]) -> tuple[NDArray[np.intp], int]:
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    return np.array([numbers[group] for group in groups]), len(numbers)


def _never_certain(rate: Estimate, cases: int) -> Estimate:
    """Resampling cannot draw a mistake that was never seen, so a rate of 0 or 1 gets the exact binomial bound."""
    if rate.value not in (0, 1):
        return rate
    bound = float(0.025 ** (1 / cases))
    return Estimate(1.0, bound, 1.0) if rate.value else Estimate(0.0, 0.0, 1 - bound)


def _figures(
    weight: NDArray[np.int64], good: NDArray[np.bool_], wrong: NDArray[np.bool_], rank: NDArray[np.intp]
) -> tuple[float, float, float, float]:
    goods, bads = weight * good, weight * ~good
    bad_passed, good_blocked = (bads @ wrong) / bads.sum(), (goods @ wrong) / goods.sum()
    good_at, bad_at = np.bincount(rank, goods), np.bincount(rank, bads)
    auroc = good_at @ (bad_at.cumsum() - bad_at / 2) / (goods.sum() * bads.sum())
    return 1 - (bad_passed + good_blocked) / 2, bad_passed, good_blocked, auroc
