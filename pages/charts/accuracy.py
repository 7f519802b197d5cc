"""What a threshold trades."""

import altair as alt
import pandas as pd

from judgeboard.pages.charts.palette import BLUE, ORANGE, chart_of

_SERIES = {"bad_passed": "Bad drafts passed", "good_blocked": "Good drafts blocked"}


def trade_off_chart(steps: pd.DataFrame) -> alt.TopLevelMixin:
    lines: alt.Chart = (
        chart_of(steps.rename(columns=_SERIES).melt("threshold", var_name="series"))
        .mark_line(point=True)
        .encode(
            x=alt.X(
                "threshold:Q",
                title="Support needed to pass",
                axis=alt.Axis(format=".0%"),
                scale=alt.Scale(zero=False),
            ),
            y=alt.Y("value:Q", title=None, axis=alt.Axis(format=".0%")),
            color=alt.Color(
                "series:N",
                scale=alt.Scale(range=[ORANGE, BLUE]),
                legend=alt.Legend(orient="bottom", title=None),
            ),
            tooltip=[
                alt.Tooltip("series:N"),
                alt.Tooltip("threshold:Q", format=".0%"),
                alt.Tooltip("value:Q", format=".0%"),
            ],
        )
    )
    return lines.properties(height=260)
