"""The gate's traffic by day."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import altair as alt
import pandas as pd

from judgeboard.pages.charts.palette import BLUE, ORANGE, chart_of

Totals = Mapping[str, Any]


def rates(totals: Sequence[Totals]) -> dict[str, float]:
    """From stored daily totals. With any unpriced request there is no cost, rather than too low a one."""

    def total(name: str, outcome: str | None = None) -> float:
        return float(sum(row[name] for row in totals if outcome in (None, row["outcome"])))

    requests = total("requests")
    return {
        "requests": requests,
        **{outcome: total("requests", outcome) / requests for outcome in ("rewritten", "escalated")},
        "mean_seconds": total("milliseconds") / requests / 1000,
        "slowest_seconds": max(row["slowest"] for row in totals) / 1000,
        "cost": math.nan if total("unpriced") else 10_000 * total("cost") / requests,
    }


def daily_rates(totals: Sequence[Totals]) -> pd.DataFrame:
    days = groupby(sorted(totals, key=itemgetter("day")), itemgetter("day"))
    return pd.DataFrame([{"day": day, **rates(list(rows))} for day, rows in days])


def _by_day(days: pd.DataFrame, series: dict[str, str], title: str, style: str) -> alt.TopLevelMixin:
    long = days.rename(columns=series).melt("day", list(series.values()), "series")
    axis = alt.Axis(
        format="%d %b", tickCount=alt.TimeIntervalStep(interval="day", step=max(len(days) // 4, 1))
    )
    lines: alt.Chart = (
        chart_of(long)
        .mark_line(point=True)
        .encode(
            x=alt.X("day:T", title=None, scale=alt.Scale(type="utc"), axis=axis),
            y=alt.Y("value:Q", title=None, axis=alt.Axis(format=style)),
            color=alt.Color(
                "series:N",
                scale=alt.Scale(domain=list(series.values()), range=[BLUE, ORANGE]),
                legend=alt.Legend(orient="bottom", title=None),
            ),
            tooltip=[
                alt.Tooltip("series:N"),
                alt.Tooltip("utcyearmonthdate(day):T", title="day"),
                alt.Tooltip("value:Q", format=style),
            ],
        )
    )
    return lines.properties(title=title, height=280)


def outcome_chart(days: pd.DataFrame) -> alt.TopLevelMixin:
    return _by_day(days, {"rewritten": "Rewritten", "escalated": "Escalated"}, "Share of requests", ".0%")


def latency_chart(days: pd.DataFrame) -> alt.TopLevelMixin:
    return _by_day(days, {"mean_seconds": "Mean", "slowest_seconds": "Slowest"}, "Seconds a request", ".2f")


def cost_chart(days: pd.DataFrame) -> alt.TopLevelMixin:
    return _by_day(days, {"cost": "Where every price is known"}, "Cost per 10,000 requests", "$,.2f")
