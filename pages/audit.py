"""Audit: find any gate call, and see the traffic as a whole."""

import json
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from judgeboard.judges.gate.audit_export import audit_file
from judgeboard.judges.gate.provenance import ORIGINS, kind_of
from judgeboard.judges.gate.result import OUTCOMES
from judgeboard.judges.providers.prices import users_prices
from judgeboard.judges.usage import show_cost
from judgeboard.pages.charts import traffic
from judgeboard.pages.components import case, kept, safe
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.markup import box, moment, panel, strong
from judgeboard.pages.components.paging import chosen_days, tabbed
from judgeboard.pages.components.plots import plot
from judgeboard.storage.database import Database
from judgeboard.storage.payments.records import load_record
from judgeboard.storage.payments.search import (
    Search,
    count_records,
    daily_totals,
    find_records,
    recorded_judges,
)

PAGE = 50
MOST_EXPORTED = 5000


def draw(database: Database) -> None:
    if "case" in st.query_params:
        one_case(database, st.query_params["case"])
        return
    search = filters(database)
    tabbed(
        {
            "Cases": lambda: list_cases(database, search),
            "Rates, time and cost": lambda: show_traffic(database, search),
        }
    )


def filters(database: Database) -> Search:
    columns = st.columns([3, 2, 2, 2, 3])
    text = columns[0].text_input("Id, reference or words", key="words", persist_state="session")
    origin = columns[1].selectbox(
        "Traffic",
        ORIGINS,
        None,
        lambda key: ORIGINS[key],
        key="traffic",
        placeholder="All",
        persist_state="session",
    )
    outcome = columns[2].selectbox(
        "Outcome", OUTCOMES, None, key="outcome", placeholder="All", persist_state="session"
    )
    judge = columns[3].selectbox(
        "Judged by", recorded_judges(database), None, key="by", placeholder="All", persist_state="session"
    )
    with columns[4]:
        return Search(origin, text, outcome, judge, *chosen_days("days"))


def list_cases(database: Database, search: Search) -> None:
    pages = st.session_state.setdefault("audit_pages", {})
    offset = pages.get(search, 0)
    found = find_records(database, search, PAGE + 1, offset)
    if not found:
        safe.notice(
            "No case matches. Every gate call from the library, the command line or this console is kept here."
        )
        return
    rows = [
        [
            moment(one.created_at),
            kind_of(one),
            one.outcome,
            one.reference or "",
            one.customer or "",
            "(erased)" if one.erased_at else one.question[:120],
            one.judge,
            one.id,
        ]
        for one in found[:PAGE]
    ]
    safe.caption("Tick a row to open it.")
    listed = pd.DataFrame(
        rows, columns=["When", "Traffic", "Outcome", "Reference", "Customer", "Question", "Judge", "Id"]
    )
    ticked = st.dataframe(
        listed,
        hide_index=True,
        on_select="rerun",
        selection_mode="single-row",
        key=f"cases-{hash((search, offset))}",
    )
    # The list may have grown since it was drawn, so the tick is read against what was on screen.
    on_screen, st.session_state.audit_ids = st.session_state.get("audit_ids", []), list(listed.Id)
    if ticked.selection.rows:
        st.query_params["case"] = on_screen[ticked.selection.rows[0]]
        st.rerun()
    with st.container(horizontal=True):
        st.button("Newer", disabled=not offset, on_click=pages.update, args=({search: offset - PAGE},))
        st.button(
            "Older", disabled=len(found) <= PAGE, on_click=pages.update, args=({search: offset + PAGE},)
        )
        export(database, search)


def export(database: Database, search: Search) -> None:
    """The command streams a file of any size. The console must hold the whole of it in memory."""
    menu = st.popover("Export these cases", key="export", on_change="rerun")
    if not menu.open:
        return
    with menu:
        if (count := count_records(database, search)) > MOST_EXPORTED:
            safe.notice(
                f"{count:,} cases match, and the console exports at most {MOST_EXPORTED:,}. "
                "Narrow the search, or run judgeboard export --audit."
            )
            return
        for kind, label in (("csv", "As CSV"), ("jsonl", "As JSON Lines")):
            content = partial(whole_file, database, search, kind)
            st.download_button(label, content, f"audit.{kind}", on_click="ignore")


def whole_file(database: Database, search: Search, kind: str) -> bytes:
    return b"".join(audit_file(database, search, kind))


def show_traffic(database: Database, search: Search) -> None:
    search = replace(search, origin=search.origin or "live", outcome=None)
    totals = daily_totals(database, search)
    safe.caption(
        f"{ORIGINS[search.origin or '']} only, by day. The words and outcome filters do not apply here."
    )
    if not totals:
        safe.notice("There is no such traffic yet. Choose another kind under Traffic.")
        return
    whole = traffic.rates(totals)
    figures = {
        "Requests": f"{whole['requests']:,.0f}",
        "Rewritten": f"{whole['rewritten']:.1%}",
        "Escalated": f"{whole['escalated']:.1%}",
        "Mean time": f"{whole['mean_seconds']:.2f} s",
        "Cost per 10,000": show_cost(None if pd.isna(whole["cost"]) else whole["cost"]),
    }
    safe.show(box("columns four", *(panel(name, strong(figure)) for name, figure in figures.items())))
    by_day = traffic.daily_rates(totals)
    for column, build in zip(
        st.columns(3), (traffic.outcome_chart, traffic.latency_chart, traffic.cost_chart), strict=True
    ):
        with column:
            plot(build, by_day)
    if unpriced := sum(row["unpriced"] for row in totals):
        safe.notice(
            f"The price is unknown for {unpriced:,} requests, so their days show no cost. "
            f"Prices added to {users_prices()} apply to later calls.",
            "warn",
        )


def leave_case() -> None:
    st.query_params.pop("case", None)


def one_case(database: Database, record_id: str) -> None:
    kept.start_keeping()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.button("← All cases", on_click=leave_case)
        person = kept.your_name(database)
    if not (record := load_record(database, record_id)):
        safe.notice("No case has that id.", "warn")
        return
    case.show_case(database, record, person)
    if st.toggle("Show the stored JSON"):
        st.code(
            json.dumps(json.loads(record.result), indent=2, ensure_ascii=False),
            language=None,
            wrap_lines=True,
        )


frame("audit", draw)
