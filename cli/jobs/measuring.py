"""Measuring a judge on labelled cases."""

from judgeboard.judges.batch import Progress
from judgeboard.judges.calibration.report_runner import run_report_measurement
from judgeboard.judges.calibration.runner import run_calibration
from judgeboard.storage.calibrations import Calibration
from judgeboard.storage.database import Database
from judgeboard.storage.errors import JudgeboardError
from judgeboard.storage.jobs import Job


def calibrate(database: Database, job: Job, progress: Progress) -> str:
    return _outcome(run_calibration(database, job.parameters["calibration"], progress=progress))


def validate(database: Database, job: Job, progress: Progress) -> str:
    return _outcome(run_report_measurement(database, job.parameters["calibration"], progress=progress))


def _outcome(calibration: Calibration) -> str:
    if (summary := calibration.summary) and summary["errors"]:
        raise JudgeboardError(f"The judge failed on {summary['errors']} of {summary['cases']} cases.")
    return ""
