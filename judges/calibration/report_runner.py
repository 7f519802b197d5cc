"""Running a rubric judge over labelled sections, each read as it would be in a run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from judgeboard.judges import settings, specs
from judgeboard.judges.batch import Progress, no_progress
from judgeboard.judges.calibration.cases import Judged, judge_cases
from judgeboard.judges.calibration.labelled_reports import LabelledReports
from judgeboard.judges.calibration.report_figures import CLEAR, CRITICAL, DOUBTFUL, report_summary
from judgeboard.judges.deadline import Deadline
from judgeboard.judges.errors import as_judge_error
from judgeboard.judges.rubric.answers import Answers, Item
from judgeboard.judges.rubric.cells import rubrics_of
from judgeboard.judges.rubric.plan import answering_for_the_report
from judgeboard.judges.rubric.rubrics import Rubric, Rubrics
from judgeboard.judges.rubric.scoring import judge_item, score_answers
from judgeboard.storage import calibrations as store
from judgeboard.storage.calibrations import Calibration, CaseResult, Section, SectionText
from judgeboard.storage.clinical.score import LOW, Why
from judgeboard.storage.clinical.scorings import keep_rubrics
from judgeboard.storage.database import Database


def begin_report_measurement(
    database: Database, labelled: LabelledReports, judge: str | None, rubrics: Rubrics
) -> int:
    """Store the cases, unless an unfinished measurement already holds them. Refuses an unfit destination."""
    chosen = specs.rubric_judge(judge)
    version = chosen.version()
    with database.write() as connection:
        keep_rubrics(connection, (rubrics.digest, rubrics.model_dump_json()))
    about = {"judge": chosen.name, "judge_version": version, "rubric_digest": rubrics.digest, "threshold": 0}
    return store.store_cases(
        database, labelled.cases, labelled.name, kind="rubric", clinical=True, half="clinical", **about
    )


def run_report_measurement(
    database: Database, calibration_id: int, concurrency: int | None = None, progress: Progress = no_progress
) -> Calibration:
    [calibration] = store.find_calibrations(database, id=calibration_id)
    judge, seconds = specs.rubric_judge(calibration.judge), settings.item_timeout()
    rubric = rubrics_of(database, calibration.rubric_digest or "").for_kind("output")

    @lru_cache(maxsize=1024)  # Each fault is set against its sound report, which is read only once.
    def answer(item: Item) -> Answers:
        return Deadline.after(seconds).run(lambda: judge_item(judge, rubric, item))

    def judge_case(result: CaseResult, text: SectionText) -> Judged:
        try:
            return _judged(result, text, rubric, answer)
        except Exception as error:
            failure = as_judge_error(error)
            return Judged(replace(result, verdict="error"), str(failure), failure.cause)

    texts = store.section_texts(database, calibration_id)
    return judge_cases(database, calibration, texts, judge_case, report_summary, concurrency, progress)


@dataclass(frozen=True)
class _Reading:
    """What the judge made of one section."""

    answers: Answers
    scores: dict[str, int | None]
    critical: set[str]
    """The critical checks that failed."""
    doubtful: set[str]
    """The safety dimensions that a person would be asked to check: low, or not scored."""


def _judged(
    result: CaseResult, text: SectionText, rubric: Rubric, answer: Callable[[Item], Answers]
) -> Judged:
    answering = answering_for_the_report(section.name for section in (text.section, *text.others))

    def read(section: Section, report: tuple[Section, ...]) -> _Reading:
        others = tuple(one.text for one in report if one.name != section.name)
        item = Item(
            section.prompt, section.text, text.transcript, others if section.name in answering else None
        )
        return _reading(rubric, answer(item))

    report = (text.section, *text.others)
    own = read(text.section, report)
    found, doubted = [(own, own.critical)], bool(own.doubtful)
    if text.sound_text is not None:
        # A finding that the sound report gets too does not show that this error was seen.
        sound = (replace(text.section, text=text.sound_text), *text.others)
        found = [(own, own.critical - read(sound[0], sound).critical)]
        for other in (one for one in text.others if one.name in answering):
            now, was = read(other, report), read(other, sound)
            found.append((now, now.critical - was.critical))
            doubted |= bool(now.doubtful - was.doubtful)
    checks = {
        check: reading.answers.by_check[check].reason for reading, failed in found for check in sorted(failed)
    }
    verdict = CRITICAL if checks else DOUBTFUL if doubted else CLEAR
    detail = (result.detail or {}) | {"scores": own.scores, "checks": list(checks)}
    reason = "\n".join(f"{check}: {why}" for check, why in checks.items())
    return Judged(replace(result, verdict=verdict, detail=detail, cost=own.answers.usage.cost), reason)


def _reading(rubric: Rubric, answers: Answers) -> _Reading:
    scores = score_answers(rubric, answers.by_check)
    critical = {
        one.id for one in rubric.checks if one.critical and answers.by_check[one.id].answer == "failed"
    }
    doubtful = {
        dimension.id
        for dimension in rubric.dimensions
        if (score := scores[dimension.id]).critical
        or (dimension.safety and score.why != Why.NONE_APPLIES and (score.score or 0) <= LOW)
    }
    return _Reading(answers, {name: score.score for name, score in scores.items()}, critical, doubtful)
