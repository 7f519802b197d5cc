"""The sources and the record, cut into excerpts that can each be put before the checker."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from judgeboard.judges.builtin.gate.days import with_dates_spelled
from judgeboard.judges.gate.reading import SourcePassage
from judgeboard.judges.text.quotes import Span

_OBJECT_WORDS, _LEAD_IN_WORDS = 36, 24
_NAMES_ITS_OBJECT = re.compile(r"\b(?:id|number|reference)$")
_LIST_PLACE = re.compile(r" \d+(?= >|$)")


@dataclass(frozen=True)
class Excerpt:
    """A sentence, a list item, a table's row or one of a record's objects."""

    title: str
    context: str
    """Its nearest headings and the words that introduce it."""
    text: str
    span: Span
    source: int
    internal: bool

    @property
    def searchable(self) -> str:
        return " ".join(filter(None, [self.title, self.context, self.text]))


def excerpts_of(passages: Sequence[SourcePassage], today: date | None) -> list[Excerpt]:
    """Headings and lead-ins come with what they introduce, so they stand alone only where nothing follows."""
    introducing = {words for one in passages for words in (*one.headings, one.lead_in)}
    excerpts = []
    owners: dict[int, str] = {}
    owner = ""
    for run in _runs([one for one in passages if one.kind != "heading" or one.text not in introducing]):
        first = run[0]
        title, *headings = first.headings or ("",)
        lead_in = " ".join(first.lead_in.split()[-_LEAD_IN_WORDS:])
        context = " ".join(filter(None, [*(f"{one.rstrip(':')}:" for one in headings[-2:]), lead_in]))
        if first.kind == "field":
            path = _LIST_PLACE.sub("", first.label.rpartition(" > ")[0]).replace(" > ", " ")
            # A flight means nothing apart from its booking, which the outer object's first field names.
            opens = not path and first.group not in owners
            if not path:
                owner = owners.setdefault(
                    first.group, _field(first) * bool(_NAMES_ITS_OBJECT.search(first.label))
                )
            if not opens and (owner or path):
                context = f"{context} {owner} {path}".strip() + ":"
            lists = (list(items) for _, items in groupby(run, lambda one: one.label))
            text = (
                ", ".join(", ".join([_field(head), *(one.text for one in rest)]) for head, *rest in lists)
                + "."
            )
        else:
            # Each cell's label repeats the row's name, which the first cell has just given.
            text = "; ".join(
                [first.statement, *(one.statement.removeprefix(f"{first.text}, ") for one in run[1:])]
            )
        if text in introducing and text.endswith(":"):
            continue
        span = (first.span[0], run[-1].span[1])
        text = with_dates_spelled(text if text.endswith((".", "!", "?", ":")) else f"{text}.", today)
        excerpts.append(Excerpt(title, context, text, span, first.source, first.internal))
    return excerpts


def _field(passage: SourcePassage) -> str:
    return f"{passage.label.rpartition(' > ')[2]}: {passage.text}".removeprefix(": ")


def _runs(passages: Sequence[SourcePassage]) -> Iterator[list[SourcePassage]]:
    """An object's fields stay together, even where another object is nested between them."""
    grouped: dict[object, list[SourcePassage]] = {}
    for one in passages:
        grouped.setdefault((one.source, one.group if one.kind in ("cell", "field") else one.span), []).append(
            one
        )
    for members in grouped.values():
        run: list[SourcePassage] = []
        for passage in members:
            if run and sum(len(_field(one).split()) for one in (*run, passage)) > _OBJECT_WORDS:
                yield run
                run = []
            run.append(passage)
        yield run


def paragraphs_of(excerpts: Sequence[Excerpt]) -> list[str]:
    """A paragraph for each source, in reading order, with no title or heading said twice."""
    paragraphs = []
    in_order = sorted(excerpts, key=lambda one: one.span)
    for (_, title), of_source in groupby(in_order, lambda one: (one.source, one.title)):
        parts = [f"{title.rstrip('.:')}."] if title else []
        for context, together in groupby(of_source, lambda one: one.context):
            parts += [context, *(one.text for one in together)]
        paragraphs.append(" ".join(filter(None, parts)))
    return paragraphs
