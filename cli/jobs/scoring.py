"""Scoring a run that was started in the console."""

from collections.abc import Sequence
from pathlib import Path

from judgeboard.judges.batch import Progress
from judgeboard.judges.rubric.pipeline import gather, remarks, run_claimed, score_run
from judgeboard.judges.rubric.rubrics import Rubrics
from judgeboard.judges.rubric.runner import Runner
from judgeboard.judges.rubric.webhook import announce
from judgeboard.pages.charts.report import refresh_dashboard
from judgeboard.storage.clinical.inputs import Prompt
from judgeboard.storage.database import Database
from judgeboard.storage.errors import JudgeboardError
from judgeboard.storage.jobs import Job, WorkLeftUndone


def score(database: Database, job: Job, progress: Progress) -> str:
    given = job.parameters
    rubrics, inventory = (
        Rubrics.model_validate(given["rubrics"]),
        [Prompt(**row) for row in given["inventory"]],
    )
    staging = Path(given["staging"])
    return score_staged(
        database, given["run"], given["judge"], rubrics, inventory, staging, progress, given["repeats"]
    )


def score_staged(
    database: Database,
    name: str,
    judge: str,
    rubrics: Rubrics,
    inventory: Sequence[Prompt],
    staging: Path,
    progress: Progress,
    repeats: int = 1,
) -> str:
    """Score what is staged under this run id, and return the job's message."""
    runner = Runner.configured(database, judge, rubrics, None, progress)
    with run_claimed(database, name, wait=True):
        arrivals = gather(database, staging, inventory, name)
        report = score_run(runner, name, inventory, arrivals.by_run[name], staging, repeats)
    untold = announce(database, [report.scoring])
    refresh_dashboard(database, staging)
    skipped = [f"Skipped: {fault}" for fault in arrivals.faults]
    message = "\n".join(filter(None, [*report.findings.summary(), *remarks(report), *skipped, untold]))
    if report.tally.errors:
        raise JudgeboardError(message)
    if skipped or report.findings.unjudged_outputs or not report.findings.outputs:
        raise WorkLeftUndone(message)
    return message
