"""Choosing a threshold on half of the sources, and reporting its effect on the other half."""

import random
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from judgeboard.judges import specs
from judgeboard.judges.gate.verdict import DEFAULT_THRESHOLD
from judgeboard.judges.stats.accuracy import measure
from judgeboard.storage.calibrations import Calibration, CaseResult, case_results
from judgeboard.storage.changes import record_change
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError


def _passed(result: CaseResult, threshold: float | None) -> bool | None:
    if result.confidence is None:
        return None
    return result.verdict == "pass" if threshold is None else result.confidence >= threshold


def accuracy_summary(results: Sequence[CaseResult], threshold: float | None = None) -> dict[str, Any]:
    """As judged, or as the judge would have decided at `threshold`."""
    accuracy = measure(
        [result.label == "pass" for result in results],
        [_passed(result, threshold) for result in results],
        [result.confidence for result in results],
        [result.source for result in results],
    )
    return asdict(accuracy) | {"no_better_than_chance": accuracy.no_better_than_chance}


def possible_thresholds(judge: str) -> list[float]:
    """A language model's findings always fail a draft, so its threshold can only be raised. A jury has none."""
    if len(specs.members(judge)) > 1:
        return []
    steps = [percent / 100 for percent in range(5, 100, 5)]
    return steps if specs.is_builtin(judge) else [step for step in steps if step >= DEFAULT_THRESHOLD]


def _halves(results: Sequence[CaseResult]) -> tuple[list[CaseResult], list[CaseResult]]:
    sources = sorted({result.source for result in results})
    choosing = set(random.Random(0).sample(sources, (len(sources) + 1) // 2))
    return [r for r in results if r.source in choosing], [r for r in results if r.source not in choosing]


def trade_off(judge: str, results: Sequence[CaseResult]) -> list[dict[str, float]]:
    """Both error rates at each threshold, on the choosing half. Empty if it lacks good or bad drafts."""
    choosing, _ = _halves(results)
    good, bad = ([result for result in choosing if result.label == label] for label in ("pass", "fail"))
    return [
        {
            "threshold": threshold,
            "bad_passed": sum(_passed(result, threshold) is not False for result in bad) / len(bad),
            "good_blocked": sum(not _passed(result, threshold) for result in good) / len(good),
        }
        for threshold in (possible_thresholds(judge) if good and bad else [])
    ]


def held_out_effect(results: Sequence[CaseResult], threshold: float) -> dict[str, Any]:
    _, held_out = _halves(results)
    if len({result.label for result in held_out}) < 2:
        raise InputError(
            "A threshold needs good and bad drafts from more sources, so that it can be checked."
        )
    return accuracy_summary(held_out, threshold)


def require_possible(judge: str, threshold: float) -> None:
    if not (allowed := possible_thresholds(judge)):
        raise InputError("A jury has no threshold of its own. Set one for each of its judges.")
    if not allowed[0] <= threshold <= allowed[-1]:
        raise InputError(f"The threshold of {judge} must be from {allowed[0]} to {allowed[-1]}.")


def set_threshold(
    database: Database, calibration: Calibration, threshold: float, person: str
) -> dict[str, Any]:
    """Use `threshold` for this judge from now on, and record who chose it. Returns its held-out effect."""
    judge = calibration.judge
    require_possible(judge, threshold)
    effect = held_out_effect(case_results(database, calibration.id), threshold)
    chosen = {"threshold": threshold, "calibration_id": calibration.id, "held_out": effect}
    with database.write() as connection:
        record_change(connection, "threshold", judge, person, specs.threshold_of(judge), threshold)
        database.save_setting(f"threshold:{judge}", chosen, connection)
    return effect
