"""Cells that need someone to weigh the evidence: disagreements, doubts, and findings that nobody has confirmed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

from judgeboard.judges.review.reading import Cell
from judgeboard.judges.rubric.answers import Answer
from judgeboard.judges.rubric.opinions import in_force
from judgeboard.judges.rubric.scoring import score_dimension
from judgeboard.judges.rubric.spot_check import review_of
from judgeboard.storage.clinical.reviews import Mark, add_reviews
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError


@dataclass(frozen=True)
class Choice:
    id: str
    label: str
    answers: Mapping[str, Answer]
    marks: Sequence[Mark] = ()


def question_on(cell: Cell) -> str:
    """What is still to be decided about it, or nothing."""
    facts = cell.facts
    if not facts["has_text"]:
        return ""
    if facts["disputed"]:
        return "Reviewers differ. The lower score stands until someone settles it."
    if facts["contested"]:
        return "The judge found this, and no reviewer marked it. It stands until someone overturns it."
    if facts["unsure"]:
        return "A reviewer could not tell."
    if facts["queued_for"] in ("critical", "low") and not facts["reviewed"]:
        return "The judge found this, and no person has checked it."
    return ""


def choices_for(cell: Cell) -> list[Choice]:
    """Each is a full set of answers. "Cannot tell" comes last."""
    checks, opinions = [check.id for check in cell.dimension.checks], in_force(cell.history)
    disputed = cell.facts["disputed"]
    # The faults that people marked are kept whatever is chosen, unless they are what is in dispute.
    kept = [] if disputed else opinions
    faults: dict[str, Answer] = {
        check: "failed" for one in kept for check, answer in one.checks.items() if answer == "failed"
    }
    marks = [mark for one in kept for mark in one.marks or () if mark["check"] in faults]
    found = []
    if cell.facts["status"] == "scored" and cell.judges_answers:
        found.append(Choice("judge", "The judge is right", cell.judges_answers | faults, marks))
    for one in opinions if disputed else ():
        if one.answered:
            answers = cast(Mapping[str, Answer], one.checks)
            found.append(Choice(one.id, f"{one.reviewer} is right", answers, one.marks or ()))
    if all(_failures(choice.answers) != set(faults) for choice in found):
        sound: dict[str, Answer] = dict.fromkeys(checks, "met")
        by_judge = "failed" in cell.judges_answers.values()
        label = (
            "The judge is wrong" if by_judge else "Nothing else is wrong" if faults else "Nothing is wrong"
        )
        found.append(Choice("sound", label, sound | faults, marks))
    scored = [replace(one, label=f"{one.label}: {_score(cell, one)}") for one in found]
    return [*scored, Choice("unsure", "Cannot tell", dict.fromkeys(checks, "could_not_tell"))]


def _failures(answers: Mapping[str, Answer]) -> set[str]:
    return {check for check, answer in answers.items() if answer == "failed"}


def _score(cell: Cell, choice: Choice) -> str:
    score = score_dimension(cell.dimension, choice.answers).score
    return f"{score} of 5" if score else "no score"


def answer_question(
    database: Database,
    scoring: Scoring,
    cell: Cell,
    choice_id: str,
    reviewer: str,
    note: str,
    batch: str,
    seen: str,
) -> Choice:
    """`seen` is the latest review when the question was shown, so that nobody overrules what they have not read."""
    if not (choice := next((one for one in choices_for(cell) if one.id == choice_id), None)):
        raise InputError("Nothing was saved: someone has just answered this too. Read their answer first.")
    entry = review_of(cell.facts, cell.dimension, choice.answers) | {
        "action": "revision" if choice.id == "unsure" else "settlement",
        "marks": list(choice.marks),
        "note": note,
    }
    add_reviews(database, scoring, reviewer, batch, [entry], seen=seen)
    return choice
