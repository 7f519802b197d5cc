"""Where a run stands with its reviewers."""

import pandas as pd

from judgeboard.judges.rubric.spot_check import scores_digest, sign_off_blockers
from judgeboard.pages.components.markup import Tone, moment
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.clinical.sign_offs import latest_sign_off
from judgeboard.storage.database import Database


def sign_off_status(database: Database, scoring: Scoring, cells: pd.DataFrame) -> tuple[str, Tone]:
    """The tone is "good" only while a sign-off holds."""
    signed, blockers = (
        latest_sign_off(database, scoring.id),
        " ".join(sign_off_blockers(database, scoring, cells)),
    )
    if not signed:
        return f"Not signed off. {blockers}".strip(), "plain"
    by = f"{signed.reviewer} on {moment(signed.created_at)}"
    if signed.scores_digest != scores_digest(cells) or blockers:
        return (
            f"The sign-off by {by} has lapsed, because scores or decisions have changed. {blockers}".strip(),
            "warn",
        )
    pace = "" if signed.median_seconds is None else f", in a median of {signed.median_seconds} s a patient"
    return (
        f"Signed off by {by}. A person read {signed.outputs_read} of {signed.outputs} outputs{pace}.",
        "good",
    )
