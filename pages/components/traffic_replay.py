"""Replaying live records against a changed policy or another judge."""

from functools import partial

import streamlit as st

from judgeboard.judges.calibration.standing import standing_of
from judgeboard.judges.gate.policies import Changes
from judgeboard.judges.gate.traffic import (
    POLICIES_FROM_LATEST,
    affected_by,
    live_records,
    traffic_policies,
    write_affected,
)
from judgeboard.pages.components import case, case_view, dispute, safe
from judgeboard.pages.components.jobs import show_job, start_job
from judgeboard.pages.components.kept import Kept
from judgeboard.pages.components.markup import box, counted, highlighted, panel, text
from judgeboard.pages.components.paging import chosen_days, chosen_job, one_page
from judgeboard.pages.components.policy_editor import policy_editor, show_changes, tried_sources
from judgeboard.pages.components.sidebar import chosen_judge, judge_if_chosen
from judgeboard.storage.database import Database
from judgeboard.storage.jobs import Job, recent_jobs
from judgeboard.storage.payments.grounds import Source
from judgeboard.storage.payments.replays import traffic_counts, traffic_record_ids
from judgeboard.storage.payments.search import count_records, recorded_policies


def replay_traffic_tab(database: Database) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first, last = chosen_days("traffic_days", width=240)
        title, version = st.selectbox(
            "Policy title and version",
            [(title, version) for title, version, _ in recorded_policies(database)],
            None,
            lambda policy: Source("", *policy).label,
            key="traffic_policy",
            placeholder="Any",
            persist_state="session",
            width=320,
        ) or (None, None)
        chosen = {
            "first_day": first and str(first),
            "last_day": last and str(last),
            "title": title,
            "version": version,
        }
        search = live_records(chosen)
        count = count_records(database, search)
        start = st.button("Replay these records", type="primary", disabled=not count)
    safe.caption(
        f"{counted(count, 'live record')} chosen. Each answer costs one call to the judge in the sidebar."
    )
    typed, policies = Kept(database, "traffic"), traffic_policies(database, search)
    with st.expander("Try a change to the policy", key="traffic_change"):
        policy_editor(typed, policies, "traffic", "record")
        if count > POLICIES_FROM_LATEST:
            safe.caption(f"These are the policies of the latest {POLICIES_FROM_LATEST} chosen records.")
        show_changes(typed, policies, "The chosen records do not use the policy that you changed to this:")
    tried = tried_sources(typed, policies)
    asked = database.digest(chosen, judge_if_chosen(), [(vars(old), vars(new)) for old, new in tried.items()])
    with st.container(), safe.explained():
        if start:
            judge, tickets = chosen_judge(), Changes.checked(tried).hand_over(database, policies)
            name = f"{counted(count, 'live record')}: judge {judge}" + ", changed policy" * bool(tickets)
            start_job(database, "traffic", name, judge=judge, policies=tickets, asked=asked, chosen=chosen)
    if not (job := chosen_job(recent_jobs(database, "traffic"))):
        safe.notice("A replay judges again the answers that customers were given. No customer is affected.")
        return
    show_job(database, job)
    if not job.active:
        if job.parameters["asked"] != asked:
            safe.notice("These results are out of date: they are for other records, text or judge.", "warn")
        _results(database, job)


def _results(database: Database, job: Job) -> None:
    counts = traffic_counts(database, job.id)
    wrong, errors = counts.get("fail", 0), counts.get("error", 0)
    if judged := wrong + counts.get("pass", 0):
        whole = job.status == "done" and not errors
        safe.notice(
            f"{wrong:,} of {counted(judged, 'answer')} would now be wrong."
            + f" Could not be judged: {errors:,}." * bool(errors)
            + f" Not reached: {job.total - job.done:,}." * (job.done < job.total),
            "good" if whole and not wrong else "warn",
        )
    else:
        safe.notice("Nothing was judged, so this replay shows nothing about the policy.", "warn")
    safe.show(case_view.judge_line(job.parameters["judge"], standing_of(job.parameters["judge"]).sentence))
    if wrong or errors:
        listed = partial(write_affected, database, job.id)
        st.download_button("Export the customers", listed, f"replay-{job.id}.csv", on_click="ignore")
    shown = one_page(traffic_record_ids(database, job.id, "fail"), 10, f"traffic-{job.id}")
    for one in affected_by(database, list(shown)):
        evaluation = one.now.evaluation
        given = highlighted(one.now.draft, (finding.quote_span for finding in evaluation.findings))
        safe.show(
            dispute.facts(one.live),
            text(one.live.question),
            box(
                "columns",
                panel("The answer given", given),
                panel("Why it would now be wrong", case_view.verdict(evaluation, one.grounds)),
            ),
        )
        case.link_to_case("Open the live case", one.live.id)
