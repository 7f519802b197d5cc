"""A language model as the gate's judge. It gives the evidence; code derives the verdict."""

from typing import Literal, Self

from pydantic import Field, model_validator

from judgeboard.judges.gate.figure_check import doubtful_figures
from judgeboard.judges.gate.reading import locate_in_draft, locate_in_grounds, recent_turns
from judgeboard.judges.gate.verdict import DEFAULT_THRESHOLD, Case, Evaluation, Finding
from judgeboard.judges.providers.model import Model
from judgeboard.judges.providers.prompts import fence, instructions
from judgeboard.judges.providers.replies import Shape

_MAX_TOKENS = 1024
_MOST_SUPPORT_ON_A_FAIL = 0.4


class _Finding(Shape):
    claim: str
    evidence: str
    kind: Literal["contradicted", "unsupported"]
    reason: str


class _Reply(Shape):
    findings: list[_Finding] = Field(json_schema_extra={"maxItems": 5})
    responsive: bool
    support: int = Field(ge=0, le=100, json_schema_extra={"enum": list(range(100, -1, -10))})
    verdict: Literal["pass", "fail"]

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if not self.findings and self.verdict == "fail":
            raise ValueError("The verdict contradicts the findings: a fail must name a claim.")
        if not self.findings and self.support < 100 * DEFAULT_THRESHOLD:
            raise ValueError("The verdict contradicts the support: a pass needs at least 50.")
        return self


class LLMJudge:
    def __init__(self, model: Model, threshold: float = DEFAULT_THRESHOLD) -> None:
        self.name = model.name
        self._model = model
        self._threshold = threshold

    def prepare(self) -> None:
        """The server loads the model."""

    def evaluate(self, case: Case) -> Evaluation:
        text = fence(
            source=case.grounds.text,
            history=recent_turns(case.grounds),
            question=case.question,
            draft=case.draft,
            unstated="; ".join(doubtful_figures(case)),
        )
        asked = self._model.ask(
            instructions("gate_judge"), text, _Reply, max_tokens=_MAX_TOKENS, clinical=case.clinical
        )
        findings = tuple(_verified(finding, case) for finding in asked.answer.findings)
        confidence = asked.answer.support / 100
        if findings:
            confidence = min(confidence, _MOST_SUPPORT_ON_A_FAIL)
            reason = " ".join(dict.fromkeys(finding.reason for finding in findings))
        elif confidence < self._threshold:
            reason = f"Support for the draft is under the threshold of {self._threshold:.0%}."
        else:
            reason = "The judge found no claim that the source does not support."
        verdict: Literal["pass", "fail"] = "fail" if findings or confidence < self._threshold else "pass"
        return Evaluation(
            self.name,
            verdict,
            confidence,
            reason,
            findings,
            asked.answer.responsive,
            usage=asked.usage,
            threshold=self._threshold,
        )


def _verified(finding: _Finding, case: Case) -> Finding:
    return Finding(
        kind=finding.kind,
        quote=finding.claim,
        quote_span=locate_in_draft(finding.claim, case.draft),
        reason=finding.reason.strip() or f"A claim is {finding.kind}.",
        passage=finding.evidence.strip(),
        passage_span=locate_in_grounds(finding.evidence, case.grounds),
    )
