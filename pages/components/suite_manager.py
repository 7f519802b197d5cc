"""Listing, opening, deleting, importing and exporting a suite's scenarios."""

from functools import partial

import streamlit as st

from judgeboard.judges.gate.scenarios import (
    SUITE_COLUMNS,
    changed_from_shipped,
    read_suite,
    restore_shipped,
    write_suite,
)
from judgeboard.pages.components import safe
from judgeboard.pages.components.column_mapping import choose_cases
from judgeboard.pages.components.files import uploaded
from judgeboard.pages.components.markup import counted, moment, table
from judgeboard.pages.components.paging import one_page
from judgeboard.storage.changes import list_changes
from judgeboard.storage.database import Database
from judgeboard.storage.payments.scenarios import Scenario, delete_scenario, save_scenarios


def manage_suite(database: Database, suite: str, scenarios: list[Scenario], person: str) -> None:
    with st.container():
        shown = one_page(scenarios, 10, "scenarios")
        safe.show(
            table(["Name", "Question", "Expected"], ([one.name, one.question, one.expected] for one in shown))
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Scenario", [one.name for one in scenarios], None, key=f"picked-{suite}", width=220
        )
        if st.button("Open", disabled=name is None) and name:
            st.switch_page("pages/scenarios.py", query_params={"saved_in": suite, "saved": name})
        if st.button("Delete", disabled=name is None) and name:
            delete_scenario(database, suite, name)
            safe.rerun_saying(f"Deleted {name}.")
        for kind in ("csv", "xlsx"):
            export = partial(write_suite, scenarios, kind)
            st.download_button(f"Export {kind}", export, f"suite.{kind}", on_click="ignore")
        restore = st.button("Restore the four shipped scenarios")
    with st.container(), safe.explained():
        _restore(database, person, pressed=restore)
    _import(database, person)
    if changes := list_changes(database, "policy", suite, 10):
        rows = ([moment(one.created_at), one.person, _labels(one.detail["after"])] for one in changes)
        safe.show(table(["Policy changed", "By (self-declared)", "To"], rows))


def _labels(sources: list[dict[str, str]]) -> str:
    return "\n".join(f"{one['label'] or 'Untitled'} ({one['sha256'][:8]})" for one in sources) or "Removed"


def _restore(database: Database, person: str, *, pressed: bool) -> None:
    if not (pressed or st.session_state.get("restoring")):
        return
    if changed := changed_from_shipped(database):
        st.session_state.restoring = True
        safe.notice(
            f"Restoring wipes the policy and other changes saved in: {', '.join(changed)}. "
            "Export the suite first to keep them.",
            "warn",
        )
        with st.container(horizontal=True):
            sure = st.button("Yes, wipe them and restore")
            st.button("No, keep them", on_click=st.session_state.pop, args=("restoring", None))
        if not sure:
            return
    restore_shipped(database, person)
    st.session_state.restoring = False
    safe.rerun_saying("The four shipped scenarios are restored.")


def _import(database: Database, person: str) -> None:
    with st.container(border=True):
        file = uploaded(
            "Import a suite", "Columns: name, question, policy, transaction, history, answer, expected."
        )
        with st.container():
            read = choose_cases(file, "import", also=SUITE_COLUMNS)
        name = st.text_input("Into the suite named", key="import_name")
        overwrite = st.checkbox("Replace scenarios of the same name")
        if st.button("Import", disabled=not read) and read:
            with safe.explained():
                found, suite = read_suite(read), name or read.name.rsplit(".", 1)[0]
                save_scenarios(database, suite, found, replace=overwrite, person=person)
                safe.rerun_saying(f"Imported {counted(len(found), 'scenario')}. Choose the suite below.")
