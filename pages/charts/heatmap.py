"""Heatmaps of prompts against dimensions: scores, and changes between runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from judgeboard.judges.rubric.rubrics import Rubric
from judgeboard.pages.charts.labels import short_labels
from judgeboard.pages.charts.palette import ERROR, INK, LOW_TO_HIGH, NOT_SCORED, WORSE_TO_BETTER, chart_of
from judgeboard.pages.charts.ranking import worst_first

SELECTION = "cell"
PROMPTS_A_PAGE = 20
_ROW_HEIGHT = 36
_COLUMNS = [
    "prompt_id",
    "prompt",
    "label",
    "dimension",
    "heading",
    "figure",
    "detail",
    "fill",
    "ink",
    "about",
]


def headings_of(rubric: Rubric) -> dict[str, str]:
    return {one.id: "◆ " * one.safety + one.title for one in rubric.dimensions}


def score_grid(cells: pd.DataFrame, rubric: Rubric, order: Sequence[str] | None = None) -> pd.DataFrame:
    """One row a heatmap cell, from the cases behind it.

    Prompts come in `order`. Without one they are as in the report, or worst first if they would fill a page.
    """
    cells = cells.loc[cells.rubric == rubric.name]
    if order is None:
        names = list(cells.prompt_name.unique())
        order = list(worst_first(cells, "prompt_name").index) if len(names) > PROMPTS_A_PAGE else names
    counted = cells[cells.prompt_name.isin(order)].assign(
        unscored=lambda c: (c.status == "not_scored") & c.shown.isna() & ~c.unjudged,
        errors=lambda c: (c.status == "error") & c.shown.isna(),
        by_person=lambda c: c.person_score.notna(),
        critical=lambda c: c.alarm,
    )
    flags = ("safety", "critical", "unconfirmed", "unstable", "by_person")
    grid = counted.groupby(["prompt_name", "dimension"], sort=False).agg(
        prompt_id=("prompt_id", "min"),
        mean=("shown", "mean"),
        worst=("shown", "min"),
        scored=("shown", "count"),
        judge_mean=("score", "mean"),
        unscored=("unscored", "sum"),
        errors=("errors", "sum"),
        unjudged=("unjudged", "sum"),
        **{flag: (flag, "any") for flag in flags},
    )
    rows = [{**row, **_score_face(row)} for row in grid.reset_index().to_dict("records")]
    return _laid_out(sorted(rows, key=lambda row: order.index(row["prompt_name"])), rubric)


def _score_face(cell: Mapping[Any, Any]) -> dict[str, Any]:
    kinds = {"unscored": "unscored", "errors": "error", "unjudged": "not judged"}
    left_out = [f"{cell[kind]} {words}" for kind, words in kinds.items() if cell[kind]]
    if not cell["scored"]:
        lacking = "error" if cell["errors"] else "not judged" if cell["unjudged"] else ""
        detail = " · ".join(left_out) if lacking and sum(cell[kind] for kind in kinds) > 1 else ""
        fill, ink = (ERROR, "white") if lacking else (NOT_SCORED, "#555")
        face = {"figure": lacking or "not scored", "detail": detail, "fill": fill, "ink": ink}
        return face | {"about": ", ".join(left_out)}
    many = cell["scored"] > 1
    marks = "".join(
        mark
        for mark, flag in (("⚠", "critical"), ("?", "unconfirmed"), ("≈", "unstable"), ("✓", "by_person"))
        if cell[flag]
    )
    judge = "none" if np.isnan(cell["judge_mean"]) else f"{cell['judge_mean']:.2g}"
    details = [f"worst {cell['worst']:.0f}"] * (many and cell["worst"] < 5)
    details += [f"judge {judge}"] * cell["by_person"] + left_out
    shade = int((cell["worst"] if cell["safety"] or cell["critical"] else cell["mean"]) + 0.5) - 1
    about = [
        f"{cell['scored']} scored",
        *details,
        *["unconfirmed"] * cell["unconfirmed"],
        *["critical failure"] * cell["critical"],
    ]
    return {
        "figure": f"{cell['mean']:.{int(many)}f} {marks}".strip(),
        "detail": " · ".join(details),
        "fill": LOW_TO_HIGH[shade],
        "ink": "white" if shade < 2 else INK,
        "about": ", ".join(about),
    }


def difference_grid(differences: pd.DataFrame, rubric: Rubric) -> pd.DataFrame:
    rows = []
    for row in differences[differences.rubric == rubric.name].to_dict("records"):
        face = {
            "figure": "no pair",
            "detail": "",
            "fill": NOT_SCORED,
            "ink": "#555",
            "about": "Not scored in both runs",
        }
        if not np.isnan(change := row["difference"]):
            shade = 2 + int(np.sign(change)) * ((abs(change) >= 0.25) + (abs(change) >= 1))
            few = "too few to tell" if rubric.subject == "output" and change else ""
            face = {
                "figure": f"{change:+.1f}" if abs(change) >= 0.05 else "0",
                "detail": few if np.isnan(row["low"]) else f"{row['low']:+.1f} to {row['high']:+.1f}",
                "fill": WORSE_TO_BETTER[shade],
                "ink": "white" if shade == 0 else INK,
                "about": f"{row['before']:.2f} to {row['after']:.2f}; "
                f"unscored {row['unscored_before']} and {row['unscored_after']}",
            }
        face["figure"] += " ⚠" * bool(row["regression"])
        rows.append(row | face | {"prompt_name": row["prompt_name"] or "All prompts", "prompt_id": 0})
    return _laid_out(rows, rubric)


def _laid_out(rows: list[dict[Any, Any]], rubric: Rubric) -> pd.DataFrame:
    headings = headings_of(rubric)
    order = {dimension: position for position, dimension in enumerate(headings)}
    prompts = {
        name: position for position, name in enumerate(dict.fromkeys(row["prompt_name"] for row in rows))
    }
    kept = sorted(
        (row for row in rows if row["dimension"] in order),
        key=lambda row: (prompts[row["prompt_name"]], order[row["dimension"]]),
    )
    labels = short_labels(list(prompts))
    for row in kept:
        row.update(
            prompt=row["prompt_name"], label=labels[row["prompt_name"]], heading=headings[row["dimension"]]
        )
    return pd.DataFrame(kept, columns=_COLUMNS)


def heatmap(grid: pd.DataFrame) -> alt.TopLevelMixin:
    # A heading breaks at its last space, to fit its column without being turned.
    wrapped = r"split(replace(datum.label, regexp('^(.{4,}) (\\S+)$'), '$1|$2'), '|')"
    top = alt.Axis(
        orient="top",
        labelAngle=0,
        labelExpr=wrapped,
        labelBaseline="top",
        labelPadding=32,
        labelOverlap=False,
        labelFlush=False,
        ticks=False,
        domain=False,
    )
    base = chart_of(grid).encode(
        x=alt.X("heading:N", sort=None, title=None, axis=top),
        y=alt.Y(
            "label:N",
            sort=None,
            title=None,
            axis=alt.Axis(
                labelExpr=r"split(datum.label, '\n')",
                labelLimit=260,
                labelOffset=alt.ExprRef(r"indexof(datum.value, '\n') < 0 ? 0 : -6"),
                labelOverlap=False,
                labelFlush=False,
                ticks=False,
                domain=False,
            ),
        ),
    )
    tooltip = [
        alt.Tooltip("prompt:N", title="Prompt"),
        alt.Tooltip("heading:N", title="Dimension"),
        alt.Tooltip("about:N", title="Cases"),
    ]
    tiles = base.mark_rect(stroke="#8885", strokeWidth=1, cursor="pointer").encode(
        fill=alt.Fill("fill:N", scale=None), tooltip=tooltip
    )
    ink = alt.Fill("ink:N", scale=None)
    figures = base.mark_text(
        fontSize=13,
        fontWeight=alt.ExprRef(f"datum.fill == '{NOT_SCORED}' ? 400 : 600"),
        dy=alt.ExprRef("datum.detail ? -6 : 0"),
        cursor="pointer",
    )
    details = base.mark_text(fontSize=10, dy=9, cursor="pointer")
    picked = alt.selection_point(SELECTION, fields=["prompt_id", "dimension"], toggle=False)
    layers = alt.layer(
        tiles.add_params(picked),
        figures.encode(text=alt.Text("figure:N"), fill=ink, tooltip=tooltip),
        details.encode(text=alt.Text("detail:N"), fill=ink, tooltip=tooltip),
    )
    return layers.properties(
        height=_ROW_HEIGHT * grid.prompt.nunique() + 55,
        autosize=alt.AutoSizeParams(type="fit", contains="padding"),
    )
