"""Spot-check: a person reads each report blind, worst first, and only then sees what the judge said."""

from functools import partial

import pandas as pd
import streamlit as st

from judgeboard.judges.review.queue import SECOND, SETTLE, UNCHECKED, UNSURE, next_in, queues_of
from judgeboard.judges.rubric import spot_check
from judgeboard.pages.charts.report import export, export_name
from judgeboard.pages.components import safe
from judgeboard.pages.components.desk import Desk
from judgeboard.pages.components.find_patient import find_patient
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.markup import box, pill
from judgeboard.pages.components.run_choice import all_runs, linked_choice, scoring_bar
from judgeboard.pages.components.sidebar import your_name
from judgeboard.pages.components.sign_off import sign_off_status
from judgeboard.pages.components.undo import undo_button
from judgeboard.pages.components.visit import SUBJECT
from judgeboard.storage.clinical.reviews import reviewer_key
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database

QUEUES = {
    UNCHECKED: "Not yet checked",
    SECOND: "Second opinions",
    SETTLE: "Disagreements",
    UNSURE: "Could not tell",
}
WELCOME = (
    "Enter your name to begin. You read each patient's report beside its transcript and mark what is wrong. "
    "Only then do you see what the judge said."
)


def draw(database: Database) -> None:
    if not (runs := all_runs(database)):
        return
    scoring, columns = scoring_bar(database, runs)
    with columns[0]:
        queue = linked_choice("Queue", "queue", QUEUES, clears=(SUBJECT,))
    with columns[1]:
        reviewer = your_name()
    if not scoring:
        return
    desk = Desk(database, scoring, reviewer, queue)
    queues = queues_of(desk.cells, reviewer_key(reviewer))
    subject = open_subject(desk, queues[queue]) if reviewer else None
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        counts = [pill(f"{len(queues[UNCHECKED])} left to read")]
        counts += [pill(f"{len(queues[SETTLE])} to settle", "warn")] * bool(queues[SETTLE])
        counts += [pill(f"{len(queues[UNSURE])} could not tell", "warn")] * bool(queues[UNSURE])
        safe.show(box("status", *counts, desk.visit.news()))
        find_patient(database, scoring, desk.visit)
        undo_button(desk, subject)
    with st.container():
        sign_off(database, scoring, desk.cells, reviewer, is_idle=not subject)
    if subject:
        desk.show(subject)
    elif reviewer:
        nothing_left(queues, queue)
    else:
        safe.show(box("notice text plain asking", WELCOME))


def open_subject(desk: Desk, waiting: list[str]) -> str | None:
    subject = st.query_params.get(SUBJECT)
    if subject and not (desk.cells.subject == subject).any():
        desk.visit.said, subject = ("That patient is not in this scoring.", "warn"), None
    if subject := subject or next_in(waiting, desk.visit.skipped):
        if st.query_params.get(SUBJECT) != subject:
            st.query_params[SUBJECT] = subject
    else:
        st.query_params.pop(SUBJECT, None)
    return subject


def nothing_left(queues: dict[str, list[str]], queue: str) -> None:
    safe.notice(f'Nothing waits for you under "{QUEUES[queue]}".')
    others = [name for name in (UNCHECKED, SETTLE, UNSURE) if queues[name]]
    with st.container(horizontal=True):
        for name in others:
            st.button(
                f"Go to {QUEUES[name]} ({len(queues[name])})",
                shortcut="G" if name == others[0] else None,
                on_click=st.query_params.update,
                kwargs={"queue": name},
            )


def sign_off(
    database: Database, scoring: Scoring, cells: pd.DataFrame, reviewer: str, *, is_idle: bool
) -> None:
    """While there is reading to do, it takes up room only if there is news."""
    status, tone = sign_off_status(database, scoring, cells)
    ready = tone != "good" and not spot_check.sign_off_blockers(database, scoring, cells)
    if not (is_idle or ready or tone != "plain"):
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        safe.notice(status + " Every safety cell has been checked." * ready, tone)
        if tone == "good":
            report = partial(export, database, [scoring], "html")
            st.download_button(
                "Board report", report, export_name(scoring, "html"), on_click="ignore", shortcut="B"
            )
        elif ready and st.button("Sign off this run", type="primary", shortcut="Shift+O"):
            with safe.explained():
                spot_check.sign_off(database, scoring, reviewer, cells)
                st.rerun()


frame("spot_check", draw)
