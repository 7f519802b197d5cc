"""What the Judges page's two kinds of measurement share."""

from collections.abc import Sequence

import streamlit as st

from judgeboard.pages.components import access
from judgeboard.pages.components.jobs import retry_or_dismiss, show_job
from judgeboard.storage.calibrations import Calibration, find_calibrations
from judgeboard.storage.database import Database
from judgeboard.storage.jobs import jobs_to_show


def served_measurements(database: Database, kind: str) -> list[Calibration]:
    """A file's name and figures belong to its half of the console, as its text does."""
    return [one for one in find_calibrations(database, kind=kind) if access.serves(one.half)]


def show_measuring(database: Database, job_kind: str, measurements: Sequence[Calibration]) -> None:
    """Every measurement that is under way, or that went wrong and has not been put right or dismissed."""
    unsettled = {one.id for one in measurements if not one.summary or one.summary["errors"]}
    with st.container():
        for job in jobs_to_show(database, job_kind, "calibration"):
            if job.status != "done" and (
                job.parameters["calibration"] in unsettled
                or (job.active and job.parameters["calibration"] in {one.id for one in measurements})
            ):
                show_job(database, job)
                if not job.active:
                    with st.container(horizontal=True):
                        retry_or_dismiss(database, job)


def latest_on_a_file(measured: Sequence[Calibration]) -> dict[str, Calibration]:
    """Each judge's latest measurement on the file that the visitor chooses."""
    files = {one.dataset_digest: one.dataset for one in measured}
    digest = st.selectbox("Labelled file", files, format_func=lambda key: f"{files[key]} ({key[:4]})")
    return {one.judge: one for one in reversed(measured) if one.dataset_digest == digest}
