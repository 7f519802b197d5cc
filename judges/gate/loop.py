"""Draft, judge, rewrite, judge again. Unchecked text is never the answer."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from judgeboard.judges import settings, specs
from judgeboard.judges.calibration.standing import standing_of
from judgeboard.judges.deadline import Deadline
from judgeboard.judges.errors import as_judge_error
from judgeboard.judges.gate.assess import assess
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.result import SUPPLIED, GateResult, Outcome, Stage, StageName, Tokens
from judgeboard.judges.gate.verdict import Case, Evaluation, Judge
from judgeboard.judges.gate.writers import Writer, Written
from judgeboard.judges.usage import Usage
from judgeboard.storage.chain import new_id
from judgeboard.storage.limits import checked_text
from judgeboard.storage.masking import masked_cards

UNWRITTEN = "No answer could be written. "
OnStage = Callable[[str], None]


@dataclass(frozen=True)
class Gate:
    judge: Judge
    writer: Writer
    rewrites: int
    seconds: float
    holding_message: str
    judge_accuracy: str

    @classmethod
    def configured(
        cls, judge: str | None = None, generator: str | None = None, *, rewrite: bool = True
    ) -> "Gate":
        chosen = specs.gate_judge(judge)
        return cls(
            judge=chosen,
            writer=specs.writer(generator, chosen.name),
            rewrites=settings.rewrites() if rewrite else 0,
            seconds=settings.gate_deadline(),
            holding_message=settings.holding_message(),
            judge_accuracy=standing_of(chosen.name).sentence,
        )

    def decide(self, enquiry: Enquiry, on_stage: OnStage = lambda stage: None) -> GateResult:
        """The result is not stored yet: see `recording`."""
        trail = _Trail(self, Deadline.after(enquiry.deadline or self.seconds), on_stage)
        outcome, text = self._loop(enquiry, trail)
        record_id = new_id()
        authors = {stage.model for stage in trail.stages if stage.stage != "evaluate"}
        unjudged = Evaluation(self.judge.name, "error", None, text, cause=trail.stages[0].cause)
        return GateResult(
            id=enquiry.reference or record_id,
            record_id=record_id,
            outcome=outcome,
            answer=self.holding_message if outcome == "escalated" else text,
            evaluation=trail.first_evaluation or unjudged,
            audit=tuple(trail.stages),
            escalation=text if outcome == "escalated" else None,
            judge_accuracy=self.judge_accuracy,
            self_judged=not authors.isdisjoint(specs.members(self.judge.name)),
        )

    def _loop(self, enquiry: Enquiry, trail: "_Trail") -> tuple[Outcome, str]:
        """The outcome, with the answer or else the reason for escalating."""
        if enquiry.draft is None and not enquiry.grounds.is_blank:
            written = trail.write("generate", partial(self.writer.draft, enquiry.question, enquiry.grounds))
            if written.reason:
                return "escalated", written.reason
        else:
            written = Stage("generate", SUPPLIED, 0, Tokens(0, 0), 0.0, output=enquiry.draft or "")
            trail.stages.append(written)
        case, rewrites = Case(enquiry.question, enquiry.grounds, written.output or ""), 0
        while True:
            evaluation = trail.evaluate(case)
            subject = "rewrite" if rewrites else "draft"
            if evaluation.verdict == "error":
                return "escalated", f"The {subject} could not be judged. {evaluation.reason}"
            if not evaluation.responsive:
                faults = f" {evaluation.reason}" if evaluation.verdict == "fail" else ""
                return (
                    "escalated",
                    f"The {subject} neither answers the question nor asks for what is needed.{faults}",
                )
            if evaluation.verdict == "pass":
                return "rewritten" if rewrites else "delivered", case.draft
            if rewrites == self.rewrites:
                return "escalated", f"The {subject} failed. {evaluation.reason}"
            written = trail.write("rewrite", partial(self.writer.rewrite, case, evaluation))
            if written.reason or written.output is None:
                return "escalated", f"The {subject} failed. {evaluation.reason} {written.reason}"
            if written.output.split() == case.draft.split():
                # A second verdict on the same words would be a second roll of the dice.
                return "escalated", f"The rewrite changed nothing. {evaluation.reason}"
            case, rewrites = replace(case, draft=written.output), rewrites + 1


class _Trail:
    """Runs each stage against the deadline, and writes it down."""

    def __init__(self, gate: Gate, deadline: Deadline, on_stage: OnStage) -> None:
        self._gate = gate
        self._deadline = deadline
        self._on_stage = on_stage
        self.stages: list[Stage] = []
        self.first_evaluation: Evaluation | None = None

    def write(self, name: StageName, work: Callable[[], Written]) -> Stage:
        finish = self._begin(name, self._gate.writer.name)
        try:
            written = self._deadline.run(work)
            text = masked_cards(checked_text(written.text, "The generated answer"))
            return finish(written.usage, output=text, reason=None if text.strip() else written.why_blank)
        except Exception as raised:
            error = as_judge_error(raised)
            return finish(error.usage, reason=f"{UNWRITTEN}{error}", cause=error.cause)

    def evaluate(self, case: Case) -> Evaluation:
        finish = self._begin("evaluate", self._gate.judge.name)
        evaluation = assess(self._gate.judge, case, self._deadline)
        finish(**{name: value for name, value in vars(evaluation).items() if name != "judge"})
        self.first_evaluation = self.first_evaluation or evaluation
        return evaluation

    def _begin(self, name: StageName, model: str) -> Callable[..., Stage]:
        self._on_stage(name)
        started = time.perf_counter()

        def finish(usage: Usage, **found: Any) -> Stage:
            milliseconds = round(1000 * (time.perf_counter() - started))
            tokens = Tokens(usage.input_tokens, usage.output_tokens)
            self.stages.append(
                Stage(name, model, milliseconds, tokens, usage.cost, served_by=usage.served_by, **found)
            )
            return self.stages[-1]

        return finish
