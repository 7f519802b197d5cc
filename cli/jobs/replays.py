"""Replaying a suite or live traffic, and judging again what an outage escalated."""

from judgeboard.judges.batch import Progress
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.policies import Changes
from judgeboard.judges.gate.replay import replay_suite
from judgeboard.judges.gate.retry import retry_outage
from judgeboard.judges.gate.traffic import live_records, replay_traffic
from judgeboard.storage.database import Database
from judgeboard.storage.jobs import Job


def replay(database: Database, job: Job, progress: Progress) -> str:
    given = job.parameters
    changes = Changes.collect(database, given["policies"])
    gate = Gate.configured(given["judge"], given["generator"])
    replay_suite(database, job.id, given["suite"], gate, changes, progress)
    return ""


def traffic(database: Database, job: Job, progress: Progress) -> str:
    given, search = job.parameters, live_records(job.parameters["chosen"])
    changes = Changes.collect(database, given["policies"])
    return replay_traffic(database, job.id, search, Gate.configured(given["judge"]), changes, progress)


def retry(database: Database, job: Job, progress: Progress) -> str:
    given = job.parameters
    return retry_outage(database, given["outage"], Gate.configured(given["judge"]), given["person"], progress)
