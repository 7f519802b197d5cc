"""A Bedrock guardrail as the gate's judge. It gives scores, and no reason or findings."""

from judgeboard.judges.gate.verdict import DEFAULT_THRESHOLD, Case, Evaluation
from judgeboard.judges.providers.guardrail import MAX_QUERY_CHARACTERS, Guardrail

_NO_QUESTION = "What does the source say?"
"""The check does not run without a query."""


class GuardrailJudge:
    def __init__(self, guardrail: Guardrail, threshold: float = DEFAULT_THRESHOLD) -> None:
        self.name = guardrail.name
        self._guardrail = guardrail
        self._threshold = threshold

    def prepare(self) -> None:
        """There is nothing to load."""

    def evaluate(self, case: Case) -> Evaluation:
        found = self._guardrail.assess(case.grounds.text, _query(case), case.draft, clinical=case.clinical)
        grounding, relevance = found.grounding, found.relevance
        threshold = max(self._threshold, grounding.threshold)
        reason = f"The guardrail scored grounding at {grounding.score:.0%}, and a pass needs {threshold:.0%}."
        failed = grounding.blocked or grounding.score < threshold
        asked = bool(case.question.strip())
        if failed:
            reason += " It does not say which words are at fault."
        elif found.intervened and not (relevance and relevance.blocked):
            failed, reason = True, f"{reason} Another of its policies stopped the draft."
        if asked and not relevance:
            reason += " It is not set to check whether the draft answers the question."
        return Evaluation(
            self.name,
            "fail" if failed else "pass",
            grounding.score,
            reason,
            responsive=not (asked and relevance and relevance.falls_short),
            usage=found.usage,
            threshold=threshold,
        )


def _query(case: Case) -> str:
    """The question, after as many of the turns before it as fit."""
    if not (query := case.question.strip()):
        return _NO_QUESTION
    earlier = ""
    for turn in reversed(case.grounds.history):
        longer = f"{turn.role}: {turn.content}\n{earlier}"
        if len(f"{longer}user: {query}") > MAX_QUERY_CHARACTERS:
            break
        earlier = longer
    return f"{earlier}user: {query}" if earlier else query
