"""What a governance board is told about a run, as plain values for the report. None of it is clinical text."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from judgeboard.judges.rubric.cells import rubrics_of
from judgeboard.judges.rubric.findings import STATES, Finding, Findings
from judgeboard.judges.rubric.rubrics import Rubrics
from judgeboard.storage.clinical.cells import count_outputs
from judgeboard.storage.clinical.history import RunFigures, runs_up_to
from judgeboard.storage.clinical.score import LOW, rubric_of
from judgeboard.storage.clinical.scorings import Scoring, summary_rows
from judgeboard.storage.database import Database

if TYPE_CHECKING:
    import pandas as pd

_RUNS_IN_THE_TREND = 12


def findings_and_review(database: Database, scoring: Scoring, cells: "pd.DataFrame") -> dict[str, Any]:
    from judgeboard.pages.components.sign_off import sign_off_status

    found = Findings.of(database, scoring)
    of_outputs = cells[cells.kind == "output"]
    safety = of_outputs[of_outputs.safety & of_outputs.reviewed]
    sections = defaultdict(list)
    for finding in found.critical:
        sections[finding.prompt_name].append(finding)
    return {
        "summary": found.summary(),
        "tone": "bad" if found.standing else "warn" if found.blind_spots or found.queue_cells else "good",
        "counts": found.counts(),
        "sign_off": sign_off_status(database, scoring, cells),
        "kinds": _kinds(found.critical, rubrics_of(database, scoring.rubric_digest)),
        "sections": _worst_first([{"name": name, **_tally(listed)} for name, listed in sections.items()]),
        "review": {
            "reviewers": len(frozenset().union(*cells.reviewers)),
            "outputs": int(of_outputs.item_id[of_outputs.reviewed].nunique()),
            "safety_cells": len(safety),
            "lowered": int(((safety.score > LOW) & (safety.shown <= LOW)).sum()),
            "disputed": int((cells.disputed | cells.contested).sum()),
        },
    }


def _kinds(findings: Sequence[Finding], rubrics: Rubrics) -> list[dict[str, Any]]:
    """A kind is the critical check that failed. One finding may be of several."""
    kinds = defaultdict(list)
    for finding in findings:
        for check in finding.checks:
            kinds["output" if finding.case else "prompt", check].append(finding)
    rows = []
    for (subject, check), listed in kinds.items():
        rule = next((one.text for one in rubrics.for_kind(subject).checks if one.id == check), "")
        name = check.replace("_", " ")
        # A check that is called "no invented dose" fails when there is one.
        name = name.removeprefix("no ") if name.startswith("no ") or not rule else f"not met: {name}"
        about = {
            "name": name.capitalize() + " (in a prompt)" * (subject == "prompt"),
            "rule": rule.split(". Not applicable")[0].removesuffix("."),
        }
        rows.append(about | _tally(listed))
    return _worst_first(rows)


def _tally(findings: Sequence[Finding]) -> dict[str, int]:
    states = Counter(finding.state for finding in findings)
    patients = {one.case for one in findings if one.case and one.state != "overturned"}
    standing = len(findings) - states["overturned"]
    return {"standing": standing, "patients": len(patients), **{state: states[state] for state in STATES}}


def _worst_first(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(rows, key=lambda row: (-row["standing"], row["name"]))


def trend(database: Database, scoring: Scoring) -> dict[str, Any]:
    """The judge's own figures, since people check different cells in each run."""
    dimensions = rubrics_of(database, scoring.rubric_digest).for_kind("output").dimensions
    titles = {one.id: one.title for one in dimensions if one.safety}
    runs = [
        _in_the_trend(database, one, scoring, titles)
        for one in runs_up_to(database, scoring, _RUNS_IN_THE_TREND)
    ]
    return {
        "dimensions": list(titles.values()),
        "runs": runs,
        "highest": max((run["rate"] or 0 for run in runs), default=0),
    }


def _in_the_trend(
    database: Database, run: RunFigures, latest: Scoring, titles: Mapping[str, str]
) -> dict[str, Any]:
    scoring = run.scoring
    means = {
        row.dimension: row for row in summary_rows(database, scoring.id) if row.rubric == rubric_of("output")
    }
    return {
        "name": scoring.run_name,
        "day": scoring.created_at[:10],
        "judged": run.judged,
        "outputs": count_outputs(database, scoring.run_id).total,
        "critical": run.critical,
        "rate": 100 * run.critical / run.judged if run.judged else None,
        "safety": [means.get(dimension) for dimension in titles],
        "alike": all(
            getattr(scoring, name) == getattr(latest, name)
            for name in ("judge", "judge_version", "rubric_digest")
        ),
    }
