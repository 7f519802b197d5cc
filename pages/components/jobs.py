"""Starting a background job and watching it. The job outlives the browser, the tunnel and the console."""

import subprocess
import sys
import threading
from typing import Any

import streamlit as st

from judgeboard.judges.deadline import in_background
from judgeboard.pages.components import safe
from judgeboard.pages.components.markup import Tone, box, moment, muted, pill, strong
from judgeboard.storage.database import Database
from judgeboard.storage.jobs import Job, active_job, cancel_job, create_job, current_job, dismiss_job

_starting = threading.Lock()
_TONES: dict[str, Tone] = {
    "done": "plain",  # That a job ended says nothing of what it found.
    "failed": "bad",
    "interrupted": "bad",
    "cancelled": "warn",
    "incomplete": "warn",
}


def start_job(database: Database, kind: str, title: str, **parameters: Any) -> int:
    """Asking twice for the same work, as a double click does, starts it once."""
    with _starting:
        if running := active_job(database, kind, parameters):
            return running.id
        job_id = create_job(database, kind, title, parameters)
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", "judgeboard.cli.worker", str(job_id)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    in_background(worker.wait)
    return job_id


def show_job(database: Database, job: Job) -> None:
    if job.active:
        _watch(database, job.id)
    else:
        progress = f"{job.done} of {job.total}" if job.done < job.total else ""
        heading = box(
            "row", pill(job.status.capitalize(), _TONES[job.status]), box("text", strong(job.title))
        )
        outcome, _, details = job.message.partition("\n")
        about = " · ".join(filter(None, [moment(job.created_at), progress, details]))
        safe.show(heading, box("text", outcome) if outcome else None, muted(about))


def retry_or_dismiss(database: Database, job: Job) -> None:
    if job.status != "done" and st.button(
        "Resume, and retry errors", key=f"resume-{job.id}", type="tertiary"
    ):
        start_job(database, job.kind, job.title, **job.parameters)
        st.rerun()
    if st.button("Dismiss", key=f"dismiss-{job.id}", type="tertiary"):
        dismiss_job(database, job)
        st.rerun()


@st.fragment(run_every=1)
def _watch(database: Database, job_id: int) -> None:
    job = current_job(database, job_id)
    if not job.active:
        st.rerun()
    with st.container(border=True):
        safe.show(box("text", strong(job.title)))
        left = f", about {job.seconds * (job.total / job.done - 1) / 60:.0f} min left" if job.done else ""
        st.progress(
            job.done / job.total if job.total else 0.0,
            f"{job.done} of {job.total}{left}" if job.total else "Starting…",
        )
        if st.button("Cancel", key=f"cancel-{job.id}", disabled=job.status == "cancelling"):
            cancel_job(database, job.id)
