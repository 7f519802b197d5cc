"""The sources and the record, cut into excerpts that can each be put before the checker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from judgeboard.judges.builtin.gate.days import window_note, with_dates_spelled, with_times_spelled
from judgeboard.judges.builtin.gate.objects import Nesting, field_text, fields_text
from judgeboard.judges.gate.reading import SourcePassage
from judgeboard.judges.text.quotes import Span

_OBJECT_WORDS, _LEAD_IN_WORDS = 36, 24
_COPIES_COMPARED = 40


@dataclass(frozen=True)
class Excerpt:
    """A sentence, a list item, a table's row or one of a record's objects."""

    title: str
    context: str
    """Its nearest headings and the words that introduce it."""
    text: str
    span: Span
    source: int
    owner: SourcePassage | None
    """The identifier of the record's object that it is part of, if that has one."""
    is_outermost: bool
    """Whether its fields are that object's own."""
    window: str
    """If it gives the dates of an offer or a rule, whether they take in today."""

    @property
    def searchable(self) -> str:
        return " ".join(filter(None, [self.title, self.context, self.text]))


def excerpts_of(passages: Sequence[SourcePassage], today: date | None) -> list[Excerpt]:
    """Headings and lead-ins come with what they introduce, so they stand alone only where nothing follows."""
    introducing = {words for one in passages for words in (*one.headings, one.lead_in)}
    excerpts = []
    nesting = Nesting()
    for run in _runs([one for one in passages if one.kind != "heading" or one.text not in introducing]):
        first = run[0]
        title, *headings = first.headings or ("",)
        lead_in = " ".join(first.lead_in.split()[-_LEAD_IN_WORDS:])
        context = " ".join(filter(None, [*(f"{one.rstrip(':')}:" for one in headings[-2:]), lead_in]))
        owner = None
        if first.kind == "field":
            place, owner = nesting.place(first)
            context, text = f"{context} {place}:".strip() if place else context, fields_text(run)
        else:
            # Each cell's label repeats the row's name, which the first cell has just given.
            text = "; ".join(
                [first.statement, *(one.statement.removeprefix(f"{first.text}, ") for one in run[1:])]
            )
        if text in introducing and text.endswith(":"):
            continue
        span = (first.span[0], run[-1].span[1])
        text = with_times_spelled(text) if first.kind == "field" else text
        is_outermost = owner is not None and owner.group == first.group
        window = window_note(text, today) if today and not first.from_record else ""
        text = with_dates_spelled(text if text.endswith((".", "!", "?", ":")) else f"{text}.", today)
        excerpts.append(Excerpt(title, context, text, span, first.source, owner, is_outermost, window))
    return _without_repeats(excerpts)


def _without_repeats(excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """A tool that changes an object returns all of it again. What the later copy repeats is shown only there."""
    later: dict[tuple[str, int], list[tuple[SourcePassage, set[str]]]] = {}
    kept = []
    for one in reversed(excerpts):
        if one.owner:
            fields = set(one.text.rstrip(".").split(", "))
            copies = later.setdefault((one.owner.text, one.source), [])
            # Like entries within one copy, such as a double charge, are both kept.
            if any(owner is not one.owner and fields <= copy for owner, copy in copies[-_COPIES_COMPARED:]):
                continue
            copies.append((one.owner, fields))
        kept.append(one)
    return kept[::-1]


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
            if run and sum(len(field_text(one).split()) for one in (*run, passage)) > _OBJECT_WORDS:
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
