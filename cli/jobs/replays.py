"""Replaying a suite, and judging again what an outage escalated."""

from judgeboard.judges.batch import Progress
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.replay import replay_suite, retry_outage
from judgeboard.storage.database import Database
from judgeboard.storage.jobs import Job


def replay(database: Database, job: Job, progress: Progress) -> str:
    given = job.parameters
    gate = Gate.configured(given["judge"], given["generator"])
    replay_suite(database, job.id, given["suite"], gate, given["policies"], progress)
    return ""


def retry(database: Database, job: Job, progress: Progress) -> str:
    given = job.parameters
    return retry_outage(database, given["outage"], Gate.configured(given["judge"]), given["person"], progress)
