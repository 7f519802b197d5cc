"""What a draft is judged against, in the one form that records, scenarios and labelled cases share."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal, Self

TRANSACTION_HEADING = "\n\nTransaction:\n"


@dataclass(frozen=True)
class Source:
    """A policy or a retrieved page, as plain text, Markdown, HTML or JSON."""

    text: str
    title: str = ""
    version: str = ""
    internal: bool = False
    """An internal source may decide a verdict, and is never repeated to the customer."""

    @property
    def label(self) -> str:
        """Empty for a source that has no title, version or flag."""
        version = self.version and f"version {self.version}"
        return ", ".join(filter(None, [self.title, version, "internal" * self.internal]))


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant"]
    content: str


@dataclass(frozen=True)
class Grounds:
    sources: tuple[Source, ...]
    transaction: str = ""
    """The customer's record and any tool results, as text or JSON."""
    history: tuple[Turn, ...] = ()
    """The turns before the question. They explain it, and are never a source."""

    @property
    def is_blank(self) -> bool:
        return not self.transaction.strip() and not any(source.text.strip() for source in self.sources)

    @property
    def text(self) -> str:
        """The sources and the transaction as people see them. A finding's `passage_span` points into this."""
        return self._layout[0]

    @property
    def starts(self) -> list[int]:
        """Where the text of each source, and last the transaction, begins in `text`."""
        return self._layout[1]

    @cached_property
    def _layout(self) -> tuple[str, list[int]]:
        # Stored findings hold offsets, so this layout must not change.
        text = ""
        starts: list[int] = []
        for source in self.sources:
            text += "\n\n" * bool(starts) + (source.label and f"Source: {source.label}\n")
            starts.append(len(text))
            text += source.text
        if self.transaction.strip():
            text += TRANSACTION_HEADING
            return text + self.transaction, [*starts, len(text)]
        return text, [*starts, len(text)]

    def to_dict(self) -> dict[str, Any]:
        """The `context`, `transaction` and `history` arguments that would give these grounds."""
        return {
            "context": [asdict(source) for source in self.sources],
            "transaction": self.transaction,
            "history": [asdict(turn) for turn in self.history],
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        sources = tuple(Source(**source) for source in stored["context"])
        return cls(sources, stored["transaction"], tuple(Turn(**turn) for turn in stored["history"]))
