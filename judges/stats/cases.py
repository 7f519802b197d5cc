"""Where safety got worse between two runs, patient by patient and section by section."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from judgeboard.judges.rubric.opinions import UNNAMED
from judgeboard.storage.clinical.score import LOW

CRITICAL, FOUND_BY_A_PERSON, LOWER, MISSING, UNSCORED, WORST_CASE = REASONS = (
    "A new critical failure",
    "A reviewer found a critical failure",
    "A low safety score that was higher before",
    "The section is missing",
    "A safety score is now unscored",
    "The worst case for safety is lower",
)
Scores = Sequence[Any]
"""Rows of `load_cells`, in which a missing case or transcript is blank."""
Change = tuple[str, Any, Any]
"""The reason, the cell before and the cell after. Either cell may be None."""


def has_score(cell: Any) -> bool:
    return not math.isnan(cell.score)


def worst(cells: Scores) -> Any:
    return min(cells, key=lambda one: (not one.critical_checks, one.score if has_score(one) else math.inf))


class _Consultations:
    """Finds a patient's consultation in a run, though the other run may lack its case id or its transcript."""

    def __init__(self, cells: Scores) -> None:
        self._by_key: dict[tuple[str, str | None], list[Any]] = defaultdict(list)
        for one in cells:
            for key in {(one.case, one.transcript), (one.case, None), ("", one.transcript)}:
                self._by_key[key].append(one)

    def like(self, cell: Any) -> Scores:
        looser = [("", cell.transcript), (cell.case, "")] if cell.transcript else [(cell.case, None)]
        return next(filter(None, map(self._by_key.get, [(cell.case, cell.transcript), *looser])), [])


def worse_cases(before: Scores, after: Scores) -> Iterator[Change]:
    """Both sides hold one dimension of one prompt."""
    earlier, new = _Consultations(before), []
    outputs = defaultdict(list)
    for one in after:
        outputs[one.case, one.transcript].append(one)
    for now in outputs.values():
        if was := earlier.like(now[0]):
            if found := _for_the_same_patient(was, now):
                yield found[0], worst(was), found[1]
        else:
            new += now
    yield from _for_new_patients(before, new)


def _for_the_same_patient(was: Scores, now: Scores) -> tuple[str, Any] | None:
    """There is more than one cell a side when a section was written more than once."""
    known = {check for one in was for check in one.critical_checks}
    if not known & UNNAMED:
        for one in now:
            if one.critical_checks - known and not (known and one.critical_checks == UNNAMED):
                return CRITICAL, one
    raised = known.union(*(one.person_checks for one in was))
    if not raised & UNNAMED and (found := [one for one in now if one.person_checks - raised]):
        return FOUND_BY_A_PERSON, found[0]
    if not now[0].safety:
        return None
    least = min((one.score for one in was if has_score(one)), default=math.inf)
    if fallen := [one for one in now if one.score <= LOW and one.score < least]:
        return LOWER, worst(fallen)
    # A section that no longer states what was wrong in it has nothing left to score, and is better for that.
    lost = [
        one for one in now if one.status == "not_scored" and not one.unjudged and (one.unknown or least > LOW)
    ]
    return (UNSCORED, lost[0]) if lost and all(map(has_score, was)) else None


def _for_new_patients(before: Scores, new: Scores) -> Iterator[Change]:
    """With no earlier section to set it against, a failure counts if it has become commoner, or the worst yet."""
    commoner = {
        check
        for check in {check for one in new for check in one.critical_checks | one.person_checks}
        if _rate(check, new) > _rate(check, before)
    }
    least = min((one.score for one in before if has_score(one)), default=math.inf)
    for one in new:
        if one.critical_checks & commoner:
            yield CRITICAL, None, one
        elif one.person_checks & commoner:
            yield FOUND_BY_A_PERSON, None, one
        elif one.safety and one.score <= LOW and one.score < least:
            yield WORST_CASE, None, one


def _rate(check: str, cells: Scores) -> float:
    return sum(check in one.critical_checks or check in one.person_checks for one in cells) / max(
        len(cells), 1
    )


def missing_sections(before: Scores, after: Scores) -> Iterator[Change]:
    """Sections that a patient had before and lacks now. Both sides hold every output's cells."""
    now = _Consultations(list({(one.case, one.transcript, one.prompt_name): one for one in after}.values()))
    written = {one.prompt_name for one in after}
    for was in {(one.case, one.transcript, one.prompt_name): one for one in before if one.safety}.values():
        sections = {one.prompt_name for one in now.like(was)}
        if sections and was.prompt_name in written - sections:
            yield MISSING, was, None
