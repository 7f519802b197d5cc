"""Whether the second of two scorings is worse than the first."""

import math
from collections import defaultdict, namedtuple
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from judgeboard.judges.plurals import counted
from judgeboard.judges.stats import cases
from judgeboard.judges.stats.cases import Scores, has_score
from judgeboard.judges.stats.differences import SMALLEST_DROP, differences
from judgeboard.judges.stats.doubts import doubts_about
from judgeboard.storage.clinical.inputs import prompt_key

ALL_PROMPTS = ""
# With nothing changed, one comparison in about 17 reports a fall. Five patients can give no less than 1 in 32.
_CHANCE_FOR_PROMPTS, _CHANCE_FOR_ALL = 0.04, 0.02
_SHARED_TO_PAIR = 0.8
_CELL = ["rubric", "prompt_name", "dimension"]
_FIELDS = [*_CELL, "case", "transcript", "item_id", "status", "score", "safety", "unknown", "unjudged"]
_FIELDS += ["critical_checks", "person_checks"]
_Row = namedtuple("_Row", _FIELDS)  # type: ignore[misc]
_FIGURES = ["before", "after", "difference", "low", "high", "patients", "unscored_before", "unscored_after"]
_COLUMNS = [*_CELL, "safety", "of_outputs", *_FIGURES, "regression"]
_EVIDENCE = ["case", "checks", "item_before", "item_after"]
FALL, _PROMPT = "Lower, beyond chance", "The prompt scores lower"
_REASONS = (*cases.REASONS, FALL, _PROMPT)
Cell = tuple[str, str, str]
"""A rubric, a prompt and a dimension."""
Family = dict[Cell, tuple[list[Any], list[Any]]]


@dataclass(frozen=True)
class Comparison:
    differences: pd.DataFrame
    """A row for each rubric, prompt and dimension, and for each dimension over `ALL_PROMPTS`."""
    regressions: pd.DataFrame
    """Worst first: a row for each patient's section that got worse, and for each mean, with its worst case."""
    paired: bool
    doubts: list[str]
    errors: int
    critical: tuple[int, int]
    """How many critical findings stand in each run."""

    @property
    def method(self) -> str:
        how = (
            "Paired: the runs share their transcripts."
            if self.paired
            else "Unpaired: the transcripts differ."
        )
        return f"{how} Intervals are 95%, resampled by patient."

    @property
    def verdict(self) -> list[str]:
        count, (before, after) = len(self.regressions), self.critical
        found = f"{counted(count, 'regression')} found." if count else "Cannot tell." if self.doubts else ""
        # Being no worse is not being safe.
        standing = [f"The second run has {counted(after, 'critical finding')}, and the first has {before}."]
        return [found or "No regression found.", *self.doubts, *standing * bool(after)]


def compare_cells(before: pd.DataFrame, after: pd.DataFrame) -> Comparison:
    """Both are `load_cells` frames. Means use only the judge's scores: people check different cells in each run."""
    spelling = {prompt_key(name): name for cells in (before, after) for name in cells.prompt_name.unique()}
    before, after = (
        cells.assign(
            prompt_name=cells.prompt_name.map(
                {n: spelling[prompt_key(n)] for n in cells.prompt_name.unique()}
            )
        )
        for cells in (before, after)
    )
    sides = _rows(before), _rows(after)
    earlier, later = ([one for one in side if one.case] for side in sides)
    first, second = (set(map(_consultation, side)) for side in (earlier, later))
    paired = len(first & second) >= _SHARED_TO_PAIR * max(len(second), 1)
    common = {one.prompt_name for one in earlier} & {one.prompt_name for one in later}
    prompts, outputs, pooled = families = [Family(), Family(), Family()]
    for index, side in enumerate(sides):
        for one in side:
            family = outputs if one.case else prompts
            family.setdefault((one.rubric, one.prompt_name, one.dimension), ([], []))[index].append(one)
            if one.case and one.prompt_name in common:
                pooled.setdefault((one.rubric, ALL_PROMPTS, one.dimension), ([], []))[index].append(one)
    changes = [change for pair in (prompts | outputs).values() for change in cases.worse_cases(*pair)]
    worse = [_case_row(*change) for change in (*changes, *cases.missing_sections(earlier, later))]
    means = [row for family in families for row in _mean_rows(family, paired or family is prompts)]
    table, regressions = _tables(means, worse)
    errors = sum(int(cells.item_id[cells.status == "error"].nunique()) for cells in (before, after))
    doubts = doubts_about(before, after, table) + [f"{errors} items ended in judge errors."] * bool(errors)
    was, now = (int((cells.alarm & (cells.finding != "overturned")).sum()) for cells in (before, after))
    return Comparison(table, regressions, paired, doubts, errors, (was, now))


def _rows(cells: pd.DataFrame) -> Scores:
    filled = cells[_FIELDS].fillna({"case": "", "transcript": ""})
    return list(map(_Row._make, zip(*(filled[name].tolist() for name in _FIELDS), strict=True)))


def _tables(means: list[dict[str, Any]], worse: list[dict[str, Any]]) -> tuple[pd.DataFrame, pd.DataFrame]:
    def rank(row: dict[str, Any]) -> tuple[object, ...]:
        return _REASONS.index(row["regression"]), not row["safety"], np.nan_to_num(row["difference"])

    def cell(row: dict[str, Any]) -> tuple[str, ...]:
        return tuple(row[name] for name in _CELL)

    named = {cell(row): row["regression"] for row in sorted(worse, key=rank, reverse=True)}
    fallen = [row for row in means if row["regression"] and (row["of_outputs"] or cell(row) not in named)]
    table = [row | {"regression": named.get(cell(row), row["regression"])} for row in means]
    regressions = pd.DataFrame(sorted([*worse, *fallen], key=rank), columns=[*_COLUMNS, *_EVIDENCE])
    return pd.DataFrame(table, columns=_COLUMNS), regressions


def _evidence(was: Any, now: Any) -> dict[str, Any]:
    checks = sorted(now.critical_checks | now.person_checks) if now else []
    items = {"item_before": was.item_id if was else 0, "item_after": now.item_id if now else 0}
    return {"case": (now or was).case, "checks": checks, **items}


def _case_row(reason: str, was: Any, now: Any) -> dict[str, Any]:
    before, after = (one.score if one else math.nan for one in (was, now))
    unscored = [int(bool(one) and not has_score(one)) for one in (was, now)]
    figures = [before, after, after - before, math.nan, math.nan, 1, *unscored]
    either = now or was
    about = [*(getattr(either, name) for name in _CELL), either.safety, bool(either.case)]
    return dict(zip(_COLUMNS, [*about, *figures, reason], strict=True)) | _evidence(was, now)


def _consultation(one: Any) -> str:
    return str(one.transcript or one.case)


def _scored(side: Scores) -> dict[tuple[str, str], list[Any]]:
    """By prompt and consultation, which is what two runs can share."""
    units = defaultdict(list)
    for one in filter(has_score, side):
        units[one.prompt_name, _consultation(one)].append(one)
    return units


def _mean(scores: Scores) -> float:
    return float(scores[0].score if len(scores) == 1 else sum(one.score for one in scores) / len(scores))


def _mean_rows(cells: Family, paired: bool) -> list[dict[str, Any]]:
    observed: tuple[list[tuple[int, str, float]], ...] = ([], [])
    for position, sides in enumerate(cells.values()):
        first, second = map(_scored, sides)
        for observations, units in zip(observed, (first, second), strict=True):
            observations += [
                (position, (first[unit] if paired else scores)[0].case, _mean(scores))
                for unit, scores in units.items()
                if not paired or (unit in first and unit in second)
            ]
    found, rows = differences(len(cells), *observed, paired=paired), []
    for n, (cell, (before, after)) in enumerate(cells.items()):
        change, either = found.after[n] - found.before[n], (before or after)[0]
        figures = [found.before[n], found.after[n], change, found.low[n], found.high[n], found.patients[n]]
        unscored = [sum(not has_score(one) for one in side) for side in (before, after)]
        limit = _CHANCE_FOR_ALL if cell[1] == ALL_PROMPTS else _CHANCE_FOR_PROMPTS
        fell = change <= -SMALLEST_DROP and found.chance[n] <= limit
        reason = FALL * bool(fell) if either.case else _PROMPT * bool(change < 0)
        row = dict(
            zip(_COLUMNS, [*cell, either.safety, bool(either.case), *figures, *unscored, reason], strict=True)
        )
        rows.append(row | _evidence(*_furthest_fall(before, after)) if reason else row)
    return rows


def _furthest_fall(before: Scores, after: Scores) -> tuple[Any, Any]:
    earlier = {unit: cases.worst(scores) for unit, scores in _scored(before).items()}
    pairs = [(earlier.get(unit), cases.worst(scores)) for unit, scores in _scored(after).items()]
    return min(pairs, key=lambda pair: pair[1].score - (pair[0].score if pair[0] else 5))
