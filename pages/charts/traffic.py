"""The gate's traffic by day."""

import altair as alt
import pandas as pd

from judgeboard.pages.charts.palette import BLUE, ORANGE, chart_of


def rates(totals: pd.DataFrame) -> pd.DataFrame:
    """From the stored daily totals. A day with any unpriced request has no cost, rather than too low a one."""
    counted = totals.assign(
        **{name: totals.requests * (totals.outcome == name) for name in ("rewritten", "escalated")}
    )
    days = counted.groupby("day")
    sums = days[["requests", "rewritten", "escalated", "milliseconds", "cost", "unpriced"]].sum()
    figures = {
        "requests": sums.requests,
        "rewritten": sums.rewritten / sums.requests,
        "escalated": sums.escalated / sums.requests,
        "mean_seconds": sums.milliseconds / sums.requests / 1000,
        "slowest_seconds": days.slowest.max() / 1000,
        "cost": (10_000 * sums.cost / sums.requests).where(sums.unpriced == 0),
    }
    return pd.DataFrame(figures).reset_index()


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
