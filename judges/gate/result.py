"""What the gate returns, which is also what it stores."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import TypeAdapter

from judgeboard.judges.errors import Cause
from judgeboard.judges.gate.verdict import Evaluation, Finding, Verdict

Outcome = Literal["delivered", "rewritten", "escalated"]
OUTCOMES: tuple[Outcome, ...] = ("delivered", "rewritten", "escalated")
StageName = Literal["generate", "evaluate", "rewrite"]
SUPPLIED = "supplied"


@dataclass(frozen=True)
class Tokens:
    input: int
    output: int


@dataclass(frozen=True)
class Stage:
    stage: StageName
    model: str
    milliseconds: int
    tokens: Tokens
    cost: float | None
    """US dollars, or None where the price is unknown."""
    output: str | None = None
    verdict: Verdict | None = None
    confidence: float | None = None
    reason: str | None = None
    findings: tuple[Finding, ...] = ()
    responsive: bool | None = None
    votes: tuple[Evaluation, ...] = ()
    threshold: float | None = None
    served_by: str = ""
    """The model that the reply names, which may not be the one asked for."""
    cause: Cause | None = None
    """Set when this stage failed."""


@dataclass(frozen=True)
class GateResult:
    id: str
    """The caller's reference if there is one, else `record_id`."""
    record_id: str
    outcome: Outcome
    answer: str
    """What the customer gets: judged text, or the holding message."""
    evaluation: Evaluation
    """The verdict on the first draft."""
    audit: tuple[Stage, ...]
    escalation: str | None
    """Why a person must answer."""
    judge_accuracy: str
    """The judge's measured miss rate when this was decided, or "not measured"."""
    self_judged: bool
    """Whether a model judged its own writing, which models favour."""

    @property
    def failure(self) -> Cause | None:
        return next((stage.cause for stage in self.audit if stage.cause), None)

    @property
    def outage(self) -> Cause | None:
        return self.failure if self.failure and self.failure.is_outage else None

    @property
    def draft(self) -> str:
        return self.audit[0].output or ""

    @property
    def milliseconds(self) -> int:
        return sum(stage.milliseconds for stage in self.audit)

    @property
    def tokens(self) -> int:
        return sum(stage.tokens.input + stage.tokens.output for stage in self.audit)

    @property
    def cost(self) -> float | None:
        costs = [stage.cost for stage in self.audit if stage.cost is not None]
        return sum(costs) if len(costs) == len(self.audit) else None

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = _ADAPTER.dump_python(self, mode="json")
        for stage in plain["audit"]:
            for name in ("output",) if stage["stage"] == "evaluate" else _JUDGES_FIELDS:
                del stage[name]
        return plain

    def to_json(self) -> str:
        return json.dumps(self.to_dict())

    @staticmethod
    def from_json(text: str) -> "GateResult":
        return _ADAPTER.validate_python(json.loads(text))


_ADAPTER = TypeAdapter(GateResult)
_JUDGES_FIELDS = ("verdict", "confidence", "findings", "responsive", "votes", "threshold")
