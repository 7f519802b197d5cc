"""One stored gate case on screen, with what a lead can do about it."""

from dataclasses import replace
from functools import partial

import streamlit as st

from judgeboard.judges.calibration.standing import standing_of
from judgeboard.judges.gate.desk import mark_verdict, markable_stages
from judgeboard.judges.gate.provenance import provenance_of
from judgeboard.judges.gate.result import OUTCOMES, GateResult
from judgeboard.judges.gate.scenarios import checked_scenario, scenario_of
from judgeboard.pages.components import case_view, dispute, grounds_view, safe
from judgeboard.pages.components.markup import box
from judgeboard.storage.database import Database
from judgeboard.storage.limits import checked_name
from judgeboard.storage.payments.grounds import Grounds
from judgeboard.storage.payments.records import Record, load_record
from judgeboard.storage.payments.scenarios import Scenario, save_scenarios, suite_names

_OWN_SUITE = "My scenarios"


def show_panels(question: str, grounds: Grounds, result: GateResult) -> None:
    safe.show(case_view.panels(question, grounds, result, standing_of(result.evaluation.judge).sentence))


def show_trail(grounds: Grounds, result: GateResult) -> None:
    safe.show(box("label", "Audit trail"), case_view.trail(result))
    with st.expander("Policy and transaction"):
        safe.show(grounds_view.sources(grounds, result.evaluation.findings))


def show_case(database: Database, record: Record, person: str) -> None:
    result, story = GateResult.from_json(record.result), provenance_of(database, record)
    with st.container():
        safe.show(dispute.facts(record))
        if record.origin != "live" or not story.returned:
            safe.notice(story.statement, "warn")
        if story.live:
            link_to_case("Open the live case", story.live.id)
    if record.erased_at:
        safe.show(dispute.erasure(record), case_view.trail(result, erased=True))
        dispute_button(database, record)
    else:
        show_panels(record.question, record.grounds, result)
        mark_buttons(database, record, person)
        with st.container(horizontal=True):
            save_as_scenario(database, scenario_of(record), record.id, person)
            dispute_button(database, record)
        show_trail(record.grounds, result)
    # Read again, since a mark may have just been made.
    safe.show(dispute.history(provenance_of(database, record).actions), dispute.reuses(story.reuses))


def link_to_case(label: str, record_id: str) -> None:
    st.page_link("pages/audit.py", label=label, icon="↗️", query_params={"case": record_id})


def mark_buttons(database: Database, record: Record, person: str) -> None:
    result = GateResult.from_json(record.result)
    with st.container():
        for index in markable_stages(result):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"The judge {result.audit[index].verdict}ed the {dispute.judged_text(index)}.")
                pressed = [
                    right
                    for right in (True, False)
                    if st.button(
                        f"That is {'right' if right else 'wrong'}", key=f"mark-{record.id}-{index}-{right}"
                    )
                ]
            if pressed:
                with safe.explained():
                    mark_verdict(database, record.id, person, right=pressed[0], stage=index)
                    safe.notice("Marked. The Judges page can measure a judge on these marks.", "good")


def dispute_button(database: Database, record: Record) -> None:
    st.download_button(
        "Dispute record",
        partial(_dispute_record, database, record, (st.context.url or "./").rpartition("/")[0]),
        f"dispute-{record.id}.html",
        "text/html",
        key=f"dispute-{record.id}",
        on_click="ignore",
    )


def _dispute_record(database: Database, record: Record, console: str) -> bytes:
    """As it stands at the click: it may have been closed or erased since the page was drawn."""
    return dispute.dispute_record(
        provenance_of(database, load_record(database, record.id) or record), console
    )


def save_as_scenario(database: Database, scenario: Scenario, key: str, person: str) -> None:
    with st.popover("Save as a scenario"), st.form(f"save-{key}", border=False):
        name = st.text_input("Scenario name", key=f"name-{key}")
        suites = list(dict.fromkeys([_OWN_SUITE, *suite_names(database)]))
        suite = st.selectbox("Suite", suites, key=f"suite-{key}", accept_new_options=True)
        outcomes: tuple[str, ...] = OUTCOMES
        expected = st.selectbox("Expected outcome", outcomes, outcomes.index(scenario.expected))
        overwrite = st.checkbox("Replace a scenario of this name", key=f"replace-{key}")
        if st.form_submit_button("Save scenario"):
            answer = scenario.final_answer if expected == scenario.expected else None
            with safe.explained():
                named = replace(
                    scenario, name=checked_name(name, "The name"), expected=expected, final_answer=answer
                )
                save_scenarios(
                    database, suite or _OWN_SUITE, [checked_scenario(named)], replace=overwrite, person=person
                )
                safe.notice("Saved. It is on the Replay page.", "good")
