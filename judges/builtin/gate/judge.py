"""The built-in grounding judge."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Literal

from judgeboard.judges.builtin.gate.claims import Claim, claims_in
from judgeboard.judges.builtin.gate.figure_mentions import Mention
from judgeboard.judges.builtin.gate.parts import Part, read_draft
from judgeboard.judges.builtin.gate.questions import statement_asked
from judgeboard.judges.builtin.gate.responsive import is_responsive
from judgeboard.judges.builtin.gate.small_talk import excuse_small_talk
from judgeboard.judges.builtin.gate.source import Source
from judgeboard.judges.builtin.gate.strict_figures import figure_faults, invented_offers, strict_mentions
from judgeboard.judges.builtin.gate.support import Support, support_for, support_for_answer
from judgeboard.judges.builtin.gate.topics import topic_words
from judgeboard.judges.builtin.model.entailment import first_entailer, second_entailer
from judgeboard.judges.builtin.model.extra import require_extra
from judgeboard.judges.builtin.model.old_files import model_name, second_model_name
from judgeboard.judges.builtin.version import logic_digest
from judgeboard.judges.deadline import check_deadline
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.gate.verdict import DEFAULT_THRESHOLD, Case, Evaluation, Finding
from judgeboard.judges.text.quotes import Span

VERSION = hashlib.sha256(f"{logic_digest('gate')} {model_name()} {second_model_name()}".encode()).hexdigest()[
    :12
]
_FAULTS = {
    "conflict": "conflicts with the source",
    "condition": "leaves out a condition in the source",
    "exception": "may not hold for this customer",
}
_Check = tuple[float, Finding]
"""The support for some words of the draft, and the finding to report if that is too low."""


class BuiltinJudge:
    name = "builtin"

    def __init__(self, threshold: float = DEFAULT_THRESHOLD) -> None:
        self.threshold = threshold

    def prepare(self) -> None:
        first_entailer()
        second_entailer()

    def evaluate(self, case: Case) -> Evaluation:
        require_extra()  # Even for a draft that needs no model, so that a bad install shows at once.
        source, parts = Source(case.context), read_draft(case.draft, case.question)
        if not source.passages or not parts:
            raise JudgeError(Cause.BAD_INPUT, f"The {'draft' if source.passages else 'source'} has no words.")
        parts = excuse_small_talk(case, parts, source)
        mentions = strict_mentions(case)
        checks = sorted(
            _checks(case, source, parts, mentions), key=lambda check: check[1].quote_span or (0, 0)
        )
        confidence = min((support for support, _ in checks), default=1.0)
        # A fault found by code has no support at all, and fails whatever the threshold.
        findings = tuple(finding for support, finding in checks if support < self.threshold or not support)
        passed = not findings and confidence >= self.threshold
        reason = " ".join(dict.fromkeys(finding.reason for finding in findings)) or (
            "The source supports every claim." if checks else "The draft states no facts."
        )
        responsive = is_responsive(case, parts, mentions, source, passed=passed)
        return Evaluation(
            self.name,
            "pass" if passed else "fail",
            confidence,
            reason,
            findings,
            responsive,
            threshold=self.threshold,
        )


def _checks(
    case: Case, source: Source, parts: Sequence[Part], mentions: Sequence[Mention]
) -> Iterator[_Check]:
    claims = claims_in(case, parts, mentions)
    yield from ((0.0, fault) for fault in invented_offers(case, source, parts, mentions))
    for claim in claims:
        check_deadline()
        if faults := list(figure_faults(case, source, claim.mentions, claim.span)):
            yield from ((0.0, fault) for fault in faults)
        else:
            yield _check(case, source, claim.span, support_for(claim, case, source))
    for part in parts:
        if part.role == "instruction":
            reason = "The draft speaks to whoever is checking it, not to the customer."
            yield 0.0, Finding("unsupported", case.draft[slice(*part.span)], part.span, reason)
    answer = next((part for part in parts if part.role in {"yes", "no"}), None)
    if answer and (support := _answer_support(answer, claims, case, source)):
        yield _check(case, source, answer.span, support)


def _answer_support(answer: Part, claims: Sequence[Claim], case: Case, source: Source) -> Support | None:
    statement = statement_asked(case.question)
    if not statement:
        return None if claims else Support(0.1)
    if claims and not _adds_to_claims(answer, statement, claims, case):
        return None
    return support_for_answer(statement, case, source, affirmed=answer.role == "yes", alone=not claims)


def _adds_to_claims(answer: Part, statement: str, claims: Sequence[Claim], case: Case) -> bool:
    """Whether the "Yes" says something that the claims do not. A "No" that runs on into its reason is
    left to that reason: the model misreads too many of them.
    """
    stands_apart = answer.role == "yes" or case.draft[slice(*answer.span)].lower() == "no."
    return stands_apart and not topic_words(statement) <= topic_words(" ".join(one.text for one in claims))


def _check(case: Case, source: Source, span: Span, support: Support) -> _Check:
    quote = case.draft[slice(*span)]
    said = quote.rstrip(".!")
    if support.against is None:
        return support.probability, Finding(
            "unsupported", quote, span, f"The source does not support “{said}”."
        )
    passage = source.quote(support.against)
    reason = f"“{said}” {_FAULTS[support.fault]}: “{passage.rstrip('.')}”."
    # Code only suspects that an exception covers this customer, so a rewrite must not send it as the answer.
    kind: Literal["unsupported", "contradicted"] = (
        "unsupported" if support.fault == "exception" else "contradicted"
    )
    return support.probability, Finding(kind, quote, span, reason, passage, support.against.span)
