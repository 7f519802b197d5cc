"""Inbox: live cases that the gate escalated to a person."""

from dataclasses import replace

import streamlit as st

from judgeboard.judges.calibration.standing import standing_of
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.result import GateResult
from judgeboard.pages.components import case, case_view, safe
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.jobs import show_job, start_job
from judgeboard.pages.components.live import follow_live, start_live
from judgeboard.pages.components.markup import box, counted, moment, muted, panel, strong, text
from judgeboard.pages.components.paging import one_page
from judgeboard.pages.components.sidebar import chosen_judge, your_name
from judgeboard.storage.database import Database
from judgeboard.storage.jobs import recent_jobs
from judgeboard.storage.limits import checked_name, checked_text
from judgeboard.storage.payments.actions import actions_on, open_case_counts, open_cases, record_action
from judgeboard.storage.payments.records import Record, load_record

OUTAGES = {
    "unreachable": "the model could not be reached",
    "busy": "the model was too busy",
    "timeout": "the model took too long",
    "setup": "the model was not set up correctly",
}
CASES_A_PAGE = 50


def draw(database: Database) -> None:
    safe.notice(
        "Judgeboard does not contact the customer. "
        "Send your answer through your support system, then close the case here."
    )
    person, counts = your_name(), open_case_counts(database)
    with st.container():
        closed_meanwhile(database)
        outages(database, counts, person)
    if not counts:
        safe.notice("No live case is waiting. Answers that the gate escalates appear here.", "good")
        return
    groups = sorted(counts, key=bool)
    left, right = st.columns([1, 2])
    group = left.selectbox(
        "Show",
        [one or "" for one in groups],
        format_func=lambda one: f"Outage: {OUTAGES[one]}" if one else "Waiting for a person",
    )
    with left:
        start = one_page(range(counts[group or None]), CASES_A_PAGE, "inbox")[0]
    cases = {record.id: record for record in open_cases(database, group or None, CASES_A_PAGE, start)}
    record_id = right.selectbox(
        f"Case ({counts[group or None]:,} open, oldest first)",
        cases,
        format_func=lambda key: (
            f"{moment(cases[key].created_at)} · {cases[key].reference or key} · {cases[key].question[:60]}"
        ),
        key="inbox_case",
    )
    if record_id:
        answer_case(database, cases[record_id], person)
        st.divider()
        case.show_case(database, cases[record_id], person)


def closed_meanwhile(database: Database) -> None:
    record_id, answer_key = st.session_state.pop("case_in_hand", ("", ""))
    for action in actions_on(database, record_id):
        if action.action == "closed":
            unsaved = (
                f" Your answer was not recorded:\n{answer}"
                if (answer := st.session_state.get(answer_key))
                else ""
            )
            safe.notice(f"{action.person} has just closed the case that you had open.{unsaved}", "warn")


def outages(database: Database, counts: dict[str | None, int], person: str) -> None:
    jobs = recent_jobs(database, "retry", 1)
    for outage, count in counts.items():
        if outage:
            with st.container(border=True, horizontal=True, vertical_alignment="center"):
                safe.show(text(strong(f"{counted(count, 'case')} escalated because {OUTAGES[outage]}.")))
                retry = st.button(
                    "Retry them", key=f"retry-{outage}", disabled=any(job.active for job in jobs)
                )
            if retry:
                with safe.explained():
                    given = {
                        "outage": outage,
                        "judge": chosen_judge(),
                        "person": checked_name(person, "Your name"),
                    }
                    start_job(
                        database, "retry", f"Retry {counted(count, 'case')} with {given['judge']}", **given
                    )
                    st.rerun()
    for job in jobs:
        if job.active or job.seconds < 3600:
            show_job(database, job)


def answer_case(database: Database, record: Record, person: str) -> None:
    retries = [
        action.detail["check"] for action in actions_on(database, record.id) if action.action == "retried"
    ]
    checks = st.session_state.setdefault(f"checks-{record.id}", [])
    retried = result_of(database, retries[-1]) if retries else None
    offered = retried.answer if retried and not retried.escalation else ""
    why = (
        retried or GateResult.from_json(record.result)
    ).escalation or "A retry has produced a checked answer, below."
    left, right = st.columns(2)
    with right:
        safe.show(panel("Policy and transaction", box("text scroll", record.context)))
    with left:
        safe.show(text(strong(record.question)), muted(why))
        answer_key = f"answer-{record.id}-{len(retries)}"
        st.session_state.case_in_hand = (record.id, answer_key)
        answer = st.text_area("Your answer", offered, key=answer_key, persist_state="session").strip()
        # The keys tie a click to the case and the text that were on screen.
        with st.container(horizontal=True):
            check = st.button("Have it judged", key=f"judge-{answer_key}")
            close = st.button("Close the case", key=f"close-{answer_key}", type="primary")
        if (check or close) and not answer:
            safe.notice("Write the answer first.", "warn")
        elif check:
            gate = replace(Gate.configured(chosen_judge()), rewrites=0)
            start_live(
                f"check-{record.id}",
                gate,
                {"": Enquiry.checked(record.question, record.context, answer, record.reference)},
            )
        checks += follow_live(f"check-{record.id}").values()
        # A verdict counts only for the very words that it was given on.
        judged = next(
            (r for r in (result_of(database, key) for key in reversed(checks)) if r.draft == answer), None
        )
        if judged:
            evaluation = judged.evaluation
            aside = muted("It does not seem to answer the question." * (evaluation.responsive is False))
            accuracy = case_view.judge_line(evaluation.judge, standing_of(evaluation.judge).sentence)
            safe.show(
                panel(
                    "Your answer",
                    case_view.verdict(evaluation),
                    aside,
                    accuracy,
                    badge=case_view.verdict_pill(evaluation.verdict),
                )
            )
        if close and answer:
            detail = {"check": judged.record_id, "verdict": judged.evaluation.verdict} if judged else {}
            if not judged and retried and answer == offered:
                detail = {"check": retried.record_id, "verdict": "pass"}
            with safe.explained():
                record_action(
                    database, record, "closed", person, answer=checked_text(answer, "The answer"), **detail
                )
                del st.session_state.case_in_hand
                safe.rerun_saying("The case is closed. Nothing was sent to the customer.")


def result_of(database: Database, record_id: str) -> GateResult:
    record = load_record(database, record_id)
    assert record
    return GateResult.from_json(record.result)


frame("inbox", draw)
