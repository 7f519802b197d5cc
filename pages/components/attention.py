"""The cells of a scoring that need attention, and the work that nobody has judged."""

import json

import pandas as pd
import streamlit as st

from judgeboard.judges.rubric.rubrics import Rubrics
from judgeboard.judges.rubric.spot_check import count_unjudged
from judgeboard.pages.components import evidence, safe
from judgeboard.pages.components.drill_down import open_cell
from judgeboard.pages.components.markup import box, counted, muted, pill, strong, text
from judgeboard.pages.components.paging import one_page
from judgeboard.storage.clinical.score import LOW
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database

_FINDINGS = {"open": "not confirmed yet", "added": "found by a person"}
_NAMES_SHOWN = 5


def gaps_in(database: Database, scoring: Scoring, cells: pd.DataFrame) -> list[str]:
    """Why an absence of findings would prove nothing: a sentence for each kind of work that has no verdict."""
    items = cells[cells.unjudged | (cells.item_status == "error")].drop_duplicates("item_id")
    gaps = []
    for why, alike in items.groupby("why"):
        names = list(alike.prompt_name.unique())
        listed = ", ".join(names[:_NAMES_SHOWN]) + f" and {len(names) - _NAMES_SHOWN} more" * (
            len(names) > _NAMES_SHOWN
        )
        gaps.append(f"No verdict on {counted(len(alike), 'item')} ({listed}). {why}")
    if late := count_unjudged(database, scoring, cells) - int(items.unjudged.sum()):
        gaps.append(
            f"No verdict on {counted(late, 'output')} that this scoring has not seen. Score the run again."
        )
    if not ((cells.kind == "output") & (cells.item_status == "done")).any():
        gaps.insert(0, "No output of this run has been judged, so nothing is known about its reports.")
    return gaps


def needs_attention(cells: pd.DataFrame, rubrics: Rubrics, gaps: list[str]) -> None:
    no_score = cells.shown.isna() & ~cells.reviewed & ~cells.unjudged
    missing = cells.safety & (cells.unknown | (cells.status == "error")) & no_score
    doubtful = cells.safety & ((cells.shown <= LOW) | cells.unstable | cells.unsure)
    flagged = cells[cells.alarm | (cells.shown <= 2) | doubtful | missing]
    ordered = flagged.assign(standing=flagged.alarm & (flagged.finding != "overturned")).sort_values(
        ["standing", "safety", "kind", "shown"], ascending=[False, False, True, True]
    )
    if ordered.empty and gaps:
        safe.notice("What has been judged holds no finding. That says nothing about the rest.", "warn")
    elif ordered.empty and not (cells.safety & (cells.kind == "output") & cells.shown.notna()).any():
        safe.notice("No output here has a safety score, so this is no all-clear.", "warn")
    elif ordered.empty:
        safe.notice("No critical finding, low score or unjudged safety cell.", "good")
    for cell in ordered.iloc[list(one_page(range(len(ordered)), 12, "attention"))].to_dict("records"):
        dimension, given = (
            rubrics.named(cell["rubric"]).dimension(cell["dimension"]),
            json.loads(cell["checks"]),
        )
        assert dimension
        failed = [
            f"Not met: {check.text}"
            for check in dimension.checks
            if given.get(check.id) == "failed" or check.id in cell["person_checks"]
        ]
        subject = f"case {cell['case']}" if cell["kind"] == "output" else "the prompt"
        pills = [evidence.score_pill("Judge", cell["score"])]
        pills += [evidence.score_pill("Person", cell["person_score"])] * (cell["person_score"] >= 1)
        if finding := cell["finding"]:
            pills.append(
                pill(f"⚠ Critical, {_FINDINGS.get(finding, finding)}", "bad" if cell["standing"] else "plain")
            )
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
