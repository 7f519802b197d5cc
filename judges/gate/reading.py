"""A case's sources, record and draft as passages."""

import re
from dataclasses import dataclass, replace
from typing import Any

from judgeboard.judges.text.documents import read_document
from judgeboard.judges.text.passages import Passage
from judgeboard.judges.text.quotes import Span, locate
from judgeboard.judges.text.recent import recent
from judgeboard.storage.payments.grounds import Grounds, Source

_MARKED_INTERNAL = re.compile(
    r"\b(?:staff|agents?|employees?|internal)(?: use)?[ -]only\W*(?:[:>–—]|$)", re.I
)
_RECENT_TURNS = 12
_KEY_AND_VALUE = re.compile(r"([^\W\d][\w /()'-]{0,40}?) ?[:=] ?(?=\S)")


@dataclass(frozen=True, kw_only=True)
class SourcePassage(Passage):
    """Its `span` points into `Grounds.text`, and its headings begin with the source's title."""

    source: int
    """The place of its source among the case's. The record comes last."""
    offset: int
    internal: bool
    from_record: bool

    def original(self, span: Span) -> Span:
        """Where a span of the passage's plain text stands in `Grounds.text`."""
        start, end = self.trace.original(span)
        return start + self.offset, end + self.offset


def source_passages(grounds: Grounds) -> list[SourcePassage]:
    """Of every source in order, and then of the record."""
    parts = (*grounds.sources, Source(grounds.transaction))
    return [
        passage
        for number, (source, start) in enumerate(zip(parts, grounds.starts, strict=True))
        for passage in _placed(source.text, source, number, start, from_record=number == len(grounds.sources))
    ]


def draft_passages(draft: str) -> tuple[Passage, ...]:
    return read_document(draft).passages


def recent_turns(grounds: Grounds) -> str:
    """For a language model. Turns from long ago would crowd its context and explain nothing."""
    speakers = {"user": "Customer", "assistant": "Assistant"}
    return "\n".join(f"{speakers[turn.role]}: {turn.content}" for turn in grounds.history[-_RECENT_TURNS:])


def locate_in_draft(quote: str, draft: str) -> Span | None:
    """A judge may quote the words as written, or as they read without their markup."""
    plain = ((one, locate(quote, one.text)) for one in draft_passages(draft))
    return locate(quote, draft) or next((one.trace.original(span) for one, span in plain if span), None)


def locate_in_grounds(quote: str, grounds: Grounds) -> Span | None:
    if (span := locate(quote, grounds.text)) or not quote.strip():
        return span
    plain = ((one, locate(quote, one.text)) for one in source_passages(grounds))
    return next((one.original(span) for one, span in plain if span), None)


@recent
def _placed(text: str, source: Source, number: int, start: int, *, from_record: bool) -> list[SourcePassage]:
    title = [source.title] if source.title else []
    placed = []
    for passage in read_document(text).passages:
        passage = _as_field(passage) if from_record else passage
        moved = {
            "span": (passage.span[0] + start, passage.span[1] + start),
            "headings": (*title, *passage.headings),
        }
        internal = source.internal or bool(_MARKED_INTERNAL.search(passage.in_context))
        fields: dict[str, Any] = vars(passage) | moved
        placed.append(
            SourcePassage(**fields, source=number, offset=start, internal=internal, from_record=from_record)
        )
    return placed


def _as_field(passage: Passage) -> Passage:
    """A record typed as lines of "key: value" reads like one in JSON. The span keeps the key, to be shown."""
    keyed = passage.kind in ("sentence", "item") and not passage.label and _KEY_AND_VALUE.match(passage.text)
    if not keyed:
        return passage
    value = passage.trace.cut(keyed.end(), len(passage.text))
    label = keyed[1].replace("_", " ").lower()
    return replace(passage, text=passage.text[keyed.end() :], trace=value, kind="field", label=label)
