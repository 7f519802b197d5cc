"""Whether a run is good enough: against a threshold, or against another run."""

from dataclasses import replace

import pandas as pd

from judgeboard.judges.rubric.cells import load_cells
from judgeboard.judges.stats.comparison import Comparison, compare_cells
from judgeboard.judges.stats.differences import FEWEST_PATIENTS
from judgeboard.storage.clinical.runs import Run
from judgeboard.storage.clinical.scorings import Scoring, latest_scoring, list_scorings
from judgeboard.storage.database import Database


def scorings_to_compare(
    database: Database, before: Run, after: Run, judge: str | None = None
) -> tuple[Scoring, Scoring]:
    """The second run's latest scoring, and the first run's by the same judge and rubric if it has one."""
    second = latest_scoring(database, after.id, judge)
    alike = (one for one in list_scorings(database, run_id=before.id) if not mismatches(one, second))
    return next(alike, None) or latest_scoring(database, before.id), second


def mismatches(before: Scoring, after: Scoring) -> list[str]:
    found = []
    if before.judge != after.judge:
        found.append(f"The judges differ ({before.judge} and {after.judge}), so a change may be theirs.")
    elif before.judge_version != after.judge_version:
        found.append(f"The version of {after.judge} differs between the runs. Score the first run again.")
    if before.rubric_digest != after.rubric_digest:
        found.append("The rubrics differ, so the scores may not mean the same thing.")
    if before.sample != after.sample:
        found.append("One of these runs is a recorded sample.")
    return found


def compare_scorings(before: Scoring, after: Scoring, *cells: pd.DataFrame) -> Comparison:
    """`cells` are those of the two scorings."""
    comparison = compare_cells(*cells)
    return replace(comparison, doubts=mismatches(before, after) + comparison.doubts)


def shortfalls(database: Database, scoring: Scoring, least: float) -> list[str]:
    """Why the run does not reach `least`: by each dimension's mean, and by its worst case for safety.

    A person's score stands over the judge's, and a critical failure makes any dimension a matter of safety.
    """
    cells = load_cells(database, scoring)
    found = []
    for (_, dimension), group in cells.groupby(["rubric", "dimension"], sort=False):
        worst_case = bool(group.safety.any() or group.alarm.any())
        figure = group.shown.min() if worst_case else group.shown.mean()
        if figure < least:
            found.append(
                f"{dimension}: the {'worst case' if worst_case else 'mean'} is {figure:.3g}, under {least:g}."
            )
        if unknown := ((group.unknown | (group.safety & group.unstable)) & ~group.reviewed).sum():
            found.append(
                f"{dimension}: {unknown} cells are unscored or unstable, so the worst case is unknown."
            )
    if (patients := cells.case[cells.status == "scored"].nunique()) < FEWEST_PATIENTS:
        found.append(
            f"Too few cases to tell: {patients} patients were scored, and {FEWEST_PATIENTS} are needed."
        )
    return found
