"""Running a gate judge over labelled drafts."""

from dataclasses import replace

from judgeboard.judges import settings, specs
from judgeboard.judges.batch import Progress, no_progress
from judgeboard.judges.calibration.cases import Judged, judge_cases
from judgeboard.judges.calibration.labelled import LabelledSet
from judgeboard.judges.calibration.standing import member_thresholds
from judgeboard.judges.calibration.thresholds import accuracy_summary
from judgeboard.judges.deadline import Deadline
from judgeboard.judges.gate.assess import assess
from judgeboard.judges.gate.verdict import Case
from judgeboard.storage import calibrations as store
from judgeboard.storage.calibrations import Calibration, CaseResult, CaseText, Half
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError


def begin_calibration(database: Database, labelled: LabelledSet, judge: str | None, half: Half) -> int:
    """Store the cases, unless an unfinished measurement already holds them. Refuses an unfit destination."""
    name = specs.judge_name(judge)
    return store.store_cases(
        database,
        labelled.cases,
        labelled.name,
        kind="gate",
        judge=name,
        judge_version=specs.gate_judge_version(name, clinical=labelled.clinical),
        threshold=specs.threshold_of(name),
        member_thresholds=member_thresholds(name),
        clinical=labelled.clinical,
        half=half,
    )


def run_calibration(
    database: Database, calibration_id: int, concurrency: int | None = None, progress: Progress = no_progress
) -> Calibration:
    [calibration] = store.find_calibrations(database, id=calibration_id)
    name = calibration.judge
    if (calibration.threshold, calibration.member_thresholds) != (
        specs.threshold_of(name),
        member_thresholds(name),
    ):
        raise InputError("A threshold has changed since this measurement began. Measure on the file again.")
    judge, seconds = specs.gate_judge(name), settings.gate_deadline()
    judge.prepare()

    def judge_case(result: CaseResult, text: CaseText) -> Judged:
        case = Case(text.question, text.grounds, text.answer, calibration.clinical)
        found = assess(judge, case, Deadline.after(seconds))
        judged = replace(result, verdict=found.verdict, confidence=found.confidence, cost=found.usage.cost)
        return Judged(judged, found.reason, found.cause)

    texts = store.case_texts(database, calibration_id)
    return judge_cases(database, calibration, texts, judge_case, accuracy_summary, concurrency, progress)
