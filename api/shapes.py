"""What callers send and receive. The OpenAPI document is made from these."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from judgeboard.judges.gate.result import GateResult
from judgeboard.storage.payments.actions import Action
from judgeboard.storage.payments.grounds import Source, Turn


class Body(BaseModel):
    # A misspelt `draft` must be refused: ignored, it would have a new answer written and sent.
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class GateCall(Body):
    question: str | None = None
    """What the customer asked. Without it, only grounding is judged."""
    context: str | list[Any] | dict[str, Any] | None
    """The policy as text, or a list of texts or of objects with text, title, version and internal."""
    draft: str | None = None
    """The answer to check. Without it, the generator writes one."""
    transaction: Any = None
    """The customer's record and any tool results, as text or any JSON."""
    history: list[dict[str, Any]] | None = None
    """The earlier turns, as OpenAI-style messages. They explain the question, and are never a source."""
    customer: str | int | None = None
    """Your id for the person, by which their text can be erased."""
    reference: str | int | None = None
    """Your id for the case, by which it can be found."""
    deadline: float | None = None
    """Seconds after which the case is escalated. Time spent in the queue counts."""


class Feedback(Body):
    person: str
    """Who says so."""
    right: bool
    """Whether the judge's verdict was right."""
    stage: int | None = None
    """An index into the result's audit. By default, the verdict on the draft."""


class Check(Body):
    answer: str
    """What a person means to send."""


class Closing(Body):
    person: str
    """Who answered."""
    answer: str
    """What they sent to the customer."""
    despite_fail: bool = False
    """Needed if a check of this very answer failed."""


class InboxQuery(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    group: str = "all"
    """all, person (no outage explains the case), or an outage's cause."""
    after: str | None = None
    """The `next` of the page before."""
    limit: int = Field(50, ge=1, le=200)


@dataclass(frozen=True)
class InboxEntry:
    """A case in brief. `offered` is a checked answer from a retry, and `group` is null unless it is open."""

    record_id: str
    created_at: str
    reference: str | None
    customer: str | None
    question: str
    draft: str
    group: str | None
    why: str
    offered: str | None


@dataclass(frozen=True)
class InboxPage:
    """`open` counts every open case in the group. `next` is null on the last page."""

    open: int
    cases: list[InboxEntry]
    next: str | None


@dataclass(frozen=True)
class WholeCase(InboxEntry):
    """`returned` says whether this was a live call whose caller was given the answer."""

    context: tuple[Source, ...]
    transaction: str
    history: tuple[Turn, ...]
    result: GateResult
    returned: bool
    erased_at: str | None
    actions: list[Action]


@dataclass(frozen=True)
class Health:
    """`problems` is filled only for a caller with the token."""

    status: Literal["ready", "not_ready"]
    model: bool
    database: bool
    problems: list[str]


@dataclass(frozen=True)
class Fault:
    code: str
    message: str


@dataclass(frozen=True)
class Refused:
    error: Fault
