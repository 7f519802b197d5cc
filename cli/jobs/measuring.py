"""Measuring a judge on labelled cases."""

from judgeboard.judges.batch import Progress
from judgeboard.judges.calibration.runner import run_calibration
from judgeboard.storage.database import Database
from judgeboard.storage.jobs import Job


def calibrate(database: Database, job: Job, progress: Progress) -> str:
    run_calibration(database, job.parameters["calibration"], progress=progress)
    return ""
