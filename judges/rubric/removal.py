"""Deleting a run, so that nothing brings it back. The audit chain keeps its reviews, and who deleted it."""

from pathlib import Path

from judgeboard.judges.rubric.pipeline import run_claimed, staging_folders
from judgeboard.judges.rubric.scores_file import scores_path
from judgeboard.storage.clinical.inputs import read_staging
from judgeboard.storage.clinical.removal import remove_run
from judgeboard.storage.clinical.runs import list_runs
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.jobs import dismiss_job, jobs_to_show
from judgeboard.storage.limits import checked_name


def delete_run(database: Database, name: str, person: str, staging: Path) -> None:
    """Remove its scores and text, its scores files, and every output that is staged under its id."""
    person, folders = checked_name(person, "Your name"), staging_folders(database, staging)
    with run_claimed(database, name, wait=False) as claimed:
        jobs = [job for job in jobs_to_show(database, "score", "run") if job.parameters["run"] == name]
        if not claimed or any(job.active for job in jobs):
            raise InputError(f'Run "{name}" is being scored. Cancel that, or wait for it to end.')
        files = [
            staged.path
            for folder in folders
            for staged in read_staging(folder)
            if name == (staged.capture.run_id if staged.capture else staged.run_id)
        ]
        run = next(iter(list_runs(database, name=name, sample=False)), None)
        if not (run or files):
            raise InputError(f'There is no run named "{name}".')
        # Files go first. Were they left by a crash, the nightly job would score the run anew.
        for path in (*files, *(scores_path(folder, name) for folder in folders)):
            path.unlink(missing_ok=True)
        remove_run(database, name, run, len(files), person)
        for job in jobs:
            dismiss_job(database, job)
