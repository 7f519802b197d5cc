"""A rubric judge's accuracy on labelled reports, on the Judges page."""

import streamlit as st

from judgeboard.judges.calibration.labelled_reports import DANGEROUS, read_labelled_reports
from judgeboard.judges.calibration.report_figures import METHOD, is_wrong, report_tables
from judgeboard.judges.calibration.report_runner import begin_report_measurement
from judgeboard.pages.components import safe
from judgeboard.pages.components.files import uploaded, uploaded_rubrics
from judgeboard.pages.components.jobs import start_job
from judgeboard.pages.components.markup import box, moment, muted, panel, table, word_diff
from judgeboard.pages.components.measuring import latest_on_a_file, served_measurements, show_measuring
from judgeboard.pages.components.sidebar import chosen_judge
from judgeboard.storage.calibrations import Calibration, CaseResult, case_results, section_texts
from judgeboard.storage.clinical.inputs import read_inventory
from judgeboard.storage.database import Database


def show_report_accuracy(database: Database) -> None:
    measurements = served_measurements(database, "rubric")
    measured = [one for one in measurements if one.summary]
    show_measuring(database, "validate", measurements)
    with st.expander("Measure the judge in the sidebar", expanded=not measured), safe.explained():
        _measure(database)
    if not measured:
        safe.notice("No judge has been measured on labelled reports yet.")
        return
    latest = latest_on_a_file(measured)
    chosen = latest[st.selectbox("Measured judge", latest)]
    safe.show(
        *(
            table([str(one) for one in headings], rows)
            for headings, *rows in report_tables(chosen.summary or {})
        ),
        muted(f"Measured {moment(chosen.created_at)}. {METHOD}"),
    )
    _wrong_cases(database, chosen)


def _measure(database: Database) -> None:
    file = uploaded(
        "Labelled reports",
        "Reports with known errors (transcript, report, faults), or clinicians' scores "
        "(transcript, section, output, and a column for each dimension that they scored).",
    )
    left, right = st.columns(2)
    with left:
        inventory = uploaded(
            "Prompt inventory (optional)", "Without it, the judge is told only a section's name."
        )
    with right:
        rubrics = uploaded_rubrics()
    if st.button("Measure on these reports", type="primary", disabled=not file) and file:
        labelled = read_labelled_reports(
            file, rubrics.for_kind("output"), read_inventory(inventory) if inventory else ()
        )
        judge = chosen_judge()
        begun = begin_report_measurement(database, labelled, judge, rubrics)
        start_job(database, "validate", f"Measuring {judge} on {file.name}", calibration=begun)
        safe.rerun_saying(
            " ".join(["Measuring has started. It goes on if you close this page.", *labelled.notes])
        )


def _about(result: CaseResult) -> str:
    what = "Missed" if result.label == DANGEROUS else "False alarm"
    kind = "a judge error" if result.verdict == "error" else (result.detail or {}).get("kind")
    return f"{what}: patient {result.source + 1}, case {result.position + 1}" + f" ({kind})" * bool(kind)


def _wrong_cases(database: Database, measured: Calibration) -> None:
    results = sorted(
        filter(is_wrong, case_results(database, measured.id)), key=lambda one: one.label != DANGEROUS
    )
    if not (names := {one.position: _about(one) for one in results}):
        return
    position = st.selectbox("What it got wrong, misses first", names, format_func=names.__getitem__)
    if not (case := section_texts(database, measured.id, position=position).get(position)):
        safe.caption("Retention or erasure has removed this text.")
        return
    section = case.section
    shown = word_diff(case.sound_text, section.text) if case.sound_text else box("text", section.text)
    said = panel("The judge said", box("text", case.reason or "No critical check failed."))
    safe.show(
        muted(case.reference),
        box(
            "columns",
            box(
                "stack", panel(section.name + ", against the sound one" * bool(case.sound_text), shown), said
            ),
            panel("Transcript", box("text scroll", case.transcript)),
        ),
    )
