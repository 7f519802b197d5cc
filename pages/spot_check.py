"""Spot-check: a person answers the checks blind, and only then sees what the judge said."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from judgeboard.judges.rubric import spot_check
from judgeboard.judges.rubric.cells import REASONS, rubrics_of
from judgeboard.judges.rubric.opinions import by_cell
from judgeboard.pages.components import evidence, safe
from judgeboard.pages.components.checklist import checklist
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.markup import box, muted, pill, strong, text
from judgeboard.pages.components.run_choice import (
    all_runs,
    cells_of,
    linked_choice,
    scoring_bar,
)
from judgeboard.pages.components.sidebar import your_name
from judgeboard.pages.components.sign_off import sign_off_status
from judgeboard.storage.clinical.cells import item_detail
from judgeboard.storage.clinical.reviews import reviewer_key, standing_reviews
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database

Key = tuple[str, str]
"""A cell's content digest and dimension."""
QUEUES = {"": "Not yet checked", "second": "Second opinions", "settle": "Disagreements"}


@dataclass
class Desk:
    """One reviewer's place in one queue. The cell is pinned, so a colleague's decision never swaps it mid-reading."""

    current: Key | None = None
    revealed: bool = False
    skipped: list[Key] = field(default_factory=list)

    def move_on(self) -> None:
        self.current, self.revealed = None, False

    def skip(self, key: Key) -> None:
        self.skipped = [*(other for other in self.skipped if other != key), key]
        self.move_on()


def draw(database: Database) -> None:
    if not (runs := all_runs(database)):
        return
    scoring, columns = scoring_bar(database, runs)
    with columns[0]:
        mode = linked_choice("Queue", "queue", QUEUES)
    with columns[1]:
        reviewer = your_name()
    if not scoring:
        return
    cells, me = cells_of(database, scoring), reviewer_key(reviewer)
    desk: Desk = st.session_state.setdefault(f"desk-{scoring.id}-{mode}-{me}", Desk())
    queues = queues_of(cells, me)
    with st.container(horizontal=True, vertical_alignment="center"):
        left = queues[""]
        counts = [
            pill(f"{len(left)} left to check"),
            muted(f"{left.safety.sum()} for safety, {len(desk.skipped)} skipped by you"),
        ]
        safe.show(
            box(
                "row",
                *counts,
                *[pill(f"{len(queues['settle'])} to settle", "warn")] * bool(len(queues["settle"])),
            )
        )
        undo_button(database, scoring, reviewer, desk)
    with st.container():
        sign_off(database, scoring, cells, reviewer)
    if not reviewer:
        safe.notice(
            "Enter your name to begin. You answer each item's checks first, and then see what the judge said."
        )
    elif cell := cell_on(desk, cells, queues[mode]):
        review(database, scoring, cell, reviewer, desk, settling=mode == "settle")
    else:
        safe.notice("This queue is empty.", "good")


def queues_of(cells: pd.DataFrame, me: str) -> dict[str, pd.DataFrame]:
    not_mine = np.array([me not in names for names in cells.reviewers], dtype=bool)
    unchecked = (cells.queued_for != "") & ~cells.reviewed
    chosen = {"": unchecked & not_mine, "second": cells.reviewed & not_mine, "settle": cells.disputed}
    return {mode: spot_check.in_queue_order(cells[rows & cells.has_text]) for mode, rows in chosen.items()}


def cell_on(desk: Desk, cells: pd.DataFrame, queue: pd.DataFrame) -> dict[Any, Any] | None:
    waiting = dict.fromkeys(zip(queue.content_digest, queue.dimension, strict=True))
    desk.skipped = [key for key in desk.skipped if key in waiting]
    for key in filter(
        None, [desk.current, *(key for key in waiting if key not in desk.skipped), *desk.skipped]
    ):
        for cell in cells[(cells.content_digest == key[0]) & (cells.dimension == key[1])].to_dict("records"):
            desk.current, desk.revealed = key, desk.revealed and key == desk.current
            return cell
    return None


def review(
    database: Database, scoring: Scoring, cell: dict[Any, Any], reviewer: str, desk: Desk, *, settling: bool
) -> None:
    key = (cell["content_digest"], cell["dimension"])
    dimension = rubrics_of(database, scoring.rubric_digest).named(cell["rubric"]).dimension(cell["dimension"])
    detail = item_detail(database, cell["item_id"])
    assert dimension
    if not detail:
        st.rerun()
    answers = evidence.answers_of(cell, detail, dimension) if desk.revealed or settling else {}
    subject = f"case {cell['case']}" if cell["kind"] == "output" else "the prompt"
    safe.show(
        box(
            "row",
            text(strong(f"{cell['prompt_name']} · {dimension.title}")),
            muted(f"{subject}. {dimension.description}"),
        )
    )
    reading, answering = st.columns([11, 9])
    with reading:
        safe.show(evidence.texts(detail, cell["kind"], answers))
    with answering:
        if desk.revealed:
            # Next is kept clear of where Save will be, so that a double click cannot confirm an unread item.
            with st.container(horizontal=True, horizontal_alignment="right"):
                st.button("Next", type="primary", shortcut="N", on_click=desk.move_on)
        if desk.revealed or settling:
            reviews = by_cell(standing_reviews(database, sample=scoring.sample, scoring_id=scoring.id))
            why = muted(
                f"Why it was queued: {REASONS.get(cell['queued_for'], 'a colleague checked it').lower()}."
            )
            safe.show(
                evidence.peoples_view(reviews.get(key, []), dimension),
                evidence.judges_view(cell, dimension, answers),
                why,
            )
        if not desk.revealed and (
            given := checklist(dimension, f"{scoring.id}-{key}", lambda: desk.skip(key))
        ):
            # If a colleague has just settled it, this is one more opinion, which may reopen it.
            action = "decision" if not settling else "settlement" if cell["disputed"] else "revision"
            with safe.explained():
                spot_check.decide(
                    database,
                    scoring,
                    cell,
                    dimension,
                    reviewer,
                    *given,
                    action,
                )
                desk.revealed = True
                st.rerun()


def undo_button(database: Database, scoring: Scoring, reviewer: str, desk: Desk) -> None:
    """Undoes this reviewer's last stored decision, so it works after a dropped tunnel too."""
    reviews = standing_reviews(database, sample=scoring.sample, scoring_id=scoring.id)
    mine = [
        one
        for one in reviews
        if one.scoring_id == scoring.id and reviewer_key(one.reviewer) == reviewer_key(reviewer)
    ]
    if st.button("Undo my last", shortcut="U", disabled=not mine):
        spot_check.undo(database, scoring, mine[-1:], reviewer)
        desk.current, desk.revealed = (mine[-1].content_digest, mine[-1].dimension), False
        st.rerun()


def sign_off(database: Database, scoring: Scoring, cells: pd.DataFrame, reviewer: str) -> None:
    status, tone = sign_off_status(database, scoring, cells)
    if tone != "plain" or not ((cells.queued_for != "") & ~cells.reviewed & cells.has_text).any():
        safe.notice(status, tone)
    if (
        tone != "good"
        and not spot_check.sign_off_blockers(database, scoring, cells)
        and st.button("The safety queue is empty: sign off this run", type="primary")
    ):
        with safe.explained():
            spot_check.sign_off(database, scoring, reviewer)
            st.rerun()


frame("spot_check", draw)
