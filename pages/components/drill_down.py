"""The dialog behind a heatmap cell. What is open lives in the URL, so it can be sent to a colleague."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from judgeboard.judges.rubric.cells import opinions_on
from judgeboard.judges.rubric.links import runs_query
from judgeboard.judges.rubric.rubrics import Rubrics
from judgeboard.pages.components import evidence, safe
from judgeboard.pages.components.markup import box, moment, muted, strong, text
from judgeboard.pages.components.run_choice import linked_choice
from judgeboard.storage.clinical.cells import item_detail
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database


def open_cell(item_id: int, dimension: str) -> None:
    st.query_params.update(item=str(item_id), dimension=dimension)


def worst_cells_first(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.sort_values(["alarm", "shown", "status"], ascending=[False, True, True])


def _close() -> None:
    for parameter in ("item", "dimension"):
        st.query_params.pop(parameter, None)
    # A new key clears the chart's selection, so that the same cell can be clicked again.
    st.session_state.closed_cells = st.session_state.get("closed_cells", 0) + 1


def show_open_cell(database: Database, scoring: Scoring, rubrics: Rubrics, cells: pd.DataFrame) -> None:
    if "item" not in st.query_params:
        return
    column = cells[cells.dimension == st.query_params.get("dimension")]
    linked = column[column.item_id.astype(str) == st.query_params["item"]]
    if linked.empty:
        _close()
        safe.notice("The link's cell is not in this scoring. It may have been judged again.", "warn")
        return
    first = linked.iloc[0]
    _dialog(
        database,
        scoring,
        rubrics,
        worst_cells_first(
            column[(column.prompt_name == first.prompt_name) & (column.rubric == first.rubric)]
        ),
    )


@st.dialog("Checks and evidence", width="large", on_dismiss=_close)
def _dialog(database: Database, scoring: Scoring, rubrics: Rubrics, cases: pd.DataFrame) -> None:
    rows = {str(row["item_id"]): row for row in cases.to_dict("records")}
    key = next(iter(rows))
    if len(rows) > 1:
        names = {
            key: (
                f"Case {row['case']}" if row["kind"] == "output" else f"Wording {row['prompt_version'][:6]}"
            )
            + (": no score" if pd.isna(row["shown"]) else f": {row['shown']:.0f} of 5")
            for key, row in rows.items()
        }
        key = linked_choice("Case, worst first", "item", names)
    cell = rows[key]
    dimension, detail = (
        rubrics.named(cell["rubric"]).dimension(cell["dimension"]),
        item_detail(database, cell["item_id"]),
    )
    if not dimension or not detail:
        safe.notice("This cell is being judged again.", "warn")
        return
    answers = evidence.answers_of(cell, detail.evidence, dimension)
    history = opinions_on(database, scoring, [cell["item_id"]]).history(cell)
    about = [
        cell["label"] != cell["prompt_name"] and cell["label"],
        detail.case_id and f"case id {detail.case_id}",
        f"judged by {scoring.judge}",
        detail.judged_at and moment(detail.judged_at),
        "from the cache" * bool(detail.cached),
    ]
    safe.show(
        box(
            "row",
            text(strong(f"{cell['prompt_name']} · {dimension.title}")),
            muted(" · ".join(filter(None, about))),
        )
    )
    if cell["has_text"]:
        _links(scoring, cell, int(cases.prompt_id.min()))
    safe.show(
        evidence.judges_view(cell, dimension, answers),
        evidence.peoples_view(history, dimension),
        evidence.texts(detail, cell["kind"], answers),
    )
    if detail.raw_reply and st.toggle("Show the judge's raw reply"):
        st.code(detail.raw_reply, language=None, wrap_lines=True)


def _links(scoring: Scoring, cell: Mapping[Any, Any], prompt_id: int) -> None:
    query = runs_query(scoring) | ({"case": cell["case"]} if cell["kind"] == "output" else {})
    with st.container(horizontal=True):
        if "case" in query:
            st.page_link("pages/patient.py", label="Read this patient's whole report →", query_params=query)
        prompt = query | {"prompt": str(prompt_id), "dimension": cell["dimension"]}
        st.page_link("pages/try_prompt.py", label="Try another prompt →", query_params=prompt)
