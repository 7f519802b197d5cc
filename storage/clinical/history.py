"""A run's forerunners, with how many outputs the judge read and flagged in each."""

from dataclasses import dataclass

from sqlalchemy import exists, func, select

from judgeboard.storage.clinical.runs import list_runs
from judgeboard.storage.clinical.scorings import Scoring, list_scorings
from judgeboard.storage.clinical.trials import trial_run_ids
from judgeboard.storage.database import Database
from judgeboard.storage.schema.clinical import items, scores


@dataclass(frozen=True)
class RunFigures:
    scoring: Scoring
    judged: int
    critical: int
    """Outputs in which the judge failed a critical check."""


def latest_scorings(
    database: Database, count: int, *, sample: bool, before: int | None = None
) -> list[Scoring]:
    """Of the latest runs that are not trials, or the latest before a run. Newest first."""
    trials = trial_run_ids(database)
    runs = [run for run in list_runs(database, sample=sample) if run.id not in trials]
    earlier = [run for run in runs if before is None or run.id < before][:count]
    return [scoring for run in earlier for scoring in list_scorings(database, run_id=run.id)[:1]]


def runs_up_to(database: Database, scoring: Scoring, count: int) -> list[RunFigures]:
    """Oldest first, and ending with this scoring."""
    earlier = latest_scorings(database, count - 1, sample=scoring.sample, before=scoring.run_id)
    flagged = exists().where(scores.c.item_id == items.c.id, scores.c.critical)
    figures = (
        select(func.count(), func.count().filter(flagged))
        .select_from(items)
        .filter_by(kind="output", status="done")
    )
    with database.read() as connection:
        return [
            RunFigures(one, *connection.execute(figures.where(items.c.scoring_id == one.id)).one())
            for one in (*reversed(earlier), scoring)
        ]
