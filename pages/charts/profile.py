"""A run's dimensions as bars and as a radar, and one dimension from run to run."""

import altair as alt
import numpy as np
import pandas as pd

from judgeboard.judges.rubric.rubrics import Rubric
from judgeboard.pages.charts.heatmap import headings_of
from judgeboard.pages.charts.palette import BLUE, GREY, ORANGE, chart_of

_SCORES = alt.Scale(domain=[1, 5], zero=False)


def dimension_profile(cells: pd.DataFrame, rubric: Rubric) -> pd.DataFrame:
    headings, own = headings_of(rubric), cells[cells.rubric == rubric.name]
    counted = own.assign(
        unscored=own.shown.isna() & (own.status != "error"), errors=own.shown.isna() & (own.status == "error")
    )
    figures = counted.groupby("dimension").agg(
        mean=("shown", "mean"), worst=("shown", "min"), unscored=("unscored", "sum"), errors=("errors", "sum")
    )
    profile = (
        figures.reindex(list(headings))
        .fillna({"unscored": 0, "errors": 0})
        .assign(heading=list(headings.values()))
    )
    profile["caption"] = [
        ("not scored" if np.isnan(mean) else f"{mean:.1f}")
        + f" · {unscored:.0f} unscored" * bool(unscored)
        + f" · {errors:.0f} errors" * bool(errors)
        for mean, unscored, errors in zip(profile["mean"], profile.unscored, profile.errors, strict=True)
    ]
    return profile[["heading", "mean", "worst", "caption"]].reset_index(drop=True)


def bars(profile: pd.DataFrame) -> alt.TopLevelMixin:
    base = chart_of(profile).encode(
        y=alt.Y(
            "heading:N",
            title=None,
            scale=alt.Scale(domain=list(profile.heading)),
            axis=alt.Axis(labelLimit=180),
        )
    )
    x = alt.X(
        "mean:Q",
        scale=alt.Scale(domain=[0, 5]),
        title="Mean (bar) and worst case (mark)",
        axis=alt.Axis(values=[1, 2, 3, 4, 5], format="d"),
    )
    layers = alt.layer(
        base.mark_bar(color=BLUE, opacity=0.6, height=16).encode(x=x),
        base.mark_tick(color=ORANGE, thickness=3, size=22).encode(x=alt.X("worst:Q")),
        base.mark_text(align="left", dx=8, color=GREY).encode(x=alt.XDatum(5), text=alt.Text("caption:N")),
    )
    return layers.properties(height=300)


def radar(profile: pd.DataFrame) -> alt.TopLevelMixin:
    """A dimension with no score leaves a gap: it is never drawn as a low one."""
    angle = 2 * np.pi * np.arange(len(profile)) / len(profile)
    spokes = profile.assign(across=np.sin(angle), up=np.cos(angle))
    closed = pd.concat([spokes, spokes.head(1)]).assign(step=range(len(profile) + 1))

    def at(data: pd.DataFrame, radius: "float | pd.Series[float]") -> pd.DataFrame:
        return data.assign(x=data.across * radius, y=data.up * radius)

    def placed(data: pd.DataFrame, *columns: str) -> alt.Chart:
        x, y = (alt.Scale(domain=[-reach, reach], nice=False) for reach in (10, 7.2))
        chart: alt.Chart = chart_of(data[["x", "y", *columns]]).encode(
            x=alt.X("x:Q", scale=x, axis=None), y=alt.Y("y:Q", scale=y, axis=None)
        )
        return chart

    rings = pd.concat([at(closed, ring).assign(ring=ring) for ring in range(1, 6)])
    labels = at(spokes, 6.3).assign(
        x=lambda data: data.x * 1.17, words=spokes.heading + "\n" + spokes.caption
    )
    layers = alt.layer(
        placed(rings, "ring", "step")
        .mark_line(color=GREY, strokeWidth=0.5)
        .encode(detail=alt.Detail("ring:N"), order=alt.Order("step:Q")),
        placed(at(closed, closed["mean"]), "step")
        .mark_line(color=BLUE, point={"color": BLUE}, invalid="break-paths-show-domains")
        .encode(order=alt.Order("step:Q")),
        placed(labels, "words")
        .mark_text(color=GREY, fontSize=11, lineBreak="\n", dy=-5)
        .encode(text=alt.Text("words:N")),
    )
    return layers.properties(height=300)


def trend_chart(runs: pd.DataFrame) -> alt.TopLevelMixin:
    counts = ["scored", "not_scored", "errors"]
    long = runs.rename(columns={"mean": "Mean", "worst": "Worst case"}).melt(
        ["run", "judge", *counts], ["Mean", "Worst case"], "series"
    )
    lines: alt.Chart = (
        chart_of(long)
        .mark_line(point=len(runs) <= 100)
        .encode(
            x=alt.X("run:N", sort=None, title=None, axis=alt.Axis(labelOverlap=True, labelAngle=0)),
            y=alt.Y(
                "value:Q", scale=_SCORES, title="Score", axis=alt.Axis(values=[1, 2, 3, 4, 5], format="d")
            ),
            color=alt.Color(
                "series:N",
                scale=alt.Scale(range=[BLUE, ORANGE]),
                legend=alt.Legend(orient="bottom", title=None),
            ),
            strokeDash=alt.StrokeDash(
                "judge:N",
                legend=alt.Legend(
                    orient="bottom",
                    title=None,
                    labelLimit=300,
                    symbolType="stroke",
                    symbolStrokeColor=GREY,
                    symbolFillColor="transparent",
                ),
            ),
            tooltip=[
                *(alt.Tooltip(f"{name}:N") for name in ("run", "judge", "series")),
                alt.Tooltip("value:Q", format=".2f"),
                *(alt.Tooltip(f"{name}:Q") for name in counts),
            ],
        )
    )
    return lines.properties(height=320)
