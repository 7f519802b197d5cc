"""What is known of a rubric judge's accuracy, in the sentence that stands beside its safety scores."""

from typing import Any

from judgeboard.judges.calibration.standing import NO_BETTER_THAN_CHANCE, Standing
from judgeboard.judges.rubric.cells import rubrics_of
from judgeboard.judges.rubric.rubrics import Dimension
from judgeboard.storage.calibrations import find_calibrations
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database


def rubric_standing(database: Database, scoring: Scoring) -> Standing:
    """The latest measurement of this version of the judge, under the same safety dimensions and critical checks."""
    measured = find_calibrations(database, kind="rubric", judge=scoring.judge)
    usable = [
        (one, summary)
        for one in measured
        if (summary := one.summary)
        and summary["caught"]["of"]
        and summary["false_alarms"]["of"]
        and summary["errors"] < summary["cases"]
    ]
    for one, summary in usable:
        if one.judge_version == scoring.judge_version and _bearing_on_safety(
            database, one.rubric_digest or ""
        ) == _bearing_on_safety(database, scoring.rubric_digest):
            return _standing(scoring.judge, summary, one.created_at[:10])
    why = " It was measured only in another version, or under another rubric." * bool(usable)
    return Standing(f"Catch and false-alarm rates of {scoring.judge}: not measured.{why}")


def _bearing_on_safety(database: Database, rubric_digest: str) -> list[Dimension]:
    dimensions = rubrics_of(database, rubric_digest).for_kind("output").dimensions
    return [one for one in dimensions if one.safety or any(check.critical for check in one.checks)]


def _standing(judge: str, summary: dict[str, Any], day: str) -> Standing:
    """The file's name is left out, since this sentence goes into the board's report."""
    caught, alarms = summary["caught"], summary["false_alarms"]
    sentence = (
        f"{judge} caught {_share(caught, 'dangerous errors')} and raised a false alarm on "
        f"{_share(alarms, 'sound sections')}, measured on {day}."
    )
    if caught["value"] <= alarms["value"]:
        return Standing(f"{sentence} {NO_BETTER_THAN_CHANCE}", trustworthy=False)
    return Standing(sentence, trustworthy=True)


def _share(share: dict[str, Any], of_what: str) -> str:
    interval = f", 95% interval {share['low']:.0%} to {share['high']:.0%}" if share["high"] else ""
    return f"{share['value']:.0%} of {of_what} ({share['count']} of {share['of']}{interval})"
