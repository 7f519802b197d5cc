"""The detached process behind a job that the console started: `python -m judgeboard.cli.worker JOB`."""

import os
import sys
import time
from pkgutil import resolve_name
from typing import Any

from judgeboard.judges.batch import Progress
from judgeboard.judges.deadline import in_background
from judgeboard.judges.errors import as_judge_error
from judgeboard.storage.database import Database, open_database
from judgeboard.storage.jobs import Job, WorkLeftUndone, job_lock, stored_job, update_job

KINDS = {
    "score": "scoring:score",
    "replay": "replays:replay",
    "retry": "replays:retry",
    "traffic": "replays:traffic",
    "trial": "trials:trial",
    "calibrate": "measuring:calibrate",
    "validate": "measuring:validate",
}
"""A function in `cli/jobs/` for each kind. It takes the database, the job and a `Progress`, and returns a message."""
_POLL_SECONDS = 0.3


def _do(database: Database, job: Job, progress: Progress) -> str:
    return str(resolve_name(f"judgeboard.cli.jobs.{KINDS[job.kind]}")(database, job, progress))


def work(job_id: int) -> None:
    database = open_database()
    update_job(database, job_id, only_from=("starting",), status="running")
    job = stored_job(database, job_id)
    latest: dict[str, Any] = {}
    shown = latest

    def progress(done: int, total: int) -> None:
        nonlocal latest
        latest = {"done": done, "total": total}

    if job.status == "running":
        outcome = in_background(lambda: _do(database, job, progress))
        while not outcome.done() and stored_job(database, job_id).status == "running":
            if latest != shown:
                shown = latest
                update_job(database, job_id, **shown)
            time.sleep(_POLL_SECONDS)
        if outcome.done():
            try:
                update_job(database, job_id, status="done", message=outcome.result(), **latest)
            except Exception as error:
                status = "incomplete" if isinstance(error, WorkLeftUndone) else "failed"
                update_job(database, job_id, status=status, message=str(as_judge_error(error)), **latest)
            return
    update_job(database, job_id, status="cancelled", **latest)


if __name__ == "__main__":
    with job_lock(open_database(), int(sys.argv[1])):
        work(int(sys.argv[1]))
    os._exit(0)  # Every result is committed, so a cancelled judge call need not be waited for.
