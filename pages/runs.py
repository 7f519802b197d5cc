"""Runs: one scoring's heatmaps, what needs attention, and its profile."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from judgeboard.judges.calibration.rubric_standing import rubric_standing
from judgeboard.judges.rubric.cells import rubrics_of
from judgeboard.judges.rubric.rubrics import Rubric, Rubrics
from judgeboard.pages.charts import heatmap, profile
from judgeboard.pages.charts.key import KEY
from judgeboard.pages.charts.ranking import worst_first
from judgeboard.pages.charts.report import export, export_name
from judgeboard.pages.components import safe
from judgeboard.pages.components.attention import gaps_in, needs_attention
from judgeboard.pages.components.drill_down import open_cell, show_open_cell, worst_cells_first
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.markup import box, counted, muted, pill, strong
from judgeboard.pages.components.paging import one_page, tabbed
from judgeboard.pages.components.plots import plot
from judgeboard.pages.components.run_choice import (
    all_runs,
    cells_of,
    linked_choice,
    scoring_bar,
)
from judgeboard.pages.components.sign_off import sign_off_status
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database


def draw(database: Database) -> None:
    if not (runs := all_runs(database)):
        return
    scoring, columns = scoring_bar(database, runs)
    if not scoring:
        return
    cells = everything = cells_of(database, scoring)
    rubrics = rubrics_of(database, scoring.rubric_digest)
    for column, name in zip(columns, ("group", "case"), strict=True):
        with column:
            values = everything[name].dropna().unique()
            if chosen := linked_choice(
                name.title(), name, {"": "All"} | {value: value for value in values if value}
            ):
                cells = cells[(cells[name] == chosen) | cells[name].isna()]
    gaps = gaps_in(database, scoring, everything)
    status_line(database, scoring, everything, gaps)
    tabbed(
        {
            "Heatmaps": lambda: heatmaps(cells, rubrics),
            "Needs attention": lambda: needs_attention(cells, rubrics, gaps),
            "Profile": lambda: profiles(cells, rubrics),
            "Export": lambda: exports(database, scoring),
        }
    )
    show_open_cell(database, scoring, rubrics, cells)


def status_line(database: Database, scoring: Scoring, cells: pd.DataFrame, gaps: list[str]) -> None:
    overturned = int((cells.finding == "overturned").sum())
    critical, errors = int(cells.alarm.sum()) - overturned, cells.item_id[cells.status == "error"].nunique()
    pills = [pill("Recorded sample: fictional patients")] * scoring.sample
    pills += [pill(f"⚠ {counted(critical, 'critical finding')}", "bad")] * bool(critical)
    pills += [pill(f"{counted(overturned, 'critical finding')} overturned")] * bool(overturned)
    pills += [pill(counted(errors, "judge error"), "warn")] * bool(errors)
    pills += [pill(f"≈ {cells.unstable.sum()} unstable", "warn")] * bool(cells.unstable.any())
    status, standing = sign_off_status(database, scoring, cells)[0], rubric_standing(database, scoring)
    safe.show(
        box("row", *pills, muted(f"{counted(cells.case.nunique(), 'patient')}. {status}")),
        box("notice text warn", "\n".join(gaps)) if gaps else None,
        box("notice text warn", standing.sentence)
        if standing.trustworthy is False
        else muted(standing.sentence),
    )


def heatmaps(cells: pd.DataFrame, rubrics: Rubrics) -> None:
    for rubric in rubrics.in_order():
        one_heatmap(cells[cells.rubric == rubric.name], rubric)


def one_heatmap(cells: pd.DataFrame, rubric: Rubric) -> None:
    names: Sequence[str] = list(cells.prompt_name.unique())
    is_long = len(names) > heatmap.PROMPTS_A_PAGE
    advice = "Click a cell for its checks and evidence." + " The worst prompts come first." * is_long
    safe.show(box("row", strong(rubric.title), muted(advice)))
    if cells.empty:
        safe.notice("Nothing of this kind has been captured for this run.")
        return
    if is_long:
        ranked = list(worst_first(cells, "prompt_name").index)
        names = one_page(ranked, heatmap.PROMPTS_A_PAGE, f"prompts-{rubric.name}")
    key = f"{rubric.name}-{st.session_state.get('closed_cells', 0)}"

    def clicked() -> None:
        for picked in st.session_state[key].selection.get(heatmap.SELECTION) or []:
            name = cells.prompt_name[cells.prompt_id == picked["prompt_id"]].iloc[0]
            cases = cells[(cells.prompt_name == name) & (cells.dimension == picked["dimension"])]
            open_cell(worst_cells_first(cases).item_id.iloc[0], picked["dimension"])

    plot(heatmap.heatmap, heatmap.score_grid(cells, rubric, names), key=key, on_select=clicked)
    safe.caption(KEY)


def profiles(cells: pd.DataFrame, rubrics: Rubrics) -> None:
    for rubric in rubrics.in_order():
        safe.show(strong(rubric.title))
        figures = profile.dimension_profile(cells, rubric)
        for column, build in zip(st.columns(2), (profile.bars, profile.radar), strict=True):
            with column:
                plot(build, figures)


def exports(database: Database, scoring: Scoring) -> None:
    safe.caption(
        "Exports hold this scoring's scores under opaque case ids, with no transcript, output, quote or note."
    )
    with st.container(horizontal=True):
        for kind, label in (
            ("html", "Board report (html)"),
            ("xlsx", "Excel (xlsx)"),
            ("csv", "CSV"),
            ("json", "Scores file (json)"),
        ):
            st.download_button(
                label,
                partial(export, database, [scoring], kind),
                export_name(scoring, kind),
                on_click="ignore",
            )


frame("runs", draw)
