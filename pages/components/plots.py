"""Drawing a chart. Building one with Altair is slow, so its spec is kept for as long as its data is the same."""

from collections.abc import Callable
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from judgeboard.pages.charts.palette import spec_of

Builder = Callable[[pd.DataFrame], alt.TopLevelMixin]


@st.cache_data(max_entries=200, show_spinner=False)
def _spec(_build: Builder, name: str, _data: pd.DataFrame, content: str) -> dict[str, Any]:
    return spec_of(_build(_data))


def plot(build: Builder, data: pd.DataFrame, **options: Any) -> None:
    # Streamlit is slow to hash a DataFrame, and quick with text.
    spec = _spec(build, build.__name__, data, data.to_json(orient="split", double_precision=15))
    st.vega_lite_chart(spec=spec, width="stretch", **options)
