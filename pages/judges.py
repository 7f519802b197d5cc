"""Judges: how often each is right about labelled drafts and reports, and how far it agrees with clinical reviewers."""

import pandas as pd
import streamlit as st

from judgeboard.judges.calibration import thresholds
from judgeboard.judges.calibration.figures import figures_of
from judgeboard.judges.calibration.labelled import LabelledSet, labelled_set, marks_file, read_labelled
from judgeboard.judges.calibration.runner import begin_calibration
from judgeboard.judges.calibration.standing import NO_BETTER_THAN_CHANCE, standing_of
from judgeboard.judges.specs import threshold_of
from judgeboard.pages.charts.accuracy import trade_off_chart
from judgeboard.pages.components import access, safe
from judgeboard.pages.components.agreement import show_agreement
from judgeboard.pages.components.case_view import judge_line
from judgeboard.pages.components.column_mapping import choose_cases
from judgeboard.pages.components.files import uploaded
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.jobs import start_job
from judgeboard.pages.components.markup import box, moment, muted, panel, strong, table
from judgeboard.pages.components.measuring import latest_on_a_file, served_measurements, show_measuring
from judgeboard.pages.components.paging import tabbed
from judgeboard.pages.components.plots import plot
from judgeboard.pages.components.report_accuracy import show_report_accuracy
from judgeboard.pages.components.sidebar import chosen_judge, judge_if_chosen, your_name
from judgeboard.storage.calibrations import (
    Calibration,
    CaseResult,
    Half,
    case_results,
    case_texts,
    place_in_half,
)
from judgeboard.storage.database import Database
from judgeboard.storage.payments.actions import has_marks

HALVES: dict[Half, str] = {"payments": "Support answers", "clinical": "Clinical text"}


def draw(database: Database) -> None:
    views = {"Accuracy on labelled drafts": lambda: accuracy(database)}
    if access.serves("clinical"):
        views["Accuracy on labelled reports"] = lambda: show_report_accuracy(database)
        views["Agreement with reviewers"] = lambda: show_agreement(database)
    tabbed(views)


def accuracy(database: Database) -> None:
    with st.container():
        if access.serves("payments") and (judge := judge_if_chosen()):
            safe.show(judge_line(judge, standing_of(judge).sentence))
    measurements = served_measurements(database, "gate")
    measured = [one for one in measurements if one.summary]
    show_measuring(database, "calibrate", measurements)
    with st.expander("Measure the judge in the sidebar", expanded=not measured), safe.explained():
        measure(database)
    if not measured:
        return
    latest = latest_on_a_file(measured)
    if unplaced := next((one for one in latest.values() if one.half == "unstated"), None):
        ask_whose_text(database, unplaced)
    columns = {
        judge: figures_of(one.summary or {})
        | {"Threshold": f"{one.threshold:.0%}", "Measured": moment(one.created_at)}
        for judge, one in latest.items()
    }
    rows = ([name, *(column[name] for column in columns.values())] for name in next(iter(columns.values())))
    safe.show(
        table(["", *columns], rows),
        muted("Brackets are 95% intervals, resampled by source. Errors count as wrong."),
    )
    for one in latest.values():
        if one.summary and one.summary["no_better_than_chance"]:
            safe.notice(f"{one.judge}: {NO_BETTER_THAN_CHANCE}", "bad")
    calibration = latest[st.selectbox("Look closer at", latest)]
    results = case_results(database, calibration.id)
    left, right = st.columns(2)
    with left:
        confusion = (calibration.summary or {})["confusion"]
        counts = (
            [{"pass": "Good drafts", "fail": "Bad drafts"}[label], *given.values()]
            for label, given in confusion.items()
        )
        safe.show(strong("Verdicts against labels"), table(["", "Passed", "Failed", "Error"], counts))
        missed_cases(database, calibration, results)
    with right, safe.explained():
        threshold(database, calibration, results)


def ask_whose_text(database: Database, calibration: Calibration) -> None:
    safe.notice(
        "Nobody has said what this file holds. Until then, a console that serves one half does not show it, "
        "and its miss rate does not stand beside support verdicts."
    )
    with st.container(horizontal=True):
        for half, label in HALVES.items():
            if st.button(f"It holds {label.lower()}"):
                place_in_half(database, calibration.dataset_digest, half)
                st.rerun()


def measure(database: Database) -> None:
    file = uploaded(
        "Labelled drafts", "Columns: context (or policy), question, answer, and a label of pass or fail."
    )
    read = choose_cases(file, "calibrate", labelled=True)
    half = next((one for one in HALVES if one == access.only_half()), None) or st.radio(
        "This file holds",
        HALVES,
        index=None,
        format_func=HALVES.__getitem__,
        horizontal=True,
        help="It is shown only in that half of the console.",
    )
    safe.caption(
        "Only a judge on this machine may read an upload. `judgeboard calibrate --not-clinical` lifts that."
    )
    marks = access.serves("payments") and has_marks(database)
    with st.container(horizontal=True):
        if st.button("Measure on this file", type="primary", disabled=not read) and read:
            labelled = labelled_set(read, clinical=True)
            start_measuring(database, labelled, half or labelled.evident_half)
        if access.serves("payments"):
            if st.button("Measure on the leads' marks", disabled=not marks):
                start_measuring(database, read_labelled(marks_file(database), clinical=False), "payments")
            st.download_button(
                "Export the marks",
                lambda: marks_file(database).content,
                "marked_verdicts.csv",
                disabled=not marks,
                on_click="ignore",
            )


def start_measuring(database: Database, labelled: LabelledSet, half: Half) -> None:
    judge = chosen_judge()
    begun = begin_calibration(database, labelled, judge, half)
    start_job(database, "calibrate", f"Measuring {judge} on {labelled.name}", calibration=begun)
    st.rerun()


def threshold(database: Database, calibration: Calibration, results: list[CaseResult]) -> None:
    if not (steps := thresholds.trade_off(calibration.judge, results)):
        return
    safe.show(
        strong("Threshold"),
        muted("Choose on this half of the sources. The effect below is on the other half."),
    )
    plot(trade_off_chart, pd.DataFrame(steps))
    current = threshold_of(calibration.judge)
    options = sorted({current, *thresholds.possible_thresholds(calibration.judge)})
    chosen = st.select_slider("Support needed to pass", options, current, "{:.0%}".format)
    safe.show(
        table(["On the other half", ""], figures_of(thresholds.held_out_effect(results, chosen)).items())
    )
    # It changes what customers get, so it is not for the clinical half, or a clinical file, to set.
    if not access.serves("payments") or calibration.half == "clinical":
        return
    person = your_name()
    if st.button("Use this threshold for every gate call", disabled=chosen == current):
        thresholds.set_threshold(database, calibration, chosen, person)
        safe.rerun_saying(f"{calibration.judge} now passes a draft at {chosen:.0%} support or more.")


def missed_cases(database: Database, calibration: Calibration, results: list[CaseResult]) -> None:
    missed = {
        one.position: one for one in sorted(results, key=lambda one: one.label) if one.verdict != one.label
    }
    if not missed:
        return
    position = st.selectbox(
        "Missed cases, wrong passes first",
        missed,
        format_func=lambda key: f"Case {key + 1}: labelled {missed[key].label}, judged {missed[key].verdict}",
    )
    if not (case := case_texts(database, calibration.id, position=position).get(position)):
        safe.caption("Retention or erasure has removed this text.")
        return
    parts = {
        "Earlier turns": "\n".join(f"{turn.role.title()}: {turn.content}" for turn in case.grounds.history),
        "Question": case.question,
        "Draft": case.answer,
        "The judge said": case.reason,
        "Source": case.grounds.text,
    }
    safe.show(
        muted(case.reference),
        *(panel(title, box("text scroll", body)) for title, body in parts.items() if body),
    )


frame("judges", draw)
