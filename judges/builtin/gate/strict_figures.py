"""The built-in judge's own, stricter, check of figures and dates."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from judgeboard.judges.builtin.gate.figure_findings import figure_finding
from judgeboard.judges.builtin.gate.figure_mentions import (
    Mention,
    denial_before,
    mentions_within,
    trace_figures,
)
from judgeboard.judges.builtin.gate.parts import Part
from judgeboard.judges.builtin.gate.source import Source
from judgeboard.judges.gate.verdict import Case, Finding, split_context
from judgeboard.judges.text.dates import Date, read_dates
from judgeboard.judges.text.derivation import Quantities
from judgeboard.judges.text.figures import Figure, read_figures
from judgeboard.judges.text.patterns import any_of
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.retrieval import words_but_figures
from judgeboard.judges.text.sentences import split_clauses

_ARITHMETIC = any_of(
    r"\b(?:total|altogether|in all|overall|combined|together|plus|adds? up|comes? to|works? out|mak\w+|so|each)\b",
    r"\b(?:minus|less|leav\w+|left|remain\w*|rest|other|difference|missing|short\w*|after)\b",
    r"\b(?:another|more|extra|over|under|above|below)\b",
)
_AS_A_FLOOR = re.compile(
    r"\b(?:at least|from|as (?:little|few|soon|early|low) as|minimum|earliest|start\w*|after|than)\b", re.I
)
_OFFER = re.compile(r"\b(?:would you like|do you want|shall (?:I|we)|(?:can|may) (?:I|we)|how about)\b", re.I)
_LONGEST_DAYS = 1000
_ENOUGH_WORDS, _MOST_WORDS = 4, 0.8


def strict_mentions(case: Case) -> list[Mention]:
    """With enough figures to hand, arithmetic gives almost anything. So a sum must be seen to be one."""
    mentions = trace_figures(case)
    shown = {one.figure.low for one in mentions}
    particulars = [
        *read_figures(f"{case.question}\n{split_context(case.context)[1]}"),
        *(one.figure for one in mentions),
    ]
    speaks_of_sums = bool(_ARITHMETIC.search(f"{case.question} {case.draft}"))
    checked = []
    for mention in mentions:
        if (
            mention.standing == "derived"
            and not _is_shown(mention, particulars, speaks_of_sums=speaks_of_sums)
        ) or (mention.stated_as and _promises_best_case(mention, case.draft, shown)):
            mention = replace(mention, standing="missing")
        checked.append(mention)
    return checked


def _is_shown(mention: Mention, particulars: Sequence[Figure], *, speaks_of_sums: bool) -> bool:
    """Whether it is worked from this customer's figures: all of them, or one in a reply that speaks of sums."""
    others = [one for one in particulars if one.low != mention.figure.low]
    numbers = {one.low for one in others}
    alike = {one.low for one in others if one.kind == mention.figure.kind}
    return any(
        not operands or (alike.intersection(operands) and (speaks_of_sums or numbers.issuperset(operands)))
        for operands in mention.workings
    )


def _promises_best_case(mention: Mention, draft: str, shown: set[Decimal]) -> bool:
    """Whether it gives "5 days" where the source says "5-10 days"."""
    figure = mention.figure
    is_floor = all(one.low == figure.high < one.high and one.high not in shown for one in mention.stated_as)
    nearby = draft[max(figure.span[0] - 30, 0) : figure.span[1] + 20]
    return is_floor and not _AS_A_FLOOR.search(nearby)


def figure_faults(case: Case, source: Source, mentions: Sequence[Mention], claim: Span) -> Iterator[Finding]:
    text = case.draft[slice(*claim)]
    for mention in mentions:
        if mention.is_missing or _belongs_elsewhere(mention, text, source):
            finding = figure_finding(case, source, mention.figure, claim)
            # An invented figure comes with an invented promise, so all of its clause is at fault.
            clause = next(one for one in split_clauses(case.draft, claim) if one[1] > mention.figure.span[0])
            yield (
                finding
                if finding.passage
                else replace(finding, quote=case.draft[slice(*clause)], quote_span=clause)
            )
    for date in read_dates(text):
        if not denial_before(text, date.span[0]) and not _is_known(date, case.context):
            quote, span = text[slice(*date.span)], (claim[0] + date.span[0], claim[0] + date.span[1])
            yield Finding(
                "unsupported", quote, span, f"The draft names {quote}, a date that is not in the source."
            )


def _belongs_elsewhere(mention: Mention, claim: str, source: Source) -> bool:
    """Whether the claim repeats one passage closely, but with a figure that comes from unrelated ones."""
    words = words_but_figures(claim)
    if (
        not (mention.stated_as or mention.workings)
        or mention.figure.kind == "count"
        or len(words) < _ENOUGH_WORDS
    ):
        return False
    homes = [source.passage_at(one.span[0]) for one in mention.stated_as]
    if any(home.from_record or len(words & words_but_figures(home.text)) > len(words) / 2 for home in homes):
        return False
    in_claim = Quantities(read_figures(claim))
    operands = {operand for working in mention.workings for operand in working}
    for passage in source.ranked(claim, limit=1):
        rivals = [one for one in read_figures(passage.text) if one.kind == mention.figure.kind]
        repeats = len(words & words_but_figures(passage.text)) >= _MOST_WORDS * len(words)
        return (
            repeats
            and bool(rivals)
            and not any(in_claim.stating(one) or one.low in operands for one in rivals)
        )
    return False


def invented_offers(
    case: Case, source: Source, parts: Sequence[Part], mentions: Sequence[Mention]
) -> Iterator[Finding]:
    """An invented sum misleads even in "Would you like a £10 credit?" or "I can't say when your £10 comes"."""
    asked = Quantities(read_figures(case.question))
    for part in parts:
        if part.role == "unknown" or (part.role == "question" and _OFFER.search(case.draft, *part.span)):
            for mention in mentions_within(mentions, part.span):
                figure = mention.figure
                if mention.is_missing and figure.kind in {"money", "percent"} and not asked.stating(figure):
                    yield figure_finding(case, source, figure, part.span)


def _is_known(date: Date, context: str) -> bool:
    """Whether the source gives the date, or gives a date and an exact number of days that lead to it."""
    known = read_dates(context)
    if any(date.same_day(other) for other in known):
        return True
    periods = [
        one for one in read_figures(context) if one.unit in {"day", "calendar day"} and one.low == one.high
    ]
    return any(
        date.same_day(replace(start, readings=(start.readings[0] + timedelta(int(period.low)),)))
        for start in known[-3:]
        for period in periods
        if period.low < _LONGEST_DAYS and start.readings[0].year < 9000
    )
