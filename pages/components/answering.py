"""Writing, checking and recording the answer to one escalated case.

Buttons act in callbacks, which are given the case that was on screen and run before anything is redrawn.
"""

from functools import partial

import streamlit as st

from judgeboard.judges.calibration.standing import standing_of
from judgeboard.judges.gate import desk
from judgeboard.judges.gate.desk import InboxCase
from judgeboard.judges.gate.loop import Gate
from judgeboard.pages.components import case_view, grounds_view, kept, safe
from judgeboard.pages.components.live import follow_live, start_live
from judgeboard.pages.components.markup import moment, muted, panel, text
from judgeboard.pages.components.sidebar import chosen_judge
from judgeboard.storage.database import Database
from judgeboard.storage.errors import JudgeboardError
from judgeboard.storage.payments.actions import FOR_A_PERSON, open_cases
from judgeboard.storage.payments.records import Record
from judgeboard.storage.payments.unsaved import Owner, begun_by_others

_ANSWER = "answer"


def open_case(record_id: str) -> None:
    st.query_params["case"] = record_id


def open_oldest(database: Database, group: str | None = FOR_A_PERSON, offset: int = 0) -> None:
    if found := open_cases(database, group, 1, offset) or open_cases(database, None, 1):
        open_case(found[0].id)
    else:
        st.query_params.pop("case", None)


def _open_next(database: Database, case: InboxCase) -> None:
    """The next in line, so that leads who work different stretches of the queue stay apart."""
    group = case.group or FOR_A_PERSON
    if found := open_cases(database, group, 1, after=case.record.id):
        open_case(found[0].id)
    else:
        open_oldest(database, group)


def _subject(record: Record) -> str:
    return f"case:{record.id}"


def answer_case(database: Database, case: InboxCase) -> None:
    record, offered = case.record, case.offered or ""
    typed, owner = kept.Kept(database, _subject(record)), Owner(record.id)
    st.session_state.case_in_hand = record.id
    safe.show(grounds_view.conversation(record.grounds.history, record.question))
    answer = typed.area("Your answer", _ANSWER, offered, owner, height=150).strip()
    with st.container(horizontal=True):
        acting = (database, case, typed)
        st.button("Have it judged", key=f"judge-{record.id}", on_click=_check, args=acting)
        st.button("Close the case", key=f"close-{record.id}", type="primary", on_click=_close, args=acting)
    kept.warn_if_unkept()
    with st.container():
        if fault := st.session_state.pop(f"fault-{record.id}", None):
            safe.notice(fault, "bad")
        if answer and st.session_state.get(f"doubted-{record.id}") == answer:
            safe.notice("This answer was judged Fail. Close the case with it all the same?", "warn")
            with st.container(horizontal=True):
                st.button(
                    "Yes, close it anyway", key=f"anyway-{record.id}", on_click=_close, args=(*acting, answer)
                )
                st.button(
                    "No, keep it open", on_click=st.session_state.pop, args=(f"doubted-{record.id}", None)
                )
    follow_live(f"check-{record.id}")
    _show_verdict(database, record, answer)
    safe.caption("A retry has produced a checked answer." if offered else f"Why it is here: {case.why}")
    others = [
        (f"{one.person or 'Someone'} began an answer, {moment(one.updated_at)}", one.text)
        for one in begun_by_others(database, _subject(record), kept.visitor())
    ]
    for number, (title, other) in enumerate([("The retry's checked answer", offered), *others]):
        if other and other.strip() != answer:
            safe.show(panel(title, text(other)))
            st.button(
                "Use it in place of my answer" if answer else "Use this answer",
                key=f"use-{record.id}-{number}",
                on_click=typed.put,
                args=({_ANSWER: other}, owner),
            )


def _show_verdict(database: Database, record: Record, answer: str) -> None:
    with st.container(), safe.explained():
        if answer and (judged := desk.verdict_on(database, record, answer)):
            stage = judged.stage
            safe.show(
                panel(
                    "Your answer",
                    case_view.verdict(stage, record.grounds),
                    muted("It does not seem to answer the question." * (stage.responsive is False)),
                    case_view.judge_line(stage.model, standing_of(stage.model).sentence),
                    badge=case_view.verdict_pill(stage.verdict or "error"),
                )
            )


def _on_screen(case: InboxCase, typed: kept.Kept) -> str:
    return typed.texts.get(_ANSWER, case.offered or "").strip()


def _check(database: Database, case: InboxCase, typed: kept.Kept) -> None:
    record_id = case.record.id
    try:
        gate = Gate.configured(chosen_judge())
    except JudgeboardError as error:
        st.session_state[f"fault-{record_id}"] = str(error)
    else:
        check = partial(desk.check_answer, database, gate, record_id, _on_screen(case, typed))
        start_live(f"check-{record_id}", gate, {"": check})


def _close(database: Database, case: InboxCase, typed: kept.Kept, confirmed: str | None = None) -> None:
    record, answer, person = case.record, _on_screen(case, typed), st.session_state.get("person", "")
    try:
        desk.close_case(database, record.id, person, answer, despite_fail=answer == confirmed)
        typed.discard()
        _open_next(database, case)
    except desk.AnswerFailed:
        st.session_state[f"doubted-{record.id}"] = answer
    except JudgeboardError as error:
        st.session_state[f"fault-{record.id}"] = str(error)
    else:
        st.session_state.inbox_said = (
            f"Case {record.reference or record.id} is closed. Nothing was sent to the customer."
        )


def closed_case(database: Database, case: InboxCase | None) -> None:
    """The address names a case that is not open. Nothing takes its place until the visitor moves on."""
    if not case:
        safe.notice("No case has that id.", "warn")
        st.button("Next case", type="primary", on_click=open_oldest, args=(database,))
        return
    st.session_state.pop(f"fault-{case.record.id}", None)
    typed = kept.Kept(database, _subject(case.record))
    if case.record.erased_at:
        typed.texts.clear()
        safe.notice("This case has been erased, with any answer that was begun.", "warn")
    elif case.closed:
        answer = typed.texts.get(_ANSWER, "").strip()
        unsaved = f" Your answer was not recorded:\n{answer}" * bool(answer)
        had_it_open = answer or st.session_state.get("case_in_hand") == case.record.id
        what = "has just closed the case that you had open" if had_it_open else "has closed this case"
        safe.notice(f"{case.closed.person} {what}.{unsaved}", "warn")
        safe.show(panel(f"Closed {moment(case.closed.created_at)} with", text(case.closed.detail["answer"])))
    else:
        safe.notice("This case is not waiting in the Inbox.", "warn")
    st.button("Next case", type="primary", on_click=_open_next, args=(database, case))
