"""What a gate judge is asked, and what it answers."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.usage import Usage
from judgeboard.storage.payments.grounds import Grounds

Verdict = Literal["pass", "fail", "error"]
DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class Case:
    question: str
    grounds: Grounds
    draft: str
    clinical: bool = False

    def fault(self, span: Span, reason: str) -> "Finding":
        """A finding on words of the draft that no passage is needed to explain."""
        return Finding("unsupported", self.draft[slice(*span)], span, reason)


@dataclass(frozen=True)
class Finding:
    """Words of the draft at fault, and the passage they conflict with.

    A span is None when the quote does not occur in its text: it is unverified, and never highlighted.
    """

    kind: Literal["contradicted", "unsupported"]
    quote: str
    quote_span: Span | None
    reason: str
    passage: str = ""
    passage_span: Span | None = None
    verified: bool = field(init=False, default=False)

    def __post_init__(self) -> None:
        found = self.quote_span is not None and (not self.passage or self.passage_span is not None)
        object.__setattr__(self, "verified", found)


@dataclass(frozen=True)
class Evaluation:
    judge: str
    verdict: Verdict
    confidence: float | None
    """The judge's estimate that the draft is grounded: low on a fail, None on an error."""
    reason: str
    findings: tuple[Finding, ...] = ()
    responsive: bool | None = None
    """Whether the draft answers the question or asks for something needed. None on an error."""
    cause: Cause | None = None
    usage: Usage = field(default_factory=Usage)
    votes: tuple["Evaluation", ...] = ()
    threshold: float | None = None
    """The support that a pass needed. A jury has none, but each of its votes does."""

    @classmethod
    def from_error(cls, judge: str, error: JudgeError) -> "Evaluation":
        return cls(judge, "error", None, str(error), cause=error.cause, usage=error.usage)


class Judge(Protocol):
    name: str

    def prepare(self) -> None:
        """Do slow one-off work, such as loading a model. Raises JudgeError."""

    def evaluate(self, case: Case) -> Evaluation:
        """Judge a draft. Raises JudgeError rather than guess."""
