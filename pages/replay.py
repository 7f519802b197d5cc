"""Replay: run a suite or real traffic under another judge or policy, and see what changes."""

import streamlit as st

from judgeboard.judges import specs
from judgeboard.judges.gate import replay
from judgeboard.judges.gate.policies import Changes
from judgeboard.pages.components import kept, replay_results, safe
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.jobs import show_job, start_job
from judgeboard.pages.components.markup import counted
from judgeboard.pages.components.paging import chosen_job, tabbed
from judgeboard.pages.components.policy_editor import policy_editor, show_changes, tried_sources
from judgeboard.pages.components.sidebar import chosen_judge, generator_chooser, judge_if_chosen
from judgeboard.pages.components.suite_manager import manage_suite
from judgeboard.pages.components.traffic_replay import replay_traffic_tab
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.jobs import Job, recent_jobs
from judgeboard.storage.payments.replays import load_replay
from judgeboard.storage.payments.scenarios import Scenario, load_suite, suite_names


def draw(database: Database) -> None:
    kept.start_keeping()
    tabbed({"A suite": lambda: suite_tab(database), "Real traffic": lambda: replay_traffic_tab(database)})


def suite_tab(database: Database) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = suite_names(database)
        suite = (
            st.selectbox("Suite", names, key="suite", bind="query-params", persist_state="session", width=240)
            or ""
        )
        generator, person = generator_chooser(), kept.your_name(database)
        scenarios = load_suite(database, suite)
        start = st.button("Replay suite", type="primary", disabled=not scenarios)
    with st.expander(f"Manage this suite ({counted(len(scenarios), 'scenario')})", key="manage"):
        manage_suite(database, suite, scenarios, person)
    if not scenarios:
        safe.notice(
            "There are no scenarios. Restore the shipped ones, import a file, or save a case from Audit."
        )
        return
    typed, policies = kept.Kept(database, f"suite:{suite}"), replay.suite_policies(scenarios)
    jobs = [job for job in recent_jobs(database, "replay", 50) if job.parameters["suite"] == suite]
    with st.expander("Try a change to the policy", key="change"):
        policy_editor(typed, policies, suite, "scenario")
        fault = None
        try:
            changes = Changes.checked(tried_sources(typed, policies))
        except InputError as error:
            changes, fault = Changes({}), str(error)
        save_button(database, jobs, scenarios, changes, typed, person)
        show_changes(typed, policies, "Someone has changed the policy since you edited it to this:")
    with st.container(), safe.explained():
        if fault:
            raise InputError(fault)
        if start:
            judge, tickets = chosen_judge(), changes.hand_over(database, policies)
            title = f"{suite}: judge {judge}, generator {specs.writer_name(generator, judge)}"
            title += ", changed policy" * bool(changes)
            start_job(
                database, "replay", title, suite=suite, judge=judge, generator=generator, policies=tickets
            )
            st.rerun()
    if not (job := chosen_job(jobs)):
        safe.notice(
            "Press Replay suite to run every scenario with the judge in the sidebar. No customer is affected."
        )
        return
    show_job(database, job)
    if not job.active:
        results(database, job, scenarios, changes, typed, person)


def save_button(
    database: Database,
    jobs: list[Job],
    scenarios: list[Scenario],
    changes: Changes,
    typed: kept.Kept,
    person: str,
) -> None:
    proof = next(
        (job for job in jobs if changes and replay.allows_saving(database, job, scenarios, changes)), None
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button("Save this text in the suite", disabled=not proof)
        safe.caption("Replay suite tries this text. After that, you can save it in the suite." * (not proof))
    with st.container(), safe.explained():
        if pressed and proof:
            replay.save_policy(database, proof, changes, person)
            forget_saved(typed, changes)
            safe.rerun_saying("The policy is saved.")


def forget_saved(typed: kept.Kept, changes: Changes) -> None:
    if changes:
        typed.discard(*(f"{digest}:{part}" for digest in changes.texts for part in ("text", "version")))


def results(
    database: Database, job: Job, scenarios: list[Scenario], changes: Changes, typed: kept.Kept, person: str
) -> None:
    replayed = load_replay(database, job.id)
    current = replay.describes(replayed, scenarios, changes)
    with st.container():
        if not current and job.status == "done":
            safe.notice(
                "These results are out of date: the suite or the tried text has changed. Replay it.", "warn"
            )
        elif (judge := judge_if_chosen()) and judge != job.parameters["judge"]:
            safe.notice(
                f"These results are out of date: they are not from {judge}, the judge now chosen.", "warn"
            )
        replay_results.show_summary(job, replayed)
    with st.container(), safe.explained():
        if current and job.status == "done" and any(one.needs_a_look and not one.errored for one in replayed):
            with st.container(horizontal=True, vertical_alignment="center"):
                accept = st.button("Accept the new outcomes and answers", key=f"accept-{job.id}")
                safe.caption(
                    "The suite will expect them from now on."
                    + " The tried text is saved too." * bool(changes)
                )
            if accept:
                replay.accept_results(database, job, changes, person)
                forget_saved(typed, changes)
                safe.rerun_saying("The suite now expects these outcomes and answers.")
    replay_results.show_scenarios(database, job, replayed)


frame("replay", draw)
