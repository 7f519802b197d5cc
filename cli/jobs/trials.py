"""Trying an edited prompt that was started in the console."""

from dataclasses import fields

from judgeboard.judges.batch import Progress
from judgeboard.judges.review.trial import Trial, run_trial
from judgeboard.storage.database import Database
from judgeboard.storage.jobs import Job


def trial(database: Database, job: Job, progress: Progress) -> str:
    return run_trial(database, Trial(*(job.parameters[one.name] for one in fields(Trial))), progress)
