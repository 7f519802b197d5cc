"""A comparison's tables in words, for the command line and the console alike."""

from typing import Any

import numpy as np
import pandas as pd

from judgeboard.judges.stats import cases
from judgeboard.judges.stats.comparison import FALL
from judgeboard.judges.stats.intervals import Estimate


def readable(rows: pd.DataFrame) -> pd.DataFrame:
    """Differences or regressions, as people read them."""
    listed = [
        [
            row["prompt_name"] or "All prompts",
            row["dimension"],
            _case(row),
            *(_figure(row, side) for side in ("before", "after")),
            Estimate(
                *(None if np.isnan(row[key]) else row[key] for key in ("difference", "low", "high"))
            ).show("+.2f"),
            row["regression"] + f" ({', '.join(row.get('checks', []))})" * bool(row.get("checks")),
        ]
        for row in rows.to_dict("records")
    ]
    return pd.DataFrame(listed, columns=["Prompt", "Dimension", "Case", "Before", "After", "Change", "Why"])


def _case(row: dict[Any, Any]) -> str:
    case = str(row.get("case") or "the prompt")
    return f"worst: {case}" if row["regression"] == FALL else case


def _figure(row: dict[Any, Any], side: str) -> str:
    score, unscored = row[side], row[f"unscored_{side}"]
    if row["regression"] in cases.REASONS and "case" in row:
        return "unscored" if unscored else "-" if np.isnan(score) else f"{score:.0f}"
    return ("-" if np.isnan(score) else f"{score:.2f}") + f" ({unscored} unscored)" * bool(unscored)
