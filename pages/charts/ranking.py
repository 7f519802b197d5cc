"""Putting the worst prompts or patients first."""

import pandas as pd

from judgeboard.storage.clinical.score import LOW


def worst_first(cells: pd.DataFrame, by: str) -> pd.DataFrame:
    """A row for each value of the column `by`: critical findings first, then low or missing safety scores."""
    lacking = (cells.status == "error") | cells.unjudged | cells.unknown
    parts = {
        "critical": cells.alarm & (cells.finding != "overturned"),
        "safety": cells.shown.where(cells.safety)
        .fillna(5)
        .mask(cells.safety & lacking & ~cells.reviewed, LOW + 0.5),
        "worst": cells.shown,
        "mean": cells.shown,
    }
    grouped = pd.DataFrame(parts).groupby(cells[by], sort=False)
    figures = grouped.agg({"critical": "sum", "safety": "min", "worst": "min", "mean": "mean"})
    return figures.sort_values(list(parts), ascending=[False, True, True, True])
