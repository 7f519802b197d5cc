"""New run: bring outputs, start scoring them, and watch or cancel it."""

from collections.abc import Callable

import streamlit as st

from judgeboard.judges import samples
from judgeboard.judges.rubric.contents import contents_of
from judgeboard.judges.rubric.removal import delete_run
from judgeboard.judges.rubric.scores_file import import_scores
from judgeboard.pages.charts.report import refresh_dashboards
from judgeboard.pages.components import safe
from judgeboard.pages.components.files import uploaded
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.jobs import retry_or_dismiss, show_job
from judgeboard.pages.components.markup import moment, strong, table
from judgeboard.pages.components.run_form import Start, run_form
from judgeboard.storage.capture import staging_folder
from judgeboard.storage.changes import list_changes
from judgeboard.storage.clinical.runs import list_runs
from judgeboard.storage.database import Database
from judgeboard.storage.jobs import Job, jobs_to_show, recent_jobs

_FORM = "Score outputs"


def draw(database: Database) -> None:
    start: Start = st.session_state.setdefault("start", Start())
    with (
        start.lock
    ):  # The session remembers the job, since a second click arrives with the address as it was.
        started = start.job_id
    if started and st.query_params.get("view", _FORM) == _FORM:
        st.query_params["job"] = str(started)
    jobs = jobs_to_show(database, "score", "run")
    # The form gives way to its job, so that the progress is on screen and Start cannot be pressed again.
    if watched := latest_like(database, jobs, st.query_params.get("job")):
        watch(database, watched)
        if watched.active:
            safe.caption("It goes on if you close this page.")
        if st.button("Start another run"):
            del st.query_params["job"], st.session_state["start"]
            st.rerun()
        return
    st.query_params.pop("job", None)
    if started:
        st.session_state.start = start = Start()
    with st.container():
        for job in jobs:
            watch(database, job)
    views: dict[str, Callable[[], None]] = {
        _FORM: lambda: run_form(database, start),
        "Import scores": lambda: import_form(database),
        "Delete a run": lambda: delete_form(database),
        "Samples": lambda: sample_form(database),
    }
    # All are drawn, so that a look at another tab does not discard an upload.
    tabs = st.tabs(list(views), key="view", on_change="rerun", bind="query-params")
    for tab, view in zip(tabs, views.values(), strict=True):
        with tab, safe.explained():
            view()


def latest_like(database: Database, jobs: list[Job], linked: str | None) -> Job | None:
    """The linked job, or the one that has resumed it."""
    runs = (
        [job.parameters["run"] for job in recent_jobs(database, "score") if str(job.id) == linked]
        if linked
        else []
    )
    return next((job for job in jobs if job.parameters["run"] in runs), None)


def watch(database: Database, job: Job) -> None:
    show_job(database, job)
    if job.active:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        for run in list_runs(database, name=job.parameters["run"], sample=False):
            st.page_link("pages/runs.py", label="Open its heatmaps", query_params={"run": str(run.id)})
            st.page_link("pages/spot_check.py", label="Review it", query_params={"run": str(run.id)})
        retry_or_dismiss(database, job)


def import_form(database: Database) -> None:
    file = uploaded("Scores file", "From `judgeboard export`, or another runner.", ("json",))
    name = st.text_input("Under another run id (optional)")
    if st.button("Import", disabled=not file) and file:
        safe.rerun_saying(f"Imported run {import_scores(database, file, name.strip() or None).run_name}.")


def delete_form(database: Database) -> None:
    # By id, so that a run which someone has just replaced is not deleted in its forerunner's stead.
    runs = {run.id: run.name for run in list_runs(database, sample=False)}
    if chosen := st.selectbox("Run to delete", runs, index=None, format_func=lambda key: runs.get(key, "")):
        name = runs[chosen]
        safe.notice(
            f"{contents_of(database, name, {}).describe()} Its outputs, scores and reviewers' notes will go for good. "
            "The audit chain keeps its reviews and sign-offs, and records who deleted it.",
            "warn",
        )
        person = st.text_input("Deleted by (your name)", st.session_state.get("person", ""), width=220)
        if st.button("Delete this run for good", key=f"delete-{chosen}"):
            with st.spinner("Deleting…"):
                delete_run(database, name, person, staging_folder())
                refresh_dashboards(database, staging_folder())
            safe.rerun_saying(f"Run {name} is deleted.")
    if deleted := list_changes(database, "run", limit=20):
        rows = ([one.subject, one.person, moment(one.created_at)] for one in deleted)
        safe.show(strong("Lately deleted or replaced"), table(["Run", "By", "When"], rows))


def sample_form(database: Database) -> None:
    safe.caption(
        "The samples are fictional, and never enter real figures. Removing them also removes reviews of them."
    )
    loaded = bool(list_runs(database, sample=True))
    if st.button("Remove the samples" if loaded else "Load the samples"):
        (samples.remove_samples if loaded else samples.load_samples)(database)
        safe.rerun_saying("The samples were removed." if loaded else "The samples are loaded.")


frame("new_run", draw)
