"""What a rubric judge is asked, and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from judgeboard.judges.rubric.rubrics import Check
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.usage import Usage

Answer = Literal["met", "failed", "not_applicable", "could_not_tell"]
Source = Literal["prompt", "output", "transcript"]


@dataclass(frozen=True)
class Item:
    """A prompt alone (Judge A), or one output with what it was written from (Judge B)."""

    prompt: str
    output: str | None = None
    transcript: str | None = None
    other_sections: tuple[str, ...] | None = ()
    """The rest of this patient's report, or None when another section answers the whole-report checks."""


@dataclass(frozen=True)
class Quote:
    source: Source
    text: str
    span: Span | None
    """None when the words do not occur in that text: unverified, and never highlighted."""


@dataclass(frozen=True)
class CheckAnswer:
    answer: Answer
    reason: str = ""
    quotes: tuple[Quote, ...] = ()


@dataclass(frozen=True)
class Answers:
    by_check: Mapping[str, CheckAnswer]
    raw_reply: str = ""
    usage: Usage = field(default_factory=Usage)


@dataclass(frozen=True)
class Sameness:
    of_pairs: list[bool]
    raw_reply: str = ""
    usage: Usage = field(default_factory=Usage)


class RubricJudge(Protocol):
    """Every method raises JudgeError rather than guess. All of this text is clinical."""

    name: str

    def version(self) -> str:
        """The model's digest and that of the judge's own instructions. It keys the cache."""

    def answer(self, checks: Sequence[Check], item: Item) -> Answers:
        """Answer each of `checks`."""

    def ask_for_the_same(self, pairs: Sequence[tuple[str, str]]) -> Sameness:
        """For each pair of instructions from two prompts, whether both ask for the same content."""
