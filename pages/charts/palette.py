"""Colours that stay apart under colour blindness, and what every chart shares."""

import json
from typing import Any

import altair as alt
import pandas as pd

BLUE, ORANGE, GREY, INK = "#2f7fd6", "#d55e00", "#8c8c8c", "#1a1a1a"
LOW_TO_HIGH = ["#8a2500", "#c24e00", "#f4b26b", "#fcecd2", "#eef5fb"]
"""Scores of 1 to 5. The worse, the darker, so that trouble draws the eye, in print too."""
WORSE_TO_BETTER = ["#c24e00", "#f4b26b", "#f6f4f0", "#d9eaf6", "#a9d0e8"]
NOT_SCORED, ERROR = "#e2e2e2", "#3b2b4a"


def chart_of(data: pd.DataFrame) -> alt.Chart:
    """Pass only the columns that are plotted: all of them are sent to the browser."""
    return alt.Chart({"values": json.loads(data.to_json(orient="records", double_precision=6))})


def spec_of(chart: alt.TopLevelMixin) -> dict[str, Any]:
    spec = chart.to_dict(validate=False)
    spec.pop("config", None)
    return spec
