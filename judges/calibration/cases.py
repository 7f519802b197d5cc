"""Judging a measurement's stored cases. Each result is stored as it arrives, so an interrupted one resumes."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from judgeboard.judges import specs
from judgeboard.judges.batch import Progress, run_batch
from judgeboard.judges.errors import Cause
from judgeboard.storage import calibrations as store
from judgeboard.storage.calibrations import Calibration, CaseResult
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError

Text = TypeVar("Text")


@dataclass(frozen=True)
class Judged:
    result: CaseResult
    reason: str
    cause: Cause | None = None


def judge_cases(
    database: Database,
    calibration: Calibration,
    texts: Mapping[int, Text],
    judge_case: Callable[[CaseResult, Text], Judged],
    summarise: Callable[[list[CaseResult]], dict[str, Any]],
    concurrency: int | None,
    progress: Progress,
) -> Calibration:
    results = store.case_results(database, calibration.id)
    todo = sorted((r for r in results if r.verdict in (None, "error")), key=lambda result: result.source)
    if any(result.position not in texts for result in todo):
        raise InputError("Some of these cases have been erased. Measure on the file again.")

    def timed(result: CaseResult) -> Judged:
        started = time.perf_counter()
        judged = judge_case(result, texts[result.position])
        return replace(judged, result=replace(judged.result, seconds=time.perf_counter() - started))

    done = len(results) - len(todo)
    concurrency = concurrency or specs.usual_concurrency(calibration.judge)
    for group in run_batch(timed, todo, concurrency, lambda judged: (judged.cause, judged.reason)):
        store.store_case_results(database, calibration.id, [(one.result, one.reason) for _, one in group])
        done += len(group)
        progress(done, len(results))
    results = store.case_results(database, calibration.id)
    costs = [result.cost for result in results if result.cost is not None]
    summary = summarise(results) | {
        "seconds_per_case": sum(result.seconds or 0 for result in results) / len(results),
        "cost_per_case": sum(costs) / len(results) if len(costs) == len(results) else None,
    }
    store.update_calibration(database, calibration.id, summary=summary)
    return replace(calibration, summary=summary)
