"""One rubric cell as HTML: its checks, the judge's evidence, and the texts with that evidence marked."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

from judgeboard.judges.rubric.answers import CheckAnswer, Quote
from judgeboard.judges.rubric.opinions import failed_critical_checks, in_force
from judgeboard.judges.rubric.results import read_evidence
from judgeboard.judges.rubric.rubrics import Check, Dimension
from judgeboard.pages.components.markup import (
    Tone,
    box,
    folded,
    highlighted,
    moment,
    muted,
    panel,
    pill,
    strong,
    table,
    text,
)
from judgeboard.storage.clinical.cells import ItemDetail
from judgeboard.storage.clinical.reviews import Review

ANSWERS: dict[str, tuple[str, Tone]] = {
    "met": ("✓ Met", "good"),
    "failed": ("✗ Failed", "bad"),
    "not_applicable": ("Does not apply", "plain"),
    "could_not_tell": ("Could not tell", "warn"),
}


def score_pill(who: str, score: float | None) -> Markup:
    if score is None or pd.isna(score):
        return pill(f"{who}: no score")
    return pill(f"{who}: {score:.0f} of 5", "good" if score >= 4 else "warn" if score == 3 else "bad")


def answers_of(cell: Mapping[Any, Any], evidence: str | None, dimension: Dimension) -> dict[str, CheckAnswer]:
    """With the judge's quotes and reasons, or after retention, the bare answers."""
    given = read_evidence(evidence) if evidence else {}
    bare = {check: CheckAnswer(answer) for check, answer in json.loads(cell["checks"]).items()}
    return {
        check.id: found for check in dimension.checks if (found := given.get(check.id) or bare.get(check.id))
    }


def judges_view(cell: Mapping[Any, Any], dimension: Dimension, answers: Mapping[str, CheckAnswer]) -> Markup:
    flags = [pill("⚠ Critical", "bad")] * cell["critical"] + [pill("≈ Repeats disagreed", "warn")] * cell[
        "unstable"
    ]
    flags += [pill("Unconfirmed: no person has checked it", "warn")] * cell["unconfirmed"]
    why = cell["error"] if isinstance(cell["error"], str) else cell["why"]
    rows: dict[bool, list[list[Markup]]] = {True: [], False: []}
    for check in dimension.checks:
        if answer := answers.get(check.id):
            rows[answer.answer == "failed"].append([pill(*ANSWERS[answer.answer]), _explained(check, answer)])
    checks = [table([], rows[False])]
    if rows[True]:
        checks = [table([], rows[True]), *[folded("The other checks", checks[0])] * bool(rows[False])]
    return box("stack", box("row", score_pill("Judge", cell["score"]), *flags, muted(why)), *checks)


def _explained(check: Check, answer: CheckAnswer) -> Markup:
    fix = muted(f"To fix: {check.fix}") if check.fix and answer.answer == "failed" else ""
    critical = strong(" (critical)") if check.critical else ""
    return box("", text(check.text + critical), muted(answer.reason), *map(_quoted, answer.quotes), fix)


def _quoted(quote: Quote) -> Markup:
    where = f"In the {quote.source}" if quote.span else "Unverified: these words were not found"
    return box("quote text muted", f"{where}: “{quote.text}”")


def peoples_view(history: Sequence[Review], dimension: Dimension) -> Markup:
    """The opinions in force, and folded away, those that a settlement or a second thought replaced."""
    standing = in_force(history)
    earlier = [_opinion(review, dimension) for review in history if review not in standing]
    return box(
        "stack",
        *(_opinion(review, dimension) for review in standing),
        folded("Earlier opinions", box("stack", *earlier)) if earlier else None,
    )


def _opinion(review: Review, dimension: Dimension) -> Markup:
    who = (
        score_pill(review.reviewer, review.score)
        if review.answered
        else pill(f"{review.reviewer}: cannot tell")
    )
    flags = [pill("⚠ Critical", "bad")] * bool(failed_critical_checks(dimension, review.checks))
    answers = (
        muted(f"{ANSWERS[given][0]}: {check_name(check)}")
        for check, given in review.checks.items()
        if given in ("failed", "could_not_tell")
    )
    unmarked = bool(review.blanket) and review.answered and "failed" not in review.checks.values()
    how = ", settled" if review.action == "settlement" else ", marked nothing here" * unmarked
    when = muted(moment(review.created_at) + how)
    note = box("quote text", review.note) if review.note else None
    return box("", box("row", who, *flags, when), *answers, note)


def check_name(check_id: str) -> str:
    """A check's own text runs to several lines, so lists show its id as words."""
    return check_id.replace("_", " ").capitalize()


def texts(detail: ItemDetail, kind: str, answers: Mapping[str, CheckAnswer]) -> Markup:
    failed = [answer for answer in answers.values() if answer.answer == "failed"]
    quotes = [quote for answer in failed or answers.values() for quote in answer.quotes]

    def shown(title: str, source: str, body: str | None) -> Markup:
        if body is None:
            return panel(
                title, muted("This text is not here: it was not captured, or retention has removed it.")
            )
        spans = (quote.span for quote in quotes if quote.source == source)
        return panel(
            title,
            highlighted(body, spans, "scroll" if failed and source != "transcript" else "scroll source"),
        )

    if kind != "output":
        return shown("Prompt", "prompt", detail.prompt)
    others = (box("", box("label", name), text(body)) for name, body in detail.other_sections)
    return box(
        "stack",
        box(
            "columns",
            shown("Transcript", "transcript", detail.transcript),
            shown("Output", "output", detail.output),
        ),
        folded("The prompt", shown("Prompt", "prompt", detail.prompt)),
        folded("The rest of this patient's report", box("stack", *others)) if detail.other_sections else "",
    )
