"""Running a judge over labelled cases. An interrupted measurement resumes."""

import time
from dataclasses import replace

from judgeboard.judges import settings, specs
from judgeboard.judges.batch import Progress, no_progress, run_batch
from judgeboard.judges.calibration.labelled import LabelledSet
from judgeboard.judges.calibration.thresholds import accuracy_summary
from judgeboard.judges.deadline import Deadline
from judgeboard.judges.gate.assess import assess
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case, Evaluation
from judgeboard.storage import calibrations as store
from judgeboard.storage.calibrations import Calibration, CaseResult
from judgeboard.storage.database import Database


def begin_calibration(
    database: Database, labelled: LabelledSet, judge: str | None, half: str | None = None
) -> int:
    """Store the cases, unless an unfinished measurement already holds them. Refuses an unfit destination."""
    name = specs.judge_name(judge)
    content = [
        (result.label, result.source, text.question, text.context, text.answer)
        for result, text in labelled.cases
    ]
    about = {
        "judge": name,
        "judge_version": specs.gate_judge_version(name, clinical=labelled.clinical),
        "threshold": specs.threshold_of(name),
        "dataset_digest": database.digest(content),
        "clinical": labelled.clinical,
        "half": half or ("clinical" if labelled.clinical else "payments"),
    }
    for earlier in store.find_calibrations(database, summary=None, **about):
        if store.case_texts(database, earlier.id, position=0):
            return earlier.id
    return store.create_calibration(database, labelled.cases, dataset=labelled.name, **about)


def run_calibration(
    database: Database, calibration_id: int, concurrency: int | None = None, progress: Progress = no_progress
) -> Calibration:
    [calibration] = store.find_calibrations(database, id=calibration_id)
    judge, seconds = specs.gate_judge(calibration.judge), settings.gate_deadline()
    texts, results = store.case_texts(database, calibration_id), store.case_results(database, calibration_id)
    judge.prepare()

    def judge_case(result: CaseResult) -> tuple[Evaluation, float]:
        text, started = texts[result.position], time.perf_counter()
        case = Case(text.question, grounds_of(text.context), text.answer, calibration.clinical)
        return assess(judge, case, Deadline.after(seconds)), time.perf_counter() - started

    todo = sorted((r for r in results if r.verdict in (None, "error")), key=lambda result: result.source)
    done = len(results) - len(todo)
    concurrency = concurrency or specs.usual_concurrency(judge.name)
    for group in run_batch(judge_case, todo, concurrency, lambda judged: (judged[0].cause, judged[0].reason)):
        judged = [
            (
                replace(result, verdict=e.verdict, confidence=e.confidence, seconds=took, cost=e.usage.cost),
                e.reason,
            )
            for result, (e, took) in group
        ]
        store.store_case_results(database, calibration_id, judged)
        done += len(group)
        progress(done, len(results))
    results = store.case_results(database, calibration_id)
    costs = [result.cost for result in results if result.cost is not None]
    summary = accuracy_summary(results) | {
        "seconds_per_case": sum(result.seconds or 0 for result in results) / len(results),
        "cost_per_case": sum(costs) / len(results) if len(costs) == len(results) else None,
    }
    store.update_calibration(database, calibration_id, summary=summary)
    return replace(calibration, summary=summary)
