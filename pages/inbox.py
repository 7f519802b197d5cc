"""Inbox: live cases that the gate escalated to a person. The open case is held by its id, in the address."""

import streamlit as st

from judgeboard.judges.gate import desk
from judgeboard.judges.gate.desk import InboxCase
from judgeboard.judges.gate.result import GateResult
from judgeboard.pages.components import case, grounds_view, kept, safe
from judgeboard.pages.components.answering import answer_case, closed_case, open_case, open_oldest
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.jobs import show_job, start_job
from judgeboard.pages.components.markup import box, counted, moment, panel, strong, text
from judgeboard.pages.components.sidebar import chosen_judge
from judgeboard.storage.database import Database
from judgeboard.storage.jobs import recent_jobs
from judgeboard.storage.limits import checked_name
from judgeboard.storage.payments.actions import FOR_A_PERSON, cases_ahead_of, open_case_counts, open_cases
from judgeboard.storage.payments.records import Record

OUTAGES = {
    "unreachable": "the model could not be reached",
    "busy": "the model was too busy",
    "timeout": "the model took too long",
    "setup": "the model was not set up correctly",
}
CASES_A_PAGE = 50


def draw(database: Database) -> None:
    kept.start_keeping()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        person = kept.your_name(database)
        safe.notice(
            "Judgeboard does not contact the customer. "
            "Send your answer through your support system, then close the case here."
        )
    held = case_in_hand(database)
    counts = {outage or FOR_A_PERSON: count for outage, count in open_case_counts(database).items()}
    with st.container():
        if held and held.group in counts:
            chooser(database, held, counts)
    # News goes on the right, so that nothing moves the answer or its buttons while someone reaches for them.
    left, right = st.columns(2)
    with right:
        with st.container():
            if said := st.session_state.pop("inbox_said", None):
                safe.notice(said, "good")
            outages(database, counts, person)
        if held and not held.record.erased_at:
            findings = GateResult.from_json(held.record.result).evaluation.findings
            shown = grounds_view.sources(held.record.grounds, findings)
            safe.show(panel("Policy and transaction", box("scroll", shown)))
    with left:
        if held and held.is_open:
            answer_case(database, held)
        elif "case" in st.query_params:
            closed_case(database, held)
        else:
            safe.notice("No live case is waiting. Answers that the gate escalates appear here.", "good")
            st.button("Look again")
    if held:
        st.divider()
        case.show_case(database, held.record, person)


def case_in_hand(database: Database) -> InboxCase | None:
    if "case" not in st.query_params:
        open_oldest(database)
    try:
        return desk.inbox_case(database, st.query_params.get("case") or "none")
    except desk.NoSuchCase:
        return None


def chooser(database: Database, held: InboxCase, counts: dict[str, int]) -> None:
    """Each list shows where the open case stands, and is keyed by that, so only a pick can open another."""
    group, record = held.group or FOR_A_PERSON, held.record
    start = cases_ahead_of(database, record.id, group) // CASES_A_PAGE * CASES_A_PAGE
    groups = [one for one in desk.GROUPS if one in counts]
    starts = range(0, max(counts[group], start + 1), CASES_A_PAGE)
    cases = {one.id: one for one in open_cases(database, group, CASES_A_PAGE, start)} | {record.id: record}
    place = f"{record.id}-{group}-{start}"
    left, middle, right = st.columns([3, 2, 6])
    picked_group = left.selectbox(
        "Show",
        groups,
        groups.index(group),
        lambda one: f"Outage: {OUTAGES[one]}" if one in OUTAGES else "Waiting for a person",
        key=f"group-{place}",
    )
    picked_start = middle.selectbox(
        "Showing",
        starts,
        starts.index(start),
        lambda first: f"{first + 1} to {first + CASES_A_PAGE}",
        key=f"start-{place}",
        disabled=len(starts) == 1,
    )
    picked = right.selectbox(
        f"Case ({counts[group]:,} open, oldest first)",
        cases,
        list(cases).index(record.id),
        lambda key: described(cases[key]),
        key=f"case-{place}",
    )
    if (picked_group, picked_start) != (group, start):
        open_oldest(database, picked_group, picked_start if picked_group == group else 0)
        st.rerun()
    if picked != record.id:
        open_case(picked)
        st.rerun()


def described(record: Record) -> str:
    """Streamlit knows an option by its label, so the id keeps two alike cases apart."""
    parts = [moment(record.created_at), record.reference, " ".join(record.question[:60].split()), record.id]
    return " · ".join(filter(None, parts))


def outages(database: Database, counts: dict[str, int], person: str) -> None:
    jobs = recent_jobs(database, "retry", 1)
    for outage in (one for one in OUTAGES if one in counts):
        cases = counted(counts[outage], "case")
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            safe.show(text(strong(f"{cases} escalated because {OUTAGES[outage]}.")))
            retry = st.button("Retry them", key=f"retry-{outage}", disabled=any(job.active for job in jobs))
        if retry:
            with safe.explained():
                judge, person = chosen_judge(), checked_name(person, "Your name")
                start_job(
                    database,
                    "retry",
                    f"Retry {cases} with {judge}",
                    outage=outage,
                    judge=judge,
                    person=person,
                )
                st.rerun()
    for job in jobs:
        if job.active or job.seconds < 3600:
            show_job(database, job)


frame("inbox", draw)
