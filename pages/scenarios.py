"""Scenarios: draft, verdict and final side by side, for the four examples or for a saved scenario."""

from dataclasses import replace
from functools import partial

import streamlit as st

from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.recording import decide_and_record
from judgeboard.judges.gate.result import OUTCOMES, GateResult
from judgeboard.judges.gate.scenarios import checked_scenario, enquiry_of, scenario_of, shipped_scenarios
from judgeboard.judges.samples import recorded_results
from judgeboard.pages.components import case, case_view, grounds_view, kept, safe
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.live import follow_live, start_live
from judgeboard.pages.components.markup import box, muted, panel, pill, text
from judgeboard.pages.components.scenario_editor import edited_scenario
from judgeboard.pages.components.sidebar import chosen_judge, generator_chooser
from judgeboard.storage.database import Database
from judgeboard.storage.payments.records import Record, load_record
from judgeboard.storage.payments.scenarios import Scenario, load_suite, save_scenarios, suite_names


def draw(database: Database) -> None:
    kept.start_keeping()
    with st.container(horizontal=True, vertical_alignment="center"):
        suite, saved = chooser(database)
        run_one = st.button("Run live", type="primary", disabled=not saved)
        run_all = not suite and st.button("Run all four")
    if not saved:
        safe.notice("Choose a scenario. One that was deleted or erased is no longer listed.")
        return
    typed = kept.Kept(database, subject(saved))
    with st.expander(
        "Edit the question, policy, transaction or draft", bool(suite), key=f"editor-{bool(suite)}"
    ):
        edited = edited_scenario(typed, saved)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            generator = generator_chooser()
            st.button("Discard my edits", on_click=typed.discard, disabled=not typed.texts)
    kept.warn_if_unkept()
    with st.container(), safe.explained():
        if run_one or run_all:
            run(
                list(shipped_scenarios()) if run_all else [edited], Gate.configured(chosen_judge(), generator)
            )
            st.session_state.show_all = run_all
    runs: dict[str, str] = st.session_state.setdefault("scenario_records", {})
    runs |= follow_live("scenario_run")
    with st.container():
        if st.session_state.get("show_all") and not suite:
            show_outcomes(database, runs)
    record, judged = last_run(database, runs, saved)
    with st.container():
        if judged and edited.digest != judged:
            safe.notice("Your edits have not been judged yet. Press Run live.", "warn")
        result = show_result(saved, record, bool(suite))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        person = kept.your_name(database)
        case.save_as_scenario(database, to_save(edited, saved, record, judged), subject(saved), person)
        if record:
            case.dispute_button(database, record)
    with st.container():
        if suite:
            save_changes(database, suite, saved, edited, typed, person)
        if record:
            case.mark_buttons(database, record, person)
    if result:
        case.show_trail(record.grounds if record else saved.grounds, result)


def chooser(database: Database) -> tuple[str | None, Scenario | None]:
    suite = st.selectbox(
        "Saved in",
        suite_names(database),
        None,
        key="saved_in",
        placeholder="The four examples",
        label_visibility="collapsed",
        bind="query-params",
        width=180,
    )
    found = {one.name: one for one in (load_suite(database, suite) if suite else shipped_scenarios())}
    if suite:
        name = st.selectbox(
            "Saved scenario",
            found,
            None,
            key="saved",
            label_visibility="collapsed",
            bind="query-params",
            width=320,
        )
    else:
        name = st.segmented_control(
            "Scenario",
            found,
            default=next(iter(found)),
            required=True,
            key="scenario",
            bind="query-params",
            label_visibility="collapsed",
        )
    return suite, found.get(name or "")


def subject(scenario: Scenario) -> str:
    return f"scenario:{scenario.id}" if scenario.id else f"example:{scenario.name}"


def run(scenarios: list[Scenario], gate: Gate) -> None:
    """Each run is filed under its scenario and the digest of the text that it was given."""
    calls = {
        f"{subject(one)}/{one.digest}": partial(
            decide_and_record, gate, enquiry_of(one), "replay", purpose="trial", leads_to=one.record_id
        )
        for one in scenarios
    }
    for name in calls:
        st.session_state.get("scenario_records", {}).pop(name, None)
    start_live("scenario_run", gate, calls)


def last_run(database: Database, runs: dict[str, str], saved: Scenario) -> tuple[Record | None, str | None]:
    """With the digest of the text that the result on screen is for. An example starts with its recording."""
    for name, record_id in reversed(runs.items()):
        of, _, digest = name.rpartition("/")
        if of == subject(saved) and (record := load_record(database, record_id)) and not record.erased_at:
            return record, digest
    return None, None if saved.id else saved.digest


def show_outcomes(database: Database, runs: dict[str, str]) -> None:
    records = {one.name: last_run(database, runs, one)[0] for one in shipped_scenarios()}
    shown = (
        panel(name, case_view.outcome_pill(record.outcome)) for name, record in records.items() if record
    )
    safe.show(box("columns four", *shown))


def show_result(saved: Scenario, record: Record | None, in_a_suite: bool) -> GateResult | None:
    if record:
        result = GateResult.from_json(record.result)
        safe.show(box("row", pill("Judged live", "good"), muted(f"Stored as a trial, id {record.id}.")))
        case.show_panels(record.question, record.grounds, result)
    elif in_a_suite:
        safe.show(
            box("row", pill("Saved scenario"), muted("Press Run live to judge it.")),
            grounds_view.conversation(saved.grounds.history, saved.question),
            panel("The saved answer", text(saved.final_answer)) if saved.final_answer else "",
        )
        return None
    else:
        result = recorded_results()[saved.name]
        safe.show(
            box(
                "row", pill("Recorded sample"), muted("A fictional customer. Press Run live to judge it now.")
            )
        )
        case.show_panels(saved.question, saved.grounds, result)
    return result


def to_save(edited: Scenario, saved: Scenario, record: Record | None, judged: str | None) -> Scenario:
    """What is in the editor. An outcome and an answer go with it only if they are for that very text."""
    if record and judged == edited.digest:
        ended = scenario_of(record)
        return replace(edited, expected=ended.expected, final_answer=ended.final_answer)
    return edited if edited.digest == saved.digest else replace(edited, final_answer=None)


def save_changes(
    database: Database, suite: str, saved: Scenario, edited: Scenario, typed: kept.Kept, person: str
) -> None:
    outcomes: tuple[str, ...] = OUTCOMES
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = f"expected-{saved.id}-{saved.expected}"
        expected = st.selectbox("It should end", outcomes, outcomes.index(saved.expected), key=key, width=220)
        pressed = st.button("Save changes")
    if pressed:
        same = (edited.question, edited.draft, expected) == (saved.question, saved.draft, saved.expected)
        changed = replace(edited, expected=expected, final_answer=saved.final_answer if same else None)
        with safe.explained():
            save_scenarios(database, suite, [checked_scenario(changed)], replace=True, person=person)
            typed.discard()
            safe.rerun_saying(f"Saved in {suite}.")


frame("scenarios", draw)
