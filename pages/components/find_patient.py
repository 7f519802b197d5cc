"""Finding a patient by the clinic's own id. What is typed never reaches the address: only the opaque case does."""

import streamlit as st

from judgeboard.pages.components.visit import SUBJECT, Visit
from judgeboard.storage.clinical.reports import find_cases, runs_holding
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database
from judgeboard.storage.limits import MAX_NAME_CHARACTERS


def find_patient(database: Database, scoring: Scoring, visit: Visit) -> None:
    def find() -> None:
        if not (typed := st.session_state.patient_id.strip()):
            return
        if len(cases := find_cases(database, scoring.run_id, typed)) == 1:
            visit.start_afresh()
            st.query_params[SUBJECT], st.session_state.patient_id = cases[0], ""
        elif cases:
            visit.said = (
                "Several patients have an id like that. Type it exactly as it was captured.",
                "warn",
            )
        else:
            elsewhere = ", ".join(runs_holding(database, typed)[:5])
            visit.said = (
                "No patient in this run has that id." + f" Try: {elsewhere}." * bool(elsewhere),
                "warn",
            )

    st.text_input(
        "Find a patient by their own id",
        key="patient_id",
        placeholder="Find a patient by id",
        label_visibility="collapsed",
        max_chars=MAX_NAME_CHARACTERS,
        autocomplete="off",
        on_change=find,
        width=190,
    )
