"""Background jobs: what was asked for, and how far it has got."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import func, insert, select, update

from judgeboard.storage.database import Database
from judgeboard.storage.errors import JudgeboardError
from judgeboard.storage.schema import jobs, timestamp

_STARTING_SECONDS = 60
_DONE_SHOWN = 2


class WorkLeftUndone(JudgeboardError):
    """A job ran to its end, but some of what it was given could not be done."""


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    title: str
    status: str
    """starting, running, cancelling, cancelled, done, incomplete, failed or interrupted."""
    message: str
    created_at: str
    parameters: dict[str, Any]
    done: int
    total: int

    @property
    def active(self) -> bool:
        return self.status in ("starting", "running", "cancelling")

    @property
    def seconds(self) -> float:
        return (datetime.now(UTC) - datetime.fromisoformat(self.created_at)).total_seconds()


def job_lock(database: Database, job_id: int) -> FileLock:
    """Held by the worker for as long as it lives."""
    return database.lock(f"job-{job_id}")


def active_job(database: Database, kind: str, parameters: dict[str, Any]) -> Job | None:
    return next(
        (job for job in recent_jobs(database, kind) if job.active and job.parameters == parameters), None
    )


def create_job(database: Database, kind: str, title: str, parameters: dict[str, Any]) -> int:
    row = {"kind": kind, "title": title, "parameters": parameters, "created_at": timestamp()}
    with database.write() as connection:
        statement = insert(jobs).values(**row, status="starting", message="", done=0, total=0)
        return connection.execute(statement).lastrowid


def update_job(database: Database, job_id: int, *, only_from: tuple[str, ...] = (), **values: Any) -> None:
    statement = update(jobs).where(jobs.c.id == job_id).values(values)
    with database.write() as connection:
        connection.execute(statement.where(jobs.c.status.in_(only_from)) if only_from else statement)


def cancel_job(database: Database, job_id: int) -> None:
    update_job(database, job_id, only_from=("starting", "running"), status="cancelling")


def stored_job(database: Database, job_id: int) -> Job:
    with database.read() as connection:
        return Job(**connection.execute(select(jobs).where(jobs.c.id == job_id)).mappings().one())


def current_job(database: Database, job_id: int) -> Job:
    """Unlike `stored_job`, this notices a worker that died."""
    return _as_it_stands(database, stored_job(database, job_id))


def recent_jobs(database: Database, kind: str, limit: int = 20) -> list[Job]:
    statement = select(jobs).where(jobs.c.kind == kind).order_by(jobs.c.id.desc()).limit(limit)
    with database.read() as connection:
        found = [Job(**row) for row in connection.execute(statement).mappings()]
    return [_as_it_stands(database, job) for job in found]


def jobs_to_show(database: Database, kind: str, subject: str) -> list[Job]:
    """The latest job on each subject, such as a run, unless someone has dismissed it. Newest first."""
    about = jobs.c.parameters[subject].as_string()
    latest = select(func.max(jobs.c.id)).where(jobs.c.kind == kind).group_by(about)
    statement = select(jobs).where(
        jobs.c.id.in_(latest), jobs.c.parameters["dismissed"].as_boolean().is_(None)
    )
    ended_well = (
        select(jobs.c.id).filter_by(kind=kind, status="done").order_by(jobs.c.id.desc()).offset(_DONE_SHOWN)
    )
    with database.read() as connection:
        rows = connection.execute(statement.where(jobs.c.id.not_in(ended_well)).order_by(jobs.c.id.desc()))
        found = [Job(**row) for row in rows.mappings()]
    return [_as_it_stands(database, job) for job in found]


def dismiss_job(database: Database, job: Job) -> None:
    update_job(database, job.id, parameters=job.parameters | {"dismissed": True})


def _as_it_stands(database: Database, job: Job) -> Job:
    if not job.active or (job.status == "starting" and job.seconds < _STARTING_SECONDS):
        return job
    try:
        with job_lock(database, job.id).acquire(timeout=0):
            job = stored_job(database, job.id)  # It may have ended properly a moment ago.
    except Timeout:
        return job
    ending = "cancelled" if job.status == "cancelling" else "interrupted"
    return replace(job, status=ending) if job.active else job
