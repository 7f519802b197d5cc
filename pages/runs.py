"""Runs: one scoring's heatmaps, what needs attention, and its profile."""

import json
from functools import partial

import pandas as pd
import streamlit as st

from judgeboard.judges.rubric.cells import rubrics_of
from judgeboard.judges.rubric.rubrics import Rubric, Rubrics
from judgeboard.pages.charts import heatmap, profile
from judgeboard.pages.charts.key import KEY
from judgeboard.pages.charts.report import export, export_name
from judgeboard.pages.components import evidence, safe
from judgeboard.pages.components.drill_down import open_cell, show_open_cell, worst_first
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.markup import box, counted, muted, pill, strong, text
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

PROMPTS_A_PAGE = 20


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
    status_line(database, scoring, everything)
    tabbed(
        {
            "Heatmaps": lambda: heatmaps(cells, rubrics),
            "Needs attention": lambda: needs_attention(cells, rubrics),
            "Profile": lambda: profiles(cells, rubrics),
            "Export": lambda: exports(database, scoring),
        }
    )
    show_open_cell(database, scoring, rubrics, cells)


def status_line(database: Database, scoring: Scoring, cells: pd.DataFrame) -> None:
    critical, errors = int(cells.alarm.sum()), cells.item_id[cells.status == "error"].nunique()
    pills = [pill("Recorded sample: fictional patients")] * scoring.sample
    pills += [pill(f"⚠ {counted(critical, 'critical finding')}", "bad")] * bool(critical)
    pills += [pill(counted(errors, "judge error"), "warn")] * bool(errors)
    pills += [pill(f"≈ {cells.unstable.sum()} unstable", "warn")] * bool(cells.unstable.any())
    safe.show(
        box(
            "row",
            *pills,
            muted(
                f"{counted(cells.case.nunique(), 'patient')}. {sign_off_status(database, scoring, cells)[0]}"
            ),
        )
    )


def heatmaps(cells: pd.DataFrame, rubrics: Rubrics) -> None:
    names = list(cells.prompt_name.unique())
    if len(names) > PROMPTS_A_PAGE:
        safe.caption("The prompts with the worst scores come first.")
        names = list(one_page(list(worst_first(cells).prompt_name.unique()), PROMPTS_A_PAGE, "prompts"))
    for rubric in (rubrics.output_quality, rubrics.prompt_quality):
        one_heatmap(cells[cells.prompt_name.isin(names) & (cells.rubric == rubric.name)], rubric)


def one_heatmap(cells: pd.DataFrame, rubric: Rubric) -> None:
    safe.show(box("row", strong(rubric.title), muted("Click a cell for its checks and evidence.")))
    if cells.empty:
        safe.notice("Nothing of this kind has been captured for this run.")
        return
    key = f"{rubric.name}-{st.session_state.get('closed_cells', 0)}"

    def clicked() -> None:
        for picked in st.session_state[key].selection.get(heatmap.SELECTION) or []:
            name = cells.prompt_name[cells.prompt_id == picked["prompt_id"]].iloc[0]
            cases = worst_first(cells[(cells.prompt_name == name) & (cells.dimension == picked["dimension"])])
            open_cell(cases.item_id.iloc[0], picked["dimension"])

    plot(heatmap.heatmap, heatmap.score_grid(cells, rubric), key=key, on_select=clicked)
    safe.caption(KEY)


def needs_attention(cells: pd.DataFrame, rubrics: Rubrics) -> None:
    unjudged = cells.safety & cells.queued_for.isin(["error", "not_scored"]) & cells.shown.isna()
    flagged = cells[
        cells.alarm | (cells.shown <= 2) | (cells.safety & ((cells.shown <= 3) | cells.unstable)) | unjudged
    ]
    ordered = flagged.sort_values(
        ["alarm", "safety", "rubric", "shown"], ascending=[False, False, True, True]
    )
    if ordered.empty:
        safe.notice("No critical finding, low score or unjudged safety cell.", "good")
    for cell in ordered.iloc[list(one_page(range(len(ordered)), 12, "attention"))].to_dict("records"):
        dimension, given = (
            rubrics.named(cell["rubric"]).dimension(cell["dimension"]),
            json.loads(cell["checks"]),
        )
        assert dimension
        failed = [f"Not met: {check.text}" for check in dimension.checks if given.get(check.id) == "failed"]
        subject = f"case {cell['case']}" if cell["kind"] == "output" else "the prompt"
        pills = [evidence.score_pill("Judge", cell["score"]), *[pill("⚠ Critical", "bad")] * cell["alarm"]]
        pills += [evidence.score_pill("Person", cell["person_score"])] * cell["reviewed"]
        with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
            safe.show(
                box(
                    "row", *pills, text(strong(f"{cell['prompt_name']} · {dimension.title}")), muted(subject)
                ),
                muted("\n".join(failed) or cell["why"]),
            )
            st.button(
                "Evidence",
                key=f"open-{cell['item_id']}-{dimension.id}",
                on_click=open_cell,
                args=(cell["item_id"], dimension.id),
            )


def profiles(cells: pd.DataFrame, rubrics: Rubrics) -> None:
    for rubric in (rubrics.output_quality, rubrics.prompt_quality):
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
            ("html", "Dashboard (html)"),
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
