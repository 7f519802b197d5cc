"""Patient: one patient's transcript beside their whole report, with what the judge and people found."""

import pandas as pd
import streamlit as st

from judgeboard.pages.charts.ranking import worst_first
from judgeboard.pages.components import safe
from judgeboard.pages.components.desk import Desk
from judgeboard.pages.components.find_patient import find_patient
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.markup import box, counted, muted
from judgeboard.pages.components.run_choice import all_runs, cells_of, linked_choice, scoring_bar
from judgeboard.pages.components.sidebar import your_name
from judgeboard.pages.components.undo import undo_button
from judgeboard.pages.components.visit import SUBJECT
from judgeboard.storage.database import Database


def draw(database: Database) -> None:
    if not (runs := all_runs(database)):
        return
    scoring, columns = scoring_bar(database, runs)
    if not scoring:
        return
    if not (patients := patients_in(cells_of(database, scoring))):
        safe.notice("No output has been captured for this run, so it has no patients.", "warn")
        return
    with columns[0]:
        case = linked_choice("Patient, worst first", SUBJECT, patients)
    with columns[1]:
        reviewer = your_name()
    desk = Desk(database, scoring, reviewer, None)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        about = muted(
            f"{counted(len(patients), 'patient')}. Choose a statement to see the words that bear on it."
        )
        safe.show(box("status", desk.visit.news() or about))
        find_patient(database, scoring, desk.visit)
        undo_button(desk, case)
    desk.show(case)


def patients_in(cells: pd.DataFrame) -> dict[str, str]:
    """Each case, worst first, with its name in the list."""
    critical = worst_first(cells[cells.kind == "output"], "case").critical
    return {str(case): "⚠ " * bool(count) + str(case) for case, count in critical.items()}


frame("patient", draw)
