"""Why finding no regression between two runs would not show that there is none."""

from collections.abc import Sequence

import pandas as pd

from judgeboard.judges.stats.differences import FEWEST_PATIENTS, SMALLEST_DROP


def doubts_about(before: pd.DataFrame, after: pd.DataFrame, differences: pd.DataFrame) -> list[str]:
    doubts = _too_few(before, after, differences)
    scored = [set(cells.dimension[cells.status == "scored"]) for cells in (before, after)]
    if lost := ((scored[0] & set(after.dimension)) | set(after.dimension[after.unknown])) - scored[1]:
        doubts.append(f"The second run has no score for {_listed(sorted(lost))}.")
    elif after.unknown.mean() > before.unknown.mean():
        counts = f"{after.unknown.sum()}, against {before.unknown.sum()}"
        doubts.append(f"More safety cells went unscored in the second run ({counts}).")
    if unjudged := sum(cells.item_id[cells.unjudged].nunique() for cells in (before, after)):
        doubts.append(f"{unjudged} items have not been judged.")
    return doubts


def _too_few(before: pd.DataFrame, after: pd.DataFrame, differences: pd.DataFrame) -> list[str]:
    had, has = (
        cells[cells.kind == "output"].groupby("prompt_name").case.nunique() for cells in (before, after)
    )
    outputs = differences[differences.of_outputs.astype(bool)]
    unproven = outputs[
        (outputs.difference <= -SMALLEST_DROP) & outputs.low.isna() & (outputs.regression == "")
    ]
    if thin := [str(name) for name, count in had.items() if min(count, has.get(name, 0)) < FEWEST_PATIENTS]:
        named = "every prompt" if len(thin) == len(had) else _listed(thin)
        return [f"Too few cases to tell: fewer than {FEWEST_PATIENTS} patients for {named}."]
    if not outputs.low.notna().any():
        return [f"Too few cases to tell: nothing was scored for {FEWEST_PATIENTS} patients in both runs."]
    if not unproven.empty:
        return [f"Too few cases to tell whether {_listed(list(unproven.dimension.unique()))} really fell."]
    return []


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + " and more" * (len(names) > 5)
