"""How each figure in a draft stands to the case: stated, the customer's own, worked out, or missing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Literal

from judgeboard.judges.deadline import check_deadline
from judgeboard.judges.gate.reading import SourcePassage, draft_passages, source_passages
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.text.arithmetic import Arithmetic
from judgeboard.judges.text.dates import read_dates
from judgeboard.judges.text.derivation import Quantities
from judgeboard.judges.text.figures import Figure, read_figures
from judgeboard.judges.text.passages import Passage
from judgeboard.judges.text.patterns import any_of
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.retrieval import content_words

Standing = Literal["stated", "customers", "earlier", "derived", "encloses", "denied", "idiom", "missing"]
CHECKED_KINDS = ("money", "percent", "period")
_REACH = 60
_ROUNDING = 0.12
_FILLER = r"(?: (?:the|an?|in|within|after|every|for|by|on|actually|just|only))* $"
_NOT_ASSERTED = any_of(
    rf"(?:\bnot|n't|\bnever|\bno longer|\brather than|\binstead of|\bas opposed to)(?: be| been)?{_FILLER}",
    rf"(?:\bis|\bare|'s) no{_FILLER}",
    rf"(?:\bnot|n't) (?:charge|cost|take|offer|pay|promise|guarantee|need|have|see|find)(?: you)?{_FILLER}",
    r"(?<!as )\byou(?:'ve| have| were| had)? (?:mention|said|say|quot|ask|heard|read|told|expect|thought|saw)[^.,;]*$",
    r"\b(?:for example|for instance|e\.g\.|suppose|let's say|say,)",
    r"\bif you (?:were to )?(?:spen[dt]|sen[dt]|deposit|transfer|withdraw|borrow|put in|buy|bought) $",
)
_REFUTED = any_of(
    r"[^.,;]{0,30}(?:n't|\bnot) (?:be )?(?:quite )?(?:right|correct|accurate|enough|apply|the)\b",
    r"[^.,;]{0,30}\b(?:is|was) (?:wrong|incorrect|out of date|old|an old)\b",
)
_HEARSAY = any_of(r"\b(?:told|heard?|read|gather|believe|assume|said|says?|promised)\b[^.?!]*$")
_ROUNDED = any_of(r"(?:\b(?:about|around|roughly|approximately|nearly|almost|close to|over|under|than)|~) ?$")
_LENGTH_OF_TIME = any_of(r"\b(?:within|takes?|after|lasts?|allow|wait|up to) (?:about |around )?$")
_NAMES_A_UNIT = re.compile(r" (?!(?:and|or|in|to|for|on|at|but|is|was|from|yesterday|today)\b)[a-z]|\w", re.I)
_IDENTIFIER_BEFORE = re.compile(r"(?:[\w#+]|\w-|[\d)] )$")
_IDENTIFIER = re.compile(r"0\d|\d+[ -]\d{3}")
_COMPARES = any_of(r"\b(?:than|more|less|extra|differen\w+|saves?|cheaper|sooner|short|left|remain\w*)\b")
_FREE = any_of(r"\b(?:free|no|none|not|zero|waived?|without)\b")
_ONE_OF = {
    "day": "daily|overnight|tomorrow",
    "week": "weekly",
    "month": "monthly",
    "year": "yearly|annual|annum|AP[RY]",
}


@dataclass(frozen=True)
class Mention:
    figure: Figure
    """Its span is within the plain text of `passage`."""
    passage: Passage
    standing: Standing
    """Only `stated` and `missing` are findings of fact. Each of the others is a doubt for the judge to settle."""
    stated_in: tuple[SourcePassage, ...] = ()
    working: str = ""
    """One way to reach a derived figure, such as "310 - 25 = 285". It may be chance."""

    @property
    def quote(self) -> str:
        return self.passage.text[slice(*self.figure.span)]

    @property
    def span(self) -> Span:
        """Where it stands in the draft."""
        return self.passage.trace.original(self.figure.span)


@lru_cache(maxsize=20_000)
def figures_in(text: str) -> tuple[Figure, ...]:
    return tuple(read_figures(text))


def is_bare(figure: Figure, text: str) -> bool:
    """Whether a number has no unit of its own, as in a table, a record or a hurried message."""
    start, end = figure.span
    if figure.kind != "count" or _NAMES_A_UNIT.match(text, end):
        return False
    return not (_IDENTIFIER_BEFORE.search(text, max(start - 2, 0), start) or _IDENTIFIER.match(text, start))


@lru_cache(maxsize=64)
def trace_figures(case: Case) -> tuple[Mention, ...]:
    """Each amount, rate and period in the draft, in order."""
    known = _Known(case)
    mentions = []
    for passage in draft_passages(case.draft):
        check_deadline()
        figures = (figure for figure in figures_in(passage.text) if figure.kind in CHECKED_KINDS)
        mentions += [known.mention(figure, passage) for figure in figures]
    # Twice over, since a total may rest on a part that was itself worked out.
    for _ in range(2):
        if any(mention.standing == "missing" for mention in mentions):
            arithmetic = known.arithmetic(mentions)
            mentions = [_worked_out(mention, arithmetic) for mention in mentions]
    return tuple(mentions)


def _worked_out(mention: Mention, arithmetic: Arithmetic) -> Mention:
    if mention.standing != "missing":
        return mention
    check_deadline()
    is_rounded = _ROUNDED.search(_before(mention.passage.text, mention.figure))
    working = arithmetic.working(mention.figure, _ROUNDING if is_rounded else 0)
    return replace(mention, standing="derived", working=working) if working else mention


def _before(text: str, figure: Figure) -> str:
    return text[max(figure.span[0] - _REACH, 0) : figure.span[0]]


def _own_figures(message: str) -> Iterator[Figure]:
    """A customer's "I sent £500" gives a figure to work with. "I heard the fee is £5" does not."""
    return (one for one in figures_in(message) if not _HEARSAY.search(_before(message, one)))


class _Figures:
    """The figures of some texts, each with the number of the text that holds it."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.places: dict[Figure, list[int]] = {}
        self._bare: dict[Decimal, list[int]] = {}
        self.usable: list[tuple[int, Figure]] = []
        for number, text in enumerate(texts):
            check_deadline()
            for figure in figures_in(text):
                self.places.setdefault(figure, []).append(number)
                if figure.kind != "count" or is_bare(figure, text):
                    self.usable.append((number, figure))
                if is_bare(figure, text):
                    for end in {figure.low, figure.high}:
                        self._bare.setdefault(end, []).append(number)
        self._quantities = Quantities(list(self.places))

    def giving(self, figure: Figure) -> list[int]:
        places = [number for one in self._quantities.stating(figure) for number in self.places[one]]
        if figure.high in self._bare:
            places += self._bare.get(figure.low, [])
        return list(dict.fromkeys(places))

    def has_in_other_units(self, figure: Figure) -> bool:
        """Records keep money in pence, and rates as fractions."""
        scale = {"money": Decimal(100), "percent": Decimal("0.01")}.get(figure.kind)
        return scale is not None and figure.low * scale in self._bare


class _Known:
    """What the case says. Each part is read only when a figure needs it."""

    def __init__(self, case: Case) -> None:
        self._case = case
        turns = case.grounds.history[::-1]
        self._customers = [case.question, *(turn.content for turn in turns if turn.role == "user")]
        self._earlier = [turn.content for turn in turns if turn.role == "assistant"]

    @cached_property
    def _passages(self) -> list[SourcePassage]:
        return source_passages(self._case.grounds)

    @cached_property
    def _stated(self) -> _Figures:
        return _Figures([passage.text for passage in self._passages])

    @cached_property
    def _record(self) -> _Figures:
        return _Figures([passage.text for passage in self._passages if passage.from_record])

    @cached_property
    def _said_earlier(self) -> _Figures:
        return _Figures([passage.text for turn in self._earlier for passage in draft_passages(turn)])

    def mention(self, figure: Figure, passage: Passage) -> Mention:
        if places := self._stated.giving(figure):
            return Mention(figure, passage, "stated", tuple(self._passages[number] for number in places))
        return Mention(figure, passage, self._standing(figure, passage.text))

    def _standing(self, figure: Figure, text: str) -> Standing:
        before = _before(text, figure)
        if _NOT_ASSERTED.search(before) or _REFUTED.match(text, figure.span[1]):
            return "denied"
        if self._is_customers_own(figure):
            return "customers"
        if self._said_earlier.giving(figure):
            return "earlier"
        if self._record.has_in_other_units(figure):
            return "derived"
        if self._encloses(figure, before):
            return "encloses"
        return "idiom" if self._is_idiom(figure, text) else "missing"

    def _is_customers_own(self, figure: Figure) -> bool:
        said = (one for text in self._customers for one in _own_figures(text))
        return any(one.low == figure.low and one.kind in ("count", figure.kind) for one in said)

    def _encloses(self, figure: Figure, before: str) -> bool:
        """The range "between 3% and 4%" is true of 3.5%, and "about £50" of £49.99."""
        margin = figure.high * Decimal(_ROUNDING) if _ROUNDED.search(before) else 0
        return any(
            (one.kind, one.unit) == (figure.kind, figure.unit)
            and figure.low - margin < one.low
            and one.high < figure.high + margin
            for one in self._stated.places
        )

    def _is_idiom(self, figure: Figure, text: str) -> bool:
        """The phrase "once a day" is no length of time, "monthly" states one month, and "free" states £0."""
        source = self._case.grounds.text
        if figure.kind != "period":
            return not figure.high and bool(_FREE.search(source))
        if text[figure.span[0]] in "aA" and not _LENGTH_OF_TIME.search(_before(text, figure)):
            return True
        whole = {(1, figure.unit): figure.unit, (12, "month"): "year", (24, "hour"): "day"}
        if (
            figure.low != figure.high
            or figure.low % 1
            or (unit := whole.get((int(figure.low), figure.unit))) is None
        ):
            return False
        noun = unit.split()[-1]
        phrase = rf"(?:next|following|first|per|each|every|same|last|past)[ -](?:\w+ )?{noun}\b"
        return bool(re.search(rf"\b(?:{phrase}|{_ONE_OF.get(noun, phrase)})", source, re.I))

    def arithmetic(self, mentions: Sequence[Mention]) -> Arithmetic:
        shown = [mention.figure for mention in mentions if mention.standing != "missing"]
        drafted = [one for passage in draft_passages(self._case.draft) for one in figures_in(passage.text)]
        said = [one for text in self._customers for one in _own_figures(text)]
        recorded = [one for figures in (self._record, self._said_earlier) for _, one in figures.usable]
        times = [one for one in drafted if one.kind == "time"]
        near = [*shown, *said, *recorded, *times]
        compares = bool(_COMPARES.search(self._case.draft))
        return Arithmetic(near, self._policy_figures, drafted, list(self._days()), compares)

    @cached_property
    def _policy_figures(self) -> list[Figure]:
        words = set(content_words(f"{self._case.question} {self._case.draft}"))
        placed = [(self._passages[number], figure) for number, figure in self._stated.usable]
        placed.sort(key=lambda one: -len(words.intersection(content_words(one[0].statement))))
        return [figure for passage, figure in placed if not passage.from_record]

    def _days(self) -> Iterator[date]:
        dates = [
            one
            for text in (self._case.grounds.transaction, self._case.draft, *self._customers)
            for one in read_dates(text)
        ]
        today = datetime.now(UTC).date()
        year = next((one.readings[0].year for one in dates if one.has_year), today.year)
        for one in dates:
            day = one.readings[0]
            yield day if one.has_year or (day.month, day.day) == (2, 29) else day.replace(year=year)
        yield today
