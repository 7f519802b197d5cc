"""The units in which any text is read: sentences, list items, headings, table cells and fields."""

from dataclasses import dataclass, field
from typing import Literal

from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.traced import Traced

Kind = Literal["sentence", "item", "heading", "cell", "field"]


@dataclass(frozen=True)
class Passage:
    span: Span
    """Where it stands in the original text, markup included."""
    text: str
    """Its words, with no markup, list number, citation mark or escape."""
    trace: Traced = field(compare=False, repr=False)
    kind: Kind = "sentence"
    headings: tuple[str, ...] = ()
    lead_in: str = ""
    """The words that introduce its list or table."""
    label: str = ""
    """A cell's row and column, or a field's key path."""
    group: int = 0
    """Shared by the passages of one paragraph, list item, table row or JSON object."""

    @property
    def statement(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text

    @property
    def in_context(self) -> str:
        """The statement after all that says what it is about."""
        return " > ".join(filter(None, [*self.headings, self.lead_in, self.statement]))


@dataclass(frozen=True)
class Document:
    passages: tuple[Passage, ...]
    links: tuple[tuple[str, Span], ...] = ()
    """The target of each link or image, and where it stands."""
    hidden: tuple[Span, ...] = ()
    """Comments, scripts and styles, which a reader of the page does not see."""
    is_json: bool = False
