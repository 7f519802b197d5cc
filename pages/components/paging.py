"""Showing one tab, or one page of a long list, at a time, so that a click stays small over a tunnel."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Literal, TypeVar

import streamlit as st

from judgeboard.storage.jobs import Job

T = TypeVar("T")


def one_page(entries: Sequence[T], size: int, key: str) -> Sequence[T]:
    if len(entries) <= size:
        return entries
    start = st.selectbox(
        "Showing",
        range(0, len(entries), size),
        format_func=lambda start: f"{start + 1} to {min(start + size, len(entries))} of {len(entries):,}",
        key=f"page-{key}",
        width=200,
    )
    return entries[start : start + size]


def chosen_job(jobs: Sequence[Job]) -> Job | None:
    """Of `jobs`, newest first. A newer job takes the place of the one that was chosen."""
    if len(jobs) < 2:
        return next(iter(jobs), None)
    by_id = {job.id: job for job in jobs}
    return by_id[st.selectbox("Replay", by_id, format_func=lambda key: f"{key}. {by_id[key].title}")]


def chosen_days(key: str, width: int | Literal["stretch"] = "stretch") -> tuple[date | None, date | None]:
    """The first and last day. One click on a date means that day."""
    days = st.date_input(
        "Dates (UTC)", [], format="YYYY-MM-DD", key=key, persist_state="session", width=width
    )
    return (days[0], days[-1]) if days else (None, None)


def tabbed(views: Mapping[str, Callable[[], None]]) -> None:
    """Only the open tab is drawn, and which one it is goes in the link."""
    tabs = st.tabs(list(views), key="view", on_change="rerun", bind="query-params")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                view()
