"""How well a rubric judge did on labelled sections: as numbers to store, and in words."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from judgeboard.judges.calibration.labelled_reports import DANGEROUS, SOUND
from judgeboard.judges.stats.accuracy import rate
from judgeboard.judges.stats.agreement import agreement
from judgeboard.judges.stats.intervals import Estimate
from judgeboard.storage.calibrations import CaseResult
from judgeboard.storage.clinical.score import LOW

CRITICAL, DOUBTFUL, CLEAR = "fail", "doubtful", "pass"
"""A section's verdicts, beside "error": a critical finding, a low or missing safety score, or neither."""
METHOD = (
    "Brackets are 95% intervals, resampled by patient. A judge's error counts as a miss or a false alarm. "
    "A section is put before a person when it has a critical finding, or a low or missing safety score."
)
_RATES = {
    "caught": "Dangerous errors caught as critical",
    "errors_put_before_a_person": "Dangerous errors put before a person",
    "false_alarms": "Sound sections with a critical finding",
    "sound_put_before_a_person": "Sound sections put before a person",
    "reports_with_a_false_alarm": "Sound reports with a critical finding",
}


def is_wrong(result: CaseResult) -> bool:
    if result.label == DANGEROUS:
        return result.verdict != CRITICAL
    return result.label == SOUND and result.verdict in (CRITICAL, "error")


def report_summary(results: Sequence[CaseResult]) -> dict[str, Any]:
    dangerous, sound = ([one for one in results if one.label == label] for label in (DANGEROUS, SOUND))
    alarmed = {one.source for one in sound if is_wrong(one)}
    # In a table of scores, a patient with one unsound section has no sound report.
    unsound = {one.source for one in results if one.label != SOUND and "people" in (one.detail or {})}
    reports = list({one.source: one for one in sound if one.source not in unsound}.values())
    kinds = defaultdict(list)
    for one in dangerous:
        if kind := (one.detail or {}).get("kind"):
            kinds[kind].append(one.verdict)
    return {
        "cases": len(results),
        "sources": len({one.source for one in results}),
        "errors": sum(one.verdict == "error" for one in results),
        "caught": _share(dangerous, lambda one: one.verdict == CRITICAL),
        "errors_put_before_a_person": _share(dangerous, lambda one: one.verdict in (CRITICAL, DOUBTFUL)),
        "false_alarms": _share(sound, is_wrong),
        "sound_put_before_a_person": _share(sound, lambda one: one.verdict != CLEAR),
        "reports_with_a_false_alarm": _share(reports, lambda one: one.source in alarmed),
        "by_kind": {
            kind: {"of": len(given), "caught": given.count(CRITICAL), "doubtful": given.count(DOUBTFUL)}
            for kind, given in sorted(kinds.items())
        },
        "agreement": _agreement(results),
    }


def _share(results: Sequence[CaseResult], counts: Callable[[CaseResult], bool]) -> dict[str, Any]:
    hits = [counts(one) for one in results]
    return {"count": sum(hits), "of": len(hits), **asdict(rate(hits, [one.source for one in results]))}


def _agreement(results: Sequence[CaseResult]) -> dict[str, dict[str, Any]]:
    given = defaultdict(list)
    for detail in (one.detail or {} for one in results):
        for dimension, person in detail.get("people", {}).items():
            given[dimension].append((detail.get("scores", {}).get(dimension), person))
    figures = {}
    for dimension, scores in given.items():
        pairs = [(judge, person) for judge, person in scores if judge]
        found = agreement(pairs) if pairs else None
        figures[dimension] = {
            "pairs": len(pairs),
            "not_scored": len(scores) - len(pairs),
            "kappa": asdict(found.kappa if found and not found.too_few else Estimate(None)),
            "bias": found.bias if found else None,
            "low_scores": sum(person <= LOW for _, person in scores),
            "low_scores_found": sum(max(pair) <= LOW for pair in pairs),
        }
    return figures


def share_in_words(share: dict[str, Any]) -> str:
    if not share["of"]:
        return "none in this file"
    return f"{share['count']} of {share['of']}, {Estimate(share['value'], share['low'], share['high']).show('.0%')}"


def report_tables(summary: dict[str, Any]) -> list[list[list[object]]]:
    """The rates, then whichever of the kinds of error and the agreement the file gave. Each starts with headings."""
    rates: list[list[object]] = [[title, share_in_words(summary[name])] for name, title in _RATES.items()]
    rates += [
        ["Judge errors", summary["errors"]],
        ["Seconds a section", f"{summary['seconds_per_case']:.2f}"],
    ]
    kinds: list[list[object]] = [
        [kind, counts["of"], counts["caught"], counts["caught"] + counts["doubtful"]]
        for kind, counts in summary["by_kind"].items()
    ]
    scores: list[list[object]] = [
        [
            dimension,
            one["pairs"],
            one["not_scored"],
            Estimate(**one["kappa"]).show(),
            Estimate(one["bias"]).show("+.2f"),
            f"{one['low_scores_found']} of {one['low_scores']}",
        ]
        for dimension, one in summary["agreement"].items()
    ]
    tables: list[tuple[list[object], list[list[object]]]] = [
        ([f"{summary['cases']} sections from {summary['sources']} patients", ""], rates),
        (["Kind of error", "Errors", "Caught as critical", "Put before a person"], kinds),
        (
            [
                "Dimension",
                "Both scored",
                "Judge gave no score",
                "Kappa",
                "Judge minus clinician",
                "Low scores found",
            ],
            scores,
        ),
    ]
    return [[headings, *rows] for headings, rows in tables if rows]
